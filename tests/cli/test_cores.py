"""Work that is shared among cores, or cut short by --limit, gives what the plain way gives."""

import collections
import os
import random
import subprocess

import samples
from harness import CLI, DEMO, ask, cells, main, run, same
from samples import leb

START = 1000  # of the script's clock


def test_one_core_gives_the_same():
    samples.generate_scopes('generated', 900000)
    for report in (['timers'], ['callers'], ['call-tree', '--by-thread', '--limit=3000'], ['slices', '--to=0.05s']):
        arguments = ['report', *report, 'generated', '--format=csv']
        alone = subprocess.run(['taskset', '-c', str(min(os.sched_getaffinity(0))), CLI, *arguments], check=True,
                               capture_output=True)
        same(run(*arguments).stdout.splitlines(), alone.stdout.splitlines())


def test_batches_that_need_the_loader():
    """Other cores must hand back undeclared timers and coroutines, and must not see a later name for an id."""
    rng, lines, truth, times = random.Random(1), [], collections.Counter(), [START] * 4
    names = {number: f'First{number}' for number in range(1, 9)}
    lines += [f'V 0 0 CpuProfiler.EventSpec {number} ={name}' for number, name in names.items()]
    for number in range(600):
        if number == 400:
            names[1] = 'Renamed'
            lines.append('V 0 0 CpuProfiler.EventSpec 1 =Renamed')
        thread, batch, step = number % 4, b'', times[number % 4]
        for _ in range(100):
            duration = rng.randrange(1, 500)
            timer = rng.randrange(1, 9) if rng.random() < 0.999 else rng.randrange(9, 12)
            if timer == 11:
                batch += leb(step << 2 | 3, 7, 0, duration << 2 | 2, 0)
            else:
                batch += leb(step << 2 | 1, timer << 1, duration << 2)
            truth[{9: 'Late', 10: '<unknown 10>', 11: 'Coroutine'}.get(timer) or names[timer]] += duration
            times[thread] += duration + 1
            step = 1
        lines.append(f'V {thread} 0 CpuProfiler.EventBatchV3 #{batch.hex()}')
    samples.write_script('trace', [*lines, 'V 0 0 CpuProfiler.EventSpec 9 =Late'])

    assert {'Late', '<unknown 10>', 'Coroutine', 'Renamed'} < set(truth)
    same(dict(cells(ask('report', 'timers', 'trace'), 'name total_ns')), dict(truth))


def test_damage_beside_a_batch_that_is_still_queued():
    """An impossible time becomes the latest before it, and a record that is cut short has no time."""
    samples.write_script('trace', [*samples.scope(0, 0, 10**9, 'Work'), f'R 1 {2**62} Load', f'r 1 {2 * 10**9} Load',
                                   f'V 0 0 CpuProfiler.EventBatchV3 #{leb(500 * 10**9 << 2 | 1).hex()}'])
    same(cells(ask('report', 'slices', 'trace', '--match=Load'), 'start_ns duration_ns'), [[10**9, 10**9]])
    same(ask('info', 'trace')['duration_ns'], 2 * 10**9)


def write_unfinished():
    """The lightest root by its finished slices is the heaviest, through what an unfinished one holds."""
    lines = []
    for thread in range(3):
        for i in range(30):
            lines += samples.scope(thread, 1000 * i, 900, f'Root{i % 5}',
                                   *samples.scope(thread, 1000 * i + 1, 10 * i + thread, f'Child{i % 7}'))
    lines += ['B 0 50000 Open', *samples.scope(0, 50001, 90000, 'Inside', *samples.scope(0, 50002, 70, 'Leaf'))]
    samples.write_script('unfinished', lines)


def test_a_limit_gives_the_first_rows_of_all():
    write_unfinished()
    keys = ('duration_ns', 'duration_ns:asc', 'start_ns', 'start_ns:asc', 'name', 'name:desc', 'track', 'track_id',
            'depth', 'category:desc')
    questions = [['report', 'call-tree'], ['report', 'call-tree', '--by-thread'], ['report', 'timers', '--sort=count'],
                 ['report', 'stacks'], *(['report', 'slices', f'--sort={key}'] for key in keys)]
    for question in [*([*each, trace] for each in questions for trace in (DEMO, 'unfinished')),
                     ['report', 'slices', DEMO, '--sort=duration_ns', '--match=A*', '--from=0.2s', '--to=0.4s'],
                     ['report', 'waits', DEMO, '--sort=duration_ns'], ['compare', 'timers', DEMO, 'unfinished']]:
        rows = ask(*question)
        for limit in 1, 7, 400:
            same(ask(*question, f'--limit={limit}'), rows[:limit])


main(globals())
