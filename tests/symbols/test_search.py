"""Finding a module's symbols, and saying why not."""

import os
import subprocess
from pathlib import Path

from harness import BUILD, SYMBOLS, main, need_traces, same
from modules import BUILD_ID, LIBRARY, OTHER_BUILD, get_module, place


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


def test_stripped_binary_has_a_remedy():
    need_traces()
    subprocess.run(['objcopy', '--strip-all', LIBRARY, LIBRARY.name], check=True)
    message = get_module('--symbol-path=.')['message']
    assert 'is stripped' in message and 'debug file' in message, message


def test_killed_worker_is_not_blamed_on_the_file():
    need_traces()
    worker = Path('build', next(BUILD.rglob('tracelathe-symbol-worker')).relative_to(BUILD))
    worker.parent.mkdir(parents=True, exist_ok=True)
    Path('build/data').symlink_to(BUILD / 'data')
    worker.write_text('#!/bin/sh\nkill -KILL $$\n')
    worker.chmod(0o755)
    message = get_module('--symbol-path', SYMBOLS, env={'TRACELATHE_BUILD_DIR': os.path.abspath('build')})['message']
    assert 'killed' in message and 'damaged' not in message, message


main(globals())
