"""The installed Flatpak, in its sandbox. flatpak/test-on-stand-in runs it, and keeps its screenshots."""

import json
import shutil
import time
from pathlib import Path

from desktop import call, find_windows, launch, quit_window, wait_for_window, wait_until
from harness import DEMO, GAME, SYMBOLS, TRACES, ask, main, run, same

APP = 'io.github.tracelathe.Tracelathe'
WORK = Path.cwd()


def run_sandboxed(*arguments):
    return call('flatpak', 'run', '--command=tracelathe-cli', APP, *arguments)


def ask_modules(trace, *options):
    return {Path(row['name']).name: row for row in json.loads(run_sandboxed('report', 'modules', trace, '--format=json',
                                                                            *options))}


def send(*arguments):
    call('xdotool', *arguments)
    time.sleep(1.5)


def test_reports_are_those_of_the_native_build():
    for trace in (DEMO, GAME, TRACES / 'utrace/engine-5.8-win64-smoke.utrace'):
        # Each has a cache folder of its own, which only the list of places tried shows.
        for report in set(ask('info', trace)['reports']) - {'symbol-search'}:
            arguments = ['report', report, trace, '--format=csv', '--symbol-path', SYMBOLS]
            same(run_sandboxed(*arguments), run(*arguments).stdout.decode().replace('\r\n', '\n'))


def test_system_libraries_are_the_hosts():
    """The runtime has a libc too, but only the host has its debug file."""
    libc = ask_modules(DEMO)['libc.so.6']
    assert libc['symbol_file'].startswith('/usr/lib/debug/.build-id/') and libc['resolved'] > 0, libc


def test_hidden_folder_is_named_and_can_be_granted():
    hidden = shutil.copytree(SYMBOLS, WORK / 'hidden', dirs_exist_ok=True)
    game = ask_modules(GAME, '--symbol-path', hidden)['libSampleGame.so']
    assert game['status'] == 'not-found' and f'The sandbox hides “{hidden}”' in game['message'], game


def test_file_manager_and_preferences():
    launch('gio', 'open', DEMO)
    window = wait_for_window('demo.utrace')
    launch('gio', 'open', DEMO)
    time.sleep(3)
    same(find_windows('demo.utrace'), [window])
    quit_window('demo.utrace')


main(globals())
