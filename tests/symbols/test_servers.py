"""Symbol servers and stores, on servers that each test starts on loopback."""

import contextlib
import functools
import http.server
import os
import re
import shutil
import socket
import subprocess
import threading
from pathlib import Path

from harness import GAME, ask, main, run, same
from modules import BUILD_ID, LIBRARY, OTHER_BUILD, get_module, place
from recording import record


class Handler(http.server.SimpleHTTPRequestHandler):
    """Answers the first requests for a file that it has with the server's `failures`: statuses, or "cut"."""

    def do_GET(self):
        if not self.server.failures or not os.path.isfile(self.translate_path(self.path)):
            super().do_GET()
        elif (failure := self.server.failures.pop(0)) != 'cut':
            self.send_error(failure)
        else:
            self.send_response(200)
            self.send_header('Content-Length', '1000')
            self.end_headers()

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serve(folder, failures=()):
    handler = functools.partial(Handler, directory=os.path.abspath(folder))
    with http.server.ThreadingHTTPServer(('127.0.0.1', 0), handler) as server:
        server.failures = list(failures)
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f'http://127.0.0.1:{server.server_port}'
        server.shutdown()


def build_pdb():
    """Makes a.exe and its PDB, called "hidden". Returns the PDB's path in a store."""
    Path('a.c').write_text('int start (void) { return 1; }')
    subprocess.run('clang --target=x86_64-pc-windows-msvc -g -gcodeview -c a.c && lld-link /debug /nodefaultlib'
                   ' /entry:start /subsystem:console /pdb:hidden /pdbaltpath:../../../b.pdb a.o',
                   shell=True, check=True)
    summary = subprocess.run(['llvm-pdbutil', 'dump', '-summary', 'hidden'], capture_output=True, text=True).stdout
    return Path('b.pdb', re.search('GUID: {(.*)}', summary)[1].replace('-', '') + '1', 'b.pdb')


def test_server_and_cache():
    served = f'server/buildid/{BUILD_ID}/debuginfo'
    place(OTHER_BUILD, served)
    with serve('server') as url:
        env = {'DEBUGINFOD_URLS': url, 'no_proxy': '127.0.0.1'}
        same(get_module(env=env)['status'], 'mismatch')
        place(LIBRARY, served)
        same(get_module(env=env)['status'], 'loaded')
        os.remove(served)
        assert get_module(env=env)['symbol_file'].startswith(os.environ['XDG_CACHE_HOME'])


def test_symbol_store_ignores_folders_in_a_recorded_name():
    stored = build_pdb()
    os.renames('hidden', 'store' / stored)
    with serve('store') as url:
        for setting in ('srv*store', f'srv*elsewhere*{url}'):
            env = {'_NT_SYMBOL_PATH': setting, 'no_proxy': '127.0.0.1'}
            same(ask('symbolize', 'a.exe', '1000', env=env)[0]['function'], 'start')
    same([path for path in Path('cache').rglob('*') if path.is_file()], ['cache/tracelathe/symbols' / stored])


def test_silent_server_is_given_up():
    place(OTHER_BUILD, OTHER_BUILD.name)
    with socket.create_server(('127.0.0.1', 0)) as silent:
        url = f'http://user:secret@127.0.0.1:{silent.getsockname()[1]}'
        places = ask('report', 'symbol-search', GAME, '--symbol-path=.', '--symbol-path', url,
                     env={'no_proxy': '*', 'DEBUGINFOD_TIMEOUT': '1'})
    outcomes = {(row['module'], row['outcome']) for row in places}
    assert {(LIBRARY.name, 'timed-out'), (OTHER_BUILD.name, 'loaded')} <= outcomes and 'secret' not in str(places)


def test_failures_are_named_and_retried():
    place(LIBRARY, f'server/buildid/{BUILD_ID}/debuginfo')
    for failures, cause in ([401], '401'), ([429] * 3, '429'), ([503] * 3, '503'), (['cut'] * 3,
                                                                                    'bytes'), ([503, 'cut'], None):
        with serve('server', failures) as url:
            module = get_module(env={'DEBUGINFOD_URLS': url, 'no_proxy': '127.0.0.1'})
        assert cause in module['message'] if cause else module['status'] == 'loaded', module


def test_words_of_fedora_are_no_folders():
    place(LIBRARY, f'server/buildid/{BUILD_ID}/debuginfo')
    with serve('server') as url:
        places = ask('report', 'symbol-search', GAME,
                     env={'DEBUGINFOD_URLS': f'ima:enforcing {url} ima:ignore', 'no_proxy': '127.0.0.1'})
    assert 'ima:' not in str(places) and 'loaded' in {row['outcome'] for row in places}, places


def test_store_of_two_tiers():
    stored = build_pdb()
    os.renames('hidden', 'store/b.' / stored)
    Path('store/index2.txt').touch()
    with serve('store') as url:
        same(ask('symbolize', 'a.exe', '1000',
                 env={'_NT_SYMBOL_PATH': f'srv*{url}', 'no_proxy': '127.0.0.1'})[0]['function'],
             'start')


def test_store_with_a_packed_file_or_a_pointer():
    stored, env = 'store' / build_pdb(), {'_NT_SYMBOL_PATH': 'srv*store'}
    stored.parent.mkdir(parents=True)
    stored.with_suffix('.pd_').write_bytes(b'MSCF' + bytes(60))
    assert b'cabextract' in run('symbolize', 'a.exe', '1000', env=env, status=3).stderr
    stored.with_suffix('.pd_').unlink()
    stored.with_name('file.ptr').write_text(r'PATH:\\builds\b.pdb')
    assert rb'\\builds\b.pdb' in run('symbolize', 'a.exe', '1000', env=env, status=3).stderr


def test_binary_is_fetched_to_unwind():
    record('--call-graph', 'dwarf', '--no-buildid-cache', flags=['-fomit-frame-pointer'])
    folder = Path('server/buildid', ask('report', 'modules', 'perf.data', '--match=spin')[0]['identity'])
    folder.mkdir(parents=True)
    subprocess.run(['objcopy', '--only-keep-debug', 'spin', folder / 'debuginfo'], check=True)
    shutil.move('spin', folder / 'executable')
    with serve('server') as url:
        stacks = ask('report', 'stacks', 'perf.data', '--inlines=no',
                     env={'DEBUGINFOD_URLS': url, 'no_proxy': '127.0.0.1'})
    assert any(re.search('main;(descend;){6}heavy$', row['stack']) for row in stacks), stacks


main(globals())
