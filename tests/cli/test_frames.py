"""Frames: hitches, the phase of play, and budgets on both."""

import random
from pathlib import Path

from harness import SMOKE, ask, cells, main, need_traces, run, same
from samples import scope, write_game, write_script

MS = 10**6


def check(keys, trace, status=0):
    Path('budgets.ini').write_text('[x]\n' + keys.replace(' ', '\n'))
    return cells(ask('check', 'budgets.ini', trace, status=status), 'status value')[0]


def test_real_hitches():
    need_traces()
    worst = ask('report', 'worst-frames', SMOKE)
    same((worst[0]['index'], worst[0]['cause']), (275, 'MDSMassMovementProcessor_0'))
    same({row['index']: row['phase'] for row in worst if row['duration_ns'] > worst[0]['duration_ns']},
         {0: 'start-up', 301: 'shutdown'})
    same(cells(ask('report', 'frame-excess', SMOKE, '--frame=6'), 'name role own_thread'),
         [['FTaskBase::WaitImpl_StateChangeEvent_WaitFor', 'wait', True], ['FStats::AdvanceFrame', 'waiter', True],
          ['ExecuteForegroundTask', 'work', False]])
    sixth = next(row for row in worst if row['index'] == 6)
    assert 8.5 < sixth['duration_ns'] / sixth['neighbours_ns'] < 10, sixth
    assert run('report', 'frame-excess', SMOKE, '--to=11.6s', '--phase=play').stdout.startswith(b'Frame 6 ')


def test_real_play():
    need_traces()
    play = ask('report', 'frame-stats', SMOKE, '--phase=play')[0]
    same((round(play['mean_ns'] / MS, 2), round(play['p99_ns'] / MS, 1)), (3.89, 19.2))
    same(check('report=timers match=LoadModule column=inclusive_ns per=frame max=1ms', SMOKE)[0], 'passed')
    same(check('report=timers match=LoadModule from=11.55s to=12.7s column=count max=0', SMOKE), ['passed', 0])


def test_real_errors():
    """Beside its one error, the log has four commands to the console that have no level."""
    need_traces()
    same(check('report=logs level=error column=count max=0', SMOKE, 1), ['failed', 1])


def test_a_frame_is_compared_with_its_neighbours():
    """The game gets slower, so an early hitch is shorter than the median frame."""
    frames = [{'Tick': (1 if i < 30 else 8) * MS, 'Tiny': 1000} for i in range(100)]
    frames[15] = {'Tick': MS, 'Tiny': 3000, 'Spawn': 4 * MS}
    write_game('t', frames)
    same(cells(ask('report', 'frame-excess', 't', '--frame=15'), 'name excess_ns'), [['Spawn', 4 * MS]])
    result = run('report', 'frame-excess', 't', '--to=30ms')
    assert result.stdout.startswith(b'Frame 15 took 5.00 ms, 5.0 times') and b'1 timer' in result.stderr, result


def test_a_slow_stretch_is_compared_with_the_median():
    write_game('t', [{'Tick': MS, 'Smoke': 3 * MS * (40 <= i < 70)} for i in range(100)])
    same(cells(ask('report', 'frame-excess', 't', '--frame=55'), 'name excess_ns'), [['Smoke', 3 * MS]])


def write_threads(hitch):
    """The game thread waits for 9 ms in frame 10. `hitch` gives what the others do meanwhile."""
    lines = ['T 0 0 Game', 'T 1 0 Worker', 'T 2 0 Render']
    for i in range(20):
        start, length = i * 20 * MS, (10 if i == 10 else 1) * MS
        lines += [f'F 0 {start}',
                  *scope(0, start, length - 400000, 'Physics', *scope(0, start, length - MS, 'cond_wait')),
                  f'f 0 {start + length}', *(hitch(start) if i == 10 else [])]
    write_script('t', lines)


def test_causes_on_other_threads():
    write_threads(lambda start: scope(1, start, 9500000, 'Cook') + scope(2, start, 10 * MS, 'WaitForTasks'))
    same(cells(ask('report', 'frame-excess', 't'), 'name thread role excess_ns'),
         [['Cook', 'Worker', 'work', 9500000], ['cond_wait', 'Game', 'wait', 9 * MS],
          ['Physics', 'Game', 'waiter', 9 * MS]])
    write_threads(lambda start: scope(2, start, 10 * MS, 'WaitForGPU'))
    same([row['name'] for row in ask('report', 'frame-excess', 't')], ['cond_wait', 'Physics', 'WaitForGPU'])


def test_rendering_frame():
    lines = []
    for i in range(20):
        start, length = i * 20 * MS, (7 if i == 4 else 2) * MS
        lines += [f'G 1 {start}', *scope(1, start, length, 'Shadows'), f'g 1 {start + length}',
                  f'F 0 {start + 10 * MS}', f'f 0 {start + 11 * MS}']
    write_script('t', lines)
    same(cells(ask('report', 'frame-excess', 't', '--rendering-frame=4'), 'name excess_ns own_thread'),
         [['Shadows', 5 * MS, True]])
    same(ask('report', 'frame-excess', 't', '--rendering-frame=5'), [])


def test_region():
    write_script('t', [*scope(0, 0, 100, 'Work'), 'R 0 150 Forest', *scope(0, 160, 30, 'Work'), 'B 0 200 Work',
                       'r 0 250 Forest', 'E 0 300'])
    same(cells(ask('report', 'timers', 't', '--region=For*'), 'name count total_ns self_ns'),
         [['Forest', 1, 100, 0], ['Work', 2, 80, 80]])
    same(cells(ask('report', 'stacks', 't'), 'stack weight'), [['Work', 230]])


def test_play_is_the_time_in_its_frames():
    """A second thread's scopes start and end anywhere, and so straddle frames and the gaps between them."""
    generator = random.Random(1)
    frames = [(0, 900), *((i * 1000, i * 1000 + generator.randrange(200, 300)) for i in range(1, 40))]
    edges = sorted(generator.sample(range(40000), 400))
    outers = [edges[i:i + 4] for i in range(0, 400, 4)]
    write_script('t', [*(line for start, end in frames for line in (f'F 0 {start}', f'f 0 {end}')),
                       *(line for a, b, c, d in outers
                         for line in scope(1, a, d - a, 'Outer', *scope(1, b, c - b, 'Inner')))])

    def clip(spans):
        parts = (sum(max(min(end, to) - max(start, first), 0) for first, to in frames[1:]) for start, end in spans)
        return [part for part in parts if part > 0]

    outer, inner = clip((a, d) for a, _, _, d in outers), clip((b, c) for _, b, c, _ in outers)
    same(cells(ask('report', 'timers', 't', '--phase=play'), 'name count total_ns self_ns max_ns'),
         [['Outer', len(outer), sum(outer), sum(outer) - sum(inner), max(outer)],
          ['Inner', len(inner), sum(inner), sum(inner), max(inner)]])
    same(sorted(cells(ask('report', 'stacks', 't', '--phase=play'), 'stack weight')),
         [['Outer', sum(outer) - sum(inner)], ['Outer;Inner', sum(inner)]])
    same(len(ask('report', 'slices', 't', '--phase=play')), len(outer) + len(inner))
    run('report', 'timers', 't', '--phase=work', status=2)
    write_script('t', scope(0, 0, 1, 'Work'))
    run('report', 'timers', 't', '--phase=play', status=3)


def test_budgets():
    frames = [{'Tick': 10 * MS} for _ in range(50)]
    frames[0], frames[20] = {'Compile': 500 * MS}, {'Tick': 30 * MS}
    write_game('t', frames, before={'Load': 900 * MS})
    for keys, status, outcome in (
            ('report=frame-stats match=game column=max_ns max=33ms', 1, ['failed', 500 * MS]),
            ('report=frame-stats match=game column=max_ns max=33ms phase=play', 0, ['passed', 30 * MS]),
            ('report=frames column=duration_ns max=20ms phase=play', 1, ['failed', 30 * MS]),
            ('report=frame-stats match=game column=max_ns max=33ms to=1ms', 1, ['absent', None]),
            ('report=timers column=total_ns per=frame max=1s', 0, ['passed', 1010 * MS / 50]),
            ('report=timers match=Load column=total_ns per=frame max=0', 0, ['passed', 0]),
            ('report=timers match=Compile column=max_ns phase=play max=0', 0, ['passed', 0]),
            ('report=timers match=Load column=count phase=play min=1', 1, ['failed', 0]),
            ('report=timers match=Laod column=count max=0', 1, ['absent', None]),
            ('report=timers match=Laod column=count max=0 allow-absent=true', 0, ['passed', None]),
            ('report=timers region=None column=count max=0 allow-absent=true', 1, ['absent', None]),
            ('report=logs level=error column=count max=0', 1, ['absent', None]),
            ('report=logs level=error column=count max=0 allow-absent=true', 0, ['passed', None])):
        same((keys, check(keys, 't', status)), (keys, outcome))
    write_script('t', ['L 0 10 One', 'L 0 20 Two'])
    same(check('report=logs level=error column=count max=0', 't', 1), ['failed', 2])
    same(check('report=logs level=fatal column=count max=0', 't'), ['passed', 0])


main(globals())
