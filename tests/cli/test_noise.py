"""The verdicts of compare, and what budgets make of them."""

import random
import struct
from pathlib import Path

from harness import TRACES, ask, cells, main, need_traces, same
from samples import PID, perf_stream, write_game

MS = 10**6
RANKS = ['noise', 'cannot tell', 'higher']


def write_run(path, generator, speed=1, load=1, animate=1):
    """A level loads once, and then three timers run in each frame. `load` and `animate` each take 5%."""
    def vary(duration):
        return duration * speed * generator.lognormvariate(0, 0.1)

    write_game(path, [{'Render': vary(5 * MS), 'Simulate': vary(4 * MS), 'Animate': vary(animate * MS / 2)}
                      for _ in range(100)], before={'Load': vary(load * 50 * MS)})


def write_profile(path, counts):
    """The functions run one after the other."""
    addresses = [0x10000 + 0x100 * i for i, count in enumerate(counts.values()) for _ in range(count)]
    Path(f'perf-{PID}.map').write_text(''.join(f'{0x10000 + 0x100 * i:x} 100 {name}\n' for i,
                                               name in enumerate(counts)))
    Path(path).write_bytes(perf_stream([(1, struct.pack('<IIQQQ', PID, PID, 0x10000, 0x10000, 0) + b'//anon\0\0'),
                                        *((9, struct.pack('<QIIQQ', address, PID, PID, i * 1000, 1000))
                                          for i, address in enumerate(addresses))]))


def judge(report, name, base='base', new='new'):
    return ask('compare', report, base, new, '--match', name)[0]


def check(report, column, name, status):
    Path('budgets.ini').write_text(f'[x]\nreport={report}\ncolumn={column}\nmatch={name}\nmax-increase=20%\n'
                                   'beyond-noise=true\nrows=each')
    return ask('check', 'budgets.ini', 'new', '--base=base', status=status)[0]['message']


def test_unchanged_runs_and_doublings():
    alarms = 0
    for seed in range(20):
        generator, name = random.Random(seed), ['Load', 'Animate'][seed % 2]
        write_run('base', generator)
        write_run('new', generator, speed=generator.uniform(0.8, 1.25))
        alarms += any(row['verdict'] in ('higher', 'lower')
                      for report in ('timers', 'frame-stats') for row in ask('compare', report, 'base', 'new'))
        write_run('new', generator, **{name.lower(): 2})
        same((seed, judge('timers', name)['verdict'], judge('timers', name, 'new', 'base')['verdict']),
             (seed, 'higher', 'lower'))
    assert alarms <= 1, alarms


def test_a_greater_change_is_never_milder():
    factors = [1, 1.05, 1.15, 1.3, 1.45, 1.7, 2, 4, 10, 5000]
    write_run('base', random.Random(0))
    for name in 'Load', 'Animate':
        ranks = []
        for factor in factors:
            write_run('new', random.Random(0), **{name.lower(): factor})
            ranks.append(RANKS.index(judge('timers', name)['verdict']))
        assert ranks == sorted(ranks) and (ranks[0], ranks[-4]) == (0, 2), ranks


def test_rows_that_ran_together_show_the_speed_of_the_machine():
    write_run('base', random.Random(0))
    write_run('new', random.Random(1), animate=1.3)
    same(judge('timers', 'Animate')['verdict'], 'higher')
    write_run('new', random.Random(1), speed=1.3)
    same(judge('timers', 'Animate')['verdict'], 'cannot tell')
    assert 'cannot tell' in check('timers', 'self_ns', 'Animate', 0)
    write_run('new', random.Random(1), speed=2)
    same(judge('timers', 'Animate')['verdict'], 'higher')


def test_samples_in_one_phase():
    write_profile('base', {'load': 300, 'work': 3000})
    for count, verdict, status in (310, 'noise', 0), (420, 'cannot tell', 0), (1200, 'higher', 1), (3000, 'higher', 1):
        write_profile('new', {'load': count, 'work': 3000})
        same((count, judge('profile', 'load')['verdict']), (count, verdict))
        check('profile', 'weight', 'load', status)


def test_thin_evidence_passes_no_large_excess():
    write_profile('base', {'rare': 2, 'work': 50})
    for count, status in (3, 0), (8, 1):
        write_profile('new', {'rare': count, 'work': 50})
        same(judge('profile', 'rare')['verdict'], 'cannot tell')
        check('profile', 'weight', 'rare', status)


def test_a_change_in_a_few_frames_is_named():
    def write(path, tick):
        write_game(path, [{'Tick': tick(i) + 40 * MS * (i == 70), 'Draw': 4 * MS} for i in range(100)])

    write('base', lambda i: MS)
    write('new', lambda i: MS + 90 * MS * (i in (20, 61)))
    same(cells([judge('timers', 'Tick')], 'verdict note'),
         [['higher', 'confined to 2 frames of the new trace: 20, 61']])
    assert 'confined to 2 frames' in check('timers', 'self_ns', 'Tick', 1)
    write('new', lambda i: 3 * MS)
    same(cells([judge('timers', 'Tick')], 'verdict note'), [['higher', None]])


def test_many_slight_changes_add_up():
    for path, factor in ('base', 1), ('new', 1.9):
        write_game(path, [{f't{i}': 100000 * (factor if i < 60 else 1) for i in range(150)}] * 20)
    same(judge('timers', 't0')['verdict'], 'higher')
    check('timers', 'self_ns', '*', 1)


def test_a_percentile_is_judged_by_its_own_change():
    write_game('base', [{'Tick': 14 * MS}] * 200)
    write_game('new', [{'Tick': (34 if i % 10 == 5 else 14) * MS} for i in range(200)])
    same(ask('compare', 'frame-stats', 'base', 'new', '--metric=p95_ns')[0]['verdict'], 'higher')


def test_absolute_limit_holds_when_the_base_lacks_the_name():
    write_game('base', [{'Tick': MS}])
    write_game('new', [{'Load': 9 * MS}])
    for limit, status in ('1ms', 1), ('1s', 0):
        Path('budgets.ini').write_text(f'[x]\nreport=timers\nmatch=Load\ncolumn=total_ns\nmax={limit}\n'
                                       'max-increase=10%\nallow-absent=true')
        same(ask('check', 'budgets.ini', 'new', '--base=base', status=status)[0]['value'], 9 * MS)


def test_different_programs():
    need_traces()
    rows = ask('compare', 'timers', TRACES / 'rocm/rocpd-bmm.db', TRACES / 'rocm/rocpd-ck-gemm.db')
    large = [row for row in rows if (row['change_percent'] or 0) >= 100]
    assert large and all(row['verdict'] != 'noise' for row in large), large


main(globals())
