"""Records programs of the tests, with the real perf or with `run`."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import CLI

TESTS = Path(__file__).resolve().parents[1]
SPIN = TESTS / 'readers/programs/spin.c'


def build(name, *flags, compiler='cc'):
    """Builds a program of tests/recorder/programs here, and returns its path."""
    program = f'./{Path(name).stem}'
    subprocess.run([compiler, '-g', '-O1', '-pthread', '-D_GNU_SOURCE', f'-I{TESTS.parent / "src"}', *flags,
                    TESTS / 'recorder/programs' / name, '-o', program], check=True)
    return program


def run_command(*command, options=(), output='run.tltrace'):
    return [CLI, 'run', '-o', output, *options, '--', *command]


def run_program(*command, options=(), status=0, **settings):
    result = subprocess.run(run_command(*command, options=options), capture_output=True, timeout=120, **settings)
    assert result.returncode == status, (result.returncode, result.stderr)
    return 'run.tltrace'


def find_line(source, mark):
    """Gives "FILE:LINE" of the line that ends with a comment of `mark`."""
    lines = source.read_text().splitlines()
    return next(f'{source.name}:{number}' for number, line in enumerate(lines, 1) if line.endswith(f'/* {mark} */'))


def perf(*arguments):
    return subprocess.run(['perf', *arguments], capture_output=True, env={**os.environ, 'HOME': os.getcwd()})


def record_command(*arguments, output='perf.data'):
    result = shutil.which('perf') and perf('record', '-e', 'cpu-clock:u', '-o', output, *arguments)
    if not result or result.returncode != 0:
        raise unittest.SkipTest('perf cannot record here')
    return result.stdout


def record(*options, flags=('-fno-omit-frame-pointer',), output='perf.data'):
    subprocess.run(['cc', '-O1', '-g', '-pthread', *flags, SPIN, '-o', 'spin'], check=True)
    return record_command(*options, './spin', '20000000', output=output)
