"""Finding a module's symbols, and saying why not."""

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

from harness import GAME, SYMBOLS, ask, main, need_traces, same

LIBRARY = SYMBOLS / 'libSampleGame.so'
OTHER_BUILD = SYMBOLS / 'libSamplePlugin.so'
BUILD_ID = '54ce85ffe77879d9639c1df49704f431af976f6d'


def place(source, path):
    need_traces()
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, path)


def get_module(*options, name=LIBRARY.name, env=None):
    return ask('report', 'modules', GAME, '--match', name, *options, env=env)[0]


@contextlib.contextmanager
def serve(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=os.path.abspath(folder))
    with http.server.ThreadingHTTPServer(('127.0.0.1', 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f'http://127.0.0.1:{server.server_port}'
        server.shutdown()


def test_statuses():
    place(OTHER_BUILD, f'wrong/{LIBRARY.name}')
    same(get_module()['status'], 'not-found')
    module = get_module('--symbol-path=wrong')
    assert module['status'] == 'mismatch' and module['resolved'] == 0 and BUILD_ID in module['message']
    module = get_module('--symbol-path=wrong', '--symbol-path', SYMBOLS)
    same((module['status'], module['unresolved']), ('loaded', 0))


def test_layouts():
    for index, path in enumerate([f'.build-id/54/{BUILD_ID[2:]}.debug', 'LIBSAMPLEGAME.DEBUG', f'{BUILD_ID}/debuginfo',
                                  f'SampleGame/Binaries/Linux/{LIBRARY.name}']):
        place(LIBRARY, f'{index}/{path}')
        same(get_module(env={'UE_INSIGHTS_SYMBOL_PATH': f'none;"{index}"'})['symbol_file'], f'{index}/{path}')
    place(LIBRARY, f'tree/a/b/{LIBRARY.name}')
    same([get_module(option)['status'] for option in ('--symbol-path=tree', '--symbol-tree=tree')],
         ['not-found', 'loaded'])
    place(LIBRARY, 'renamed')
    same(get_module('--symbol-file=renamed')['status'], 'loaded')


def test_damage_fails_one_module():
    place(OTHER_BUILD, OTHER_BUILD.name)
    Path('junk').write_bytes(b'\xff' * 999)
    for spoil in (lambda: Path(LIBRARY.name).write_bytes(LIBRARY.read_bytes()[:9000]),
                  lambda: subprocess.run(['objcopy', '--update-section=.debug_info=junk', LIBRARY, LIBRARY.name]),
                  lambda: subprocess.run(['objcopy', '--update-section=.debug_line=junk', LIBRARY, LIBRARY.name]),
                  lambda: (os.remove(LIBRARY.name), os.mkfifo(LIBRARY.name))):
        spoil()
        module = get_module('--symbol-path=.')
        assert module['status'] == 'failed' and LIBRARY.name in module['message'], module
        same(get_module('--symbol-path=.', name=OTHER_BUILD.name)['status'], 'loaded')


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
    Path('a.c').write_text('int start (void) { return 1; }')
    subprocess.run('clang --target=x86_64-pc-windows-msvc -g -gcodeview -c a.c && lld-link /debug /nodefaultlib'
                   ' /entry:start /subsystem:console /pdb:hidden /pdbaltpath:../../../b.pdb a.o',
                   shell=True, check=True)
    summary = subprocess.run(['llvm-pdbutil', 'dump', '-summary', 'hidden'], capture_output=True, text=True).stdout
    stored = Path('b.pdb', re.search('GUID: {(.*)}', summary)[1].replace('-', '') + '1', 'b.pdb')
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
        places = ask('report', 'symbol-search', GAME, '--symbol-path=.', '--symbol-path', url, env={'no_proxy': '*'})
    outcomes = {(row['module'], row['outcome']) for row in places}
    assert {(LIBRARY.name, 'timed-out'), (OTHER_BUILD.name, 'loaded')} <= outcomes and 'secret' not in str(places)


main(globals())
