"""One report over many traces."""

from pathlib import Path

from harness import ask, cells, main, run, same
from samples import heaptrack, strace, write_game


def write_runs(*milliseconds):
    """The first run is the longest, so that it is the last to be read."""
    for number, time in enumerate(milliseconds):
        write_game(f'run{number}', [{'Tick': time * 1e6}] * (3000 if number == 0 else 10))
    return [f'run{number}' for number in range(len(milliseconds))]


def test_rows_come_in_the_order_given():
    runs = write_runs(4, 5, 9, 3, 7)
    rows = ask('trend', 'timers', *runs)
    same(cells(rows, 'trace max_ns'), [[name, time * 10**6] for name, time in zip(runs, (4, 5, 9, 3, 7))])
    same(rows, [{'trace': name, **row} for name in runs for row in ask('report', 'timers', name)])
    same(ask('trend', 'timers', *runs, '--memory-budget=1M'), rows)
    same(cells(ask('trend', 'timers', *runs[:2], '--frame=2'), 'count'), [[1], [1]])


def test_a_bad_trace_does_not_stop_the_others():
    first, last = write_runs(4, 5)
    Path('text').write_text('No trace\n')
    Path('no-frames').write_bytes(strace(b'Work'))
    result = run('trend', 'frame-stats', first, 'missing', 'text', 'no-frames', last, '--format=csv', status=3)
    same([line.split(b',')[0] for line in result.stdout.splitlines()], [b'trace', b'run0', b'run1'])
    assert all(name in result.stderr for name in (b'missing', b'text', b'no-frames')), result.stderr


def test_units_that_differ():
    Path('heap').write_bytes(heaptrack(b'Work'))
    result = run('trend', 'call-tree', *write_runs(4), 'heap')
    assert b'another unit' in result.stderr and b' 12000000000' in result.stdout, result


def test_wrong_usage():
    run('trend', 'nonsense', 'missing', status=2)
    run('trend', 'timers', 'missing', '--sort=nonsense', status=2)
    run('trend', 'timers', status=2)


main(globals())
