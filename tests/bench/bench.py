"""Measures speed and memory as ratios to a peer in the same run. Build with build-aux/run first.

    python3 tests/bench/bench.py load [TRACE]
    python3 tests/bench/bench.py symbols DEBUG_FILE...
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / 'shared'
CLI = ROOT / '_build/tracelathe-cli'
PR_SET_CHILD_SUBREAPER = 36

sys.path.insert(0, str(ROOT / 'tests/support'))
import oracle  # noqa: E402


def measure_once(command, stdin):
    """Returns the wall seconds, and the sum of the peak MB of the command and of the workers that it leaves."""
    with tempfile.TemporaryFile() as source, tempfile.NamedTemporaryFile('r') as report:
        source.write(stdin)
        source.seek(0)
        start = time.perf_counter()
        subprocess.run(['/usr/bin/time', '-f%M', '-o', report.name, *command],
                       stdin=source, stdout=subprocess.DEVNULL, check=True)
        seconds, kibibytes = time.perf_counter() - start, int(report.read())
    try:
        while True:
            kibibytes += os.wait3(0)[2].ru_maxrss
    except ChildProcessError:
        return seconds, kibibytes * 1024 / 1e6


def compare(commands, rounds, stdin=b''):
    """Takes the commands in turn, so that a busy machine slows all alike. The first is the baseline."""
    runs = [[measure_once(command, stdin) for command in commands.values()] for _ in range(rounds)]
    results = [(min(seconds for seconds, _ in column), max(peak for _, peak in column)) for column in zip(*runs)]
    for name, (seconds, peak) in zip(commands, results):
        print(f'  {name:16} {seconds * 1000:7.0f} ms {seconds / results[0][0]:5.2f}x'
              f' {peak:7.0f} MB {peak / results[0][1]:5.2f}x')


def bench_load(trace=SHARED / 'traces/utrace/writer-5.6-large.utrace'):
    floor = ROOT / '_build/utrace-floor'
    subprocess.run(['cc', '-O2', SHARED / 'tools/utrace-floor.c', '-llz4', '-o', floor], check=True)
    compare({'utrace-floor': [floor, trace], 'info': [CLI, 'info', trace],
             'report timers': [CLI, 'report', 'timers', trace]}, 15)


def bench_symbols(*binaries):
    for binary in binaries:
        addresses = oracle.pick_addresses(binary, 100000)
        differences = oracle.find_differences(addresses, oracle.ask_tracelathe(CLI, binary, addresses),
                                              oracle.ask_llvm(binary, addresses))
        print(f'{binary}: {len(differences)} of {len(addresses)} differ', *differences[:3], sep='\n')
        for count in (1000, 100000):
            print(f' {count} addresses')
            compare({'llvm-symbolizer': ['llvm-symbolizer', '--inlines', f'--obj={binary}'],
                     'symbolize': [CLI, 'symbolize', binary]}, 3, oracle.to_input(addresses[:count]).encode())


if __name__ == '__main__':
    os.environ.pop('DEBUGINFOD_URLS', None)
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    if len(sys.argv) < 2 or sys.argv[1] not in ('load', 'symbols'):
        sys.exit(__doc__)
    {'load': bench_load, 'symbols': bench_symbols}[sys.argv[1]](*sys.argv[2:])
