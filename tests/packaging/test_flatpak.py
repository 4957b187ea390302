"""The installed Flatpak, in its sandbox. flatpak/test-on-stand-in runs it, and keeps its screenshots."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from desktop import call, find_windows, launch, quit_window, wait_for_window
from harness import BUILD, CLI, DEMO, GAME, SYMBOLS, TRACES, ask, main, run, same

APP = 'io.github.tracelathe.Tracelathe'
WORK = Path.cwd()
del os.environ['TRACELATHE_BUILD_DIR']


def run_sandboxed(*arguments):
    return call('flatpak', 'run', '--command=tracelathe-cli', APP, *arguments)


def ask_modules(trace):
    return {Path(row['name']).name: row
            for row in json.loads(run_sandboxed('report', 'modules', trace, '--format=json'))}


def send(*arguments):
    call('xdotool', *arguments)
    time.sleep(2)


def take_screenshot(name):
    call('import', '-window', 'root', WORK / name)


def choose_folder(folder):
    """The portal's chooser accepts nothing until it has left its page of recent files."""
    chooser = wait_for_window('Add a Symbol Folder')
    size = dict(line.split('=') for line in call('xdotool', 'getwindowgeometry', '--shell', chooser).split())
    send('mousemove', '--window', chooser, 60, 60, 'click', 1, 'key', 'ctrl+l')
    send('type', folder)
    send('mousemove', '--window', chooser, int(size['WIDTH']) - 50, int(size['HEIGHT']) - 24, 'click', 1)
    if find_windows('Add a Symbol Folder'):
        send('click', 1)


def test_reports_are_those_of_the_native_build():
    symbols = os.path.abspath(shutil.copytree(SYMBOLS, 'symbols'))
    shutil.copy(BUILD / 'tests/tracelathe-demo', symbols)
    for original in (DEMO, GAME, TRACES / 'utrace/engine-5.8-win64-smoke.utrace'):
        trace = os.path.abspath(shutil.copy(original, '.'))
        # The places tried include those that the sandbox hides.
        for report in set(ask('info', trace)['reports']) - {'symbol-search'}:
            arguments = ['report', report, trace, '--format=json', '--symbol-path', symbols]
            same(json.loads(run_sandboxed(*arguments)), json.loads(run(*arguments).stdout))


def test_recording_on_the_host():
    result = subprocess.run(['flatpak', 'run', '--command=tracelathe-cli', APP, 'run', '--memory', '-o', 'a b', '--',
                             'cksum', __file__], stdout=subprocess.PIPE, text=True)
    same(result.returncode, 125)
    subprocess.run(result.stdout, shell=True, check=True, stdout=subprocess.DEVNULL)
    info = ask('info', 'a b')
    assert info['allocations'] > 0 and info['diagnostics'] == [], info

    process = subprocess.Popen(['flatpak', 'run', APP], stdout=subprocess.DEVNULL)
    send('windowfocus', wait_for_window('Tracelathe'), 'key', 'ctrl+shift+r')
    send('windowfocus', wait_for_window('Record a Program'), 'type', 'ls -R /usr/share/icons')
    send('key', 'Return')
    send('windowfocus', wait_for_window('Tracelathe'), 'key', 'alt+c')
    take_screenshot('waiting.png')
    subprocess.run(call('xclip', '-o', '-selection', 'clipboard'), shell=True, check=True, stdout=subprocess.DEVNULL)
    quit_window('ls_.*tltrace')
    same(process.wait(60), 0)


def test_every_format_opens():
    names = ['perf/pipe-zstd2-dwarf.data', 'perf/chromeos-callgraph.data', 'symbian/nonxip.dat', 'rocm/rocpd-bmm.db',
             'rocm/rpd-matmul.rpd', 'rocm/v3-csv-decode', 'rocm/v3-pytorch_results.json.gz', 'rocm/ctf-interval',
             'ctf/ust-memory', 'chrome-json/pytorch-mi300-bert.json.gz', 'perfetto/android13-startup.perfetto-trace',
             'profiles/go-cpu.pb.gz', 'profiles/gperftools-cpu.prof', 'profiles/heaptrack-gui.zst',
             'profiles/node20.cpuprofile', 'profiles/perf6-callchain.txt', 'profiles/vertx.folded']
    commands = {**{Path(name).name: ['cp', '-r', TRACES / name, 'trace'] for name in names},
                'strace': ['strace', '-fyT', '-ttt', '-o', 'trace', 'ls'], 'packed': [CLI, 'pack', GAME, '-o', 'trace'],
                'archive': ['tar', '-cJf', 'trace', '-C', TRACES / 'rocm', 'v3-csv-decode']}
    for name, command in commands.items():
        call(*command)
        trace = os.path.abspath('trace')
        same(json.loads(run_sandboxed('info', trace, '--format=json')), ask('info', trace))
        process = subprocess.Popen(['flatpak', 'run', APP, trace], stdout=subprocess.DEVNULL)
        wait_for_window('trace')
        time.sleep(2)
        take_screenshot(f'{name}.png')
        quit_window('trace')
        same(process.wait(60), 0)
        call('rm', '-r', trace)


def test_host_library_and_chosen_folder():
    """The demo runs from below /var, which the sandbox hides, and calls the host's libc."""
    with tempfile.TemporaryDirectory(dir='/var/tmp') as hidden:
        trace = os.path.abspath('host.utrace')
        call(shutil.copy(BUILD / 'tests/tracelathe-demo', hidden), trace, __file__)
        modules = ask_modules(trace)
        assert modules['libc.so.6']['symbol_file'].startswith('/usr/lib/debug/.build-id/'), modules['libc.so.6']
        assert f'The sandbox hides “{hidden}”' in modules['tracelathe-demo']['message'], modules['tracelathe-demo']

        launch('gio', 'open', trace)
        window = wait_for_window('host.utrace')
        launch('gio', 'open', trace)
        send('mousemove', 1055, 28, 'click', 1)
        same(find_windows('host.utrace'), [window])
        take_screenshot('hidden.png')

        send('key', 'ctrl+comma')
        send('mousemove', '--window', wait_for_window('Preferences'), 518, 235, 'click', 1)
        choose_folder(hidden)
        wait_for_window('Preferences')
        take_screenshot('preferences.png')
        send('key', 'Escape')
        send('mousemove', 60, 648, 'click', 1)
        take_screenshot('resolved.png')
        quit_window('host.utrace')

        demo = ask_modules(trace)['tracelathe-demo']
        assert '/doc/' in demo['symbol_file'] and demo['resolved'] > 0, demo


main(globals())
