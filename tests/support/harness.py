"""What the tests of the command line share: running it, and reporting in TAP."""

import json
import os
import subprocess
import sys
import tempfile
import traceback
import unittest
from pathlib import Path

BUILD = Path(os.environ['TRACELATHE_BUILD_DIR'])
CLI = BUILD / 'tracelathe-cli'
DEMO = BUILD / 'tests/demo.utrace'
TRACES = Path(os.environ['TRACELATHE_SHARED']).resolve() / 'traces'
GAME = TRACES / 'utrace/writer-5.6-game.utrace'
SMOKE = TRACES / 'utrace/engine-5.8-win64-smoke.utrace'
SYMBOLS = TRACES / 'utrace/symbols'
INPUTS = Path(__file__).resolve().parents[1] / 'readers/inputs'


def cells(rows, columns):
    return [[row[column] for column in columns.split()] for row in rows]


def list_diagnostics(trace):
    return [each['kind'] for each in ask('info', trace)['diagnostics']]


def need_traces():
    if not TRACES.is_dir():
        raise unittest.SkipTest('../shared/traces is missing')


def run(*arguments, status=0, stdin=b'', env=None):
    result = subprocess.run([CLI, *map(str, arguments)], input=stdin, capture_output=True, timeout=120,
                            env={**os.environ, **(env or {})})
    assert result.returncode == status and b'Sanitizer' not in result.stderr, (result.returncode, result.stderr)
    return result


def ask(*arguments, **options):
    return json.loads(run(*arguments, '--format=json', **options).stdout)


def read_json(path):
    return json.loads(path.read_text(encoding='utf-8'))


def same(actual, expected):
    if isinstance(actual, list) and isinstance(expected, list):
        for index, (mine, other) in enumerate(zip(actual, expected)):
            assert mine == other, f'row {index}: {mine} != {other}'
    assert actual == expected, f'{str(actual)[-400:]} != {str(expected)[-400:]}'


def main(namespace):
    """Runs each test_* function in an empty folder of its own, which is also its cache."""
    tests = [(name, test) for name, test in namespace.items() if name.startswith('test_')]
    print(f'1..{len(tests)}')
    for number, (name, test) in enumerate(tests, 1):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            os.environ['XDG_CACHE_HOME'] = f'{folder}/cache'
            try:
                test()
                print(f'ok {number} {name}')
            except unittest.SkipTest as reason:
                print(f'ok {number} {name} # SKIP {reason}')
            except Exception:
                traceback.print_exc(file=sys.stderr)
                print(f'not ok {number} {name}')
