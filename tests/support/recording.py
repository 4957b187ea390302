"""Records programs of the tests with the real perf."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

SPIN = Path(__file__).resolve().parents[1] / 'readers/programs/spin.c'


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
