"""A folder opens every trace of a run once, and says which files it took."""

import gzip
import shutil
from pathlib import Path

import samples
from harness import INPUTS, ask, cells, list_diagnostics, main, same


def test_copies_count_once():
    Path('run/deep/er').mkdir(parents=True)
    Path('run/a.json').write_bytes(samples.chrome(b'a'))
    alone = ask('info', 'run')['slices']
    Path('run/a.json.gz').write_bytes(gzip.compress(samples.chrome(b'a')))
    shutil.copy('run/a.json', 'run/deep/copy.json')
    Path('run/deep/er/b.json').write_bytes(samples.chrome(b'b'))
    info = ask('info', 'run')
    same((info['slices'], info['properties']['FilesRead'], info['properties']['FilesLeftOut']),
         (2 * alone, 'a.json, deep/er/b.json', 'a.json.gz, deep/copy.json'))


def test_jax_writes_its_trace_twice():
    same(ask('info', INPUTS / 'jax-folder')['slices'], ask('info', next(INPUTS.rglob('box.trace.json.gz')))['slices'])
    same(list_diagnostics(INPUTS / 'jax-folder'), ['copied-files'])


def test_ranks_with_one_process_id():
    same([round(row['busy_percent'], 1) for row in ask('report', 'gpu-usage', INPUTS / 'same-pid-ranks')], [52.6, 52.6])


def test_csv_of_rocpd():
    same(cells(ask('report', 'gpu-ops', INPUTS / 'rocpd-csv'), 'launched_by process launch_latency_ns'),
         [['hipLaunchKernel', 137, 10000]])
    same(sorted(row['device'] for row in ask('report', 'gpu-usage', INPUTS / 'agent_kernel_trace.csv')), [0, 1])


main(globals())
