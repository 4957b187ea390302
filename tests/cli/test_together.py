"""Several recordings on one timeline, and the processes in them."""

import json
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import DEMO, INPUTS, TRACES, ask, cells, main, need_traces, run, same
from recording import perf, record, record_command

PHASES = Path(__file__).resolve().parents[1] / 'readers/programs/phases.c'
DATE = 1_700_000_000


def write_events(name, *starts, pid=7, **header):
    """Each slice lasts 10 µs, and is named after the file."""
    events = [{'ph': 'X', 'name': Path(name).stem, 'pid': pid, 'tid': pid, 'ts': start, 'dur': 10} for start in starts]
    Path(name).write_text(json.dumps({**header, 'traceEvents': events}))
    return name


def strace(*arguments):
    if not shutil.which('strace') or subprocess.run(['strace', '-o', '/dev/null', 'true']).returncode != 0:
        raise unittest.SkipTest('strace cannot trace here')
    return ['strace', '-f', '-ttt', '-T', '-o', 'calls.strace', *arguments]


def list_starts(*inputs):
    return cells(ask('report', 'slices', *inputs), 'name start_ns')


def test_samples_lie_between_the_opens_around_them():
    subprocess.run(['cc', '-O1', '-g', PHASES, '-o', 'phases'], check=True)
    record_command('-k', 'realtime', *strace('./phases'))
    for inputs in ('perf.data', '--with', 'calls.strace'), ('calls.strace', '--with', 'perf.data'):
        marks = [op['start_ns'] for op in ask('report', 'file-ops', *inputs, '--match', '*mark-*')
                 if op['op'] == 'open']
        samples = ask('report', 'samples', *inputs)
        for number, function in enumerate(['first_phase', 'second_phase']):
            times = [sample['time_ns'] for sample in samples if sample['function'] == function]
            assert len(times) > 10 and marks[number] < min(times) and max(times) < marks[number + 1], (marks, times)
        same(cells(ask('report', 'recordings', *inputs), 'alignment clock'), [['main', None], ['clock', 'realtime']])
        same(cells(ask('report', 'processes', *inputs, '--match', 'phases'), 'command exit_status'), [['./phases', 0]])


def test_base_times_align():
    a = write_events('a.json', 100, baseTimeNanoseconds=DATE * 10**9)
    b = write_events('b.json', 5, 900, baseTimeNanoseconds=DATE * 10**9 + 50_000)
    same(list_starts(a, '--with', b), [['b', 0], ['a', 45_000], ['b', 895_000]])
    same(list_starts(b, '--with', a), list_starts(a, '--with', b))


def test_recordings_without_a_shared_clock_say_so():
    a, b = write_events('a.json', 100), write_events('b.json', 5000)
    assert b'b.json' in (warning := run('info', a, '--with', b).stderr) and b'not aligned' in warning
    same(list_starts(a, '--with', b), [['a', 0], ['b', 0]])
    same(ask('report', 'recordings', a, '--with', b)[1]['alignment'], 'none')


def test_offset():
    a, b = write_events('a.json', 100), write_events('b.json', 5000)
    same(list_starts(a, '--with', b, '--offset', '2ms'), [['a', 0], ['b', 2_000_000]])
    same(list_starts(a, '--with', b, '--offset=-30us'), [['b', 0], ['a', 30_000]])
    same(run('info', a, '--with', b, '--offset', '0').stderr, b'')
    assert b'--with' in run('info', a, '--offset', '1s', status=2).stderr


def test_an_added_file_that_cannot_be_read_is_named():
    Path('notes.txt').write_text('not a trace\n')
    for name in 'notes.txt', 'missing.json':
        assert name.encode() in run('info', DEMO, '--with', name, status=3).stderr
    assert b'twice' in run('info', DEMO, '--with', DEMO, status=2).stderr


def test_a_folder_and_its_own_file_are_refused():
    Path('run').mkdir()
    inputs = 'run', write_events('run/a.json', 1)
    for first, second in inputs, inputs[::-1]:
        assert b'twice' in run('info', first, '--with', second, status=2).stderr


def test_unrelated_processes_with_one_id_stay_apart():
    need_traces()
    rows = ask('report', 'processes', TRACES / 'symbian/xip.dat', '--with', TRACES / 'perf/chromeos-forkexit.data')
    same(sorted(row['name'][:9] for row in rows if row['id'] == 1), ['ekern.exe', 'init'])


def test_ranks_that_share_a_process_id_stay_apart():
    first, second = sorted(path for path in (INPUTS / 'same-pid-ranks').rglob('*') if path.is_file())
    for inputs in (first, '--with', second), (INPUTS / 'same-pid-ranks',):
        same([round(row['busy_percent'], 1) for row in ask('report', 'gpu-usage', *inputs)], [52.6, 52.6])
    a, b = write_events('a.json', 1), write_events('b.json', 1)
    same(cells(ask('report', 'processes', a, '--with', b), 'id source'), [[7, 'a.json'], [7, 'b.json']])


def test_adding_a_recording_changes_no_total():
    need_traces()
    questions = [('timers', 'name count total_ns self_ns'), ('files', 'path opens read_bytes'),
                 ('profile', 'name samples total_samples'), ('gpu-kernels', 'name count total_ns'), ('logs', 'text')]
    empty = write_events('other.json', 1)
    for trace in (DEMO, TRACES / 'perf/zstd-attr136.data', TRACES / 'rocm/rocpd-bmm.db', TRACES / 'rocm/ctf-interval'):
        for report, columns in questions:
            if report in ask('info', trace)['reports']:
                together = cells(ask('report', report, empty, '--with', trace), columns)
                same([row for row in together if row[0] != 'other'], cells(ask('report', report, trace), columns))


def test_each_compiler_says_which_file_it_compiled():
    names = [f'unit {number}.c' for number in range(5)]
    for name in names:
        Path(name).write_text('int answer;\n' if name != names[-1] else 'not C\n')
    subprocess.run(strace('-s', '200', 'gcc', '-c', *names), capture_output=True)
    driver, = ask('report', 'processes', 'calls.strace', '--match', 'gcc')
    compilers = ask('report', 'processes', 'calls.strace', '--match', 'cc1')
    same([[name for name in names if f"'{name}'" in row['command']] for row in compilers], [[name] for name in names])
    same(cells(compilers, 'parent exit_status'), [[driver['id'], 0]] * 4 + [[driver['id'], 1]])


def test_one_process_that_is_sampled_twice():
    record()
    Path('script').write_bytes(perf('script').stdout)
    assert 'sampled-twice' in [each['kind'] for each in ask('info', 'perf.data', '--with', 'script')['diagnostics']]


main(globals())
