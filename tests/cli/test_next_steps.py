"""Timers per frame and their trends, waits, counters, metadata, arguments, and two ranges of one trace."""

import collections
import json
import math
import random
from pathlib import Path

from harness import SMOKE, TRACES, ask, cells, main, need_traces, read_json, run, same
from recording import build, run_program
from samples import scope, write_game, write_script

MS = 10**6


def rank(values, percent):
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def check(keys, trace, status=0):
    Path('budgets.ini').write_text('[x]\n' + keys.replace(' ', '\n'))
    return cells(ask('check', 'budgets.ini', trace, status=status), 'status value')[0]


def write_chrome(path, events):
    Path(path).write_text(json.dumps([{'pid': 1, 'tid': 1, **event} for event in events]))


def test_series_of_random_frames():
    generator = random.Random(1)
    frames = [{name: generator.randrange(1, MS) for name in 'ABC' if generator.random() < 0.6} | {'Tick': MS}
              for _ in range(101)]
    write_game('t', frames)
    statistics = {row['name']: row for row in ask('report', 'timers-per-frame', 't')}
    for name in 'ABC':
        times = [frame.get(name, 0) for frame in frames]
        same(cells(ask('report', 'timer-series', 't', '--timer', name), 'index count inclusive_ns'),
             [[index, int(time > 0), time] for index, time in enumerate(times)])
        same(cells([statistics[name]], 'frames median_ns p95_ns max_ns'),
             [[101, rank(times, 50), rank(times, 95), max(times)]])
    assert b'Tick' in run('report', 'timer-series', 't').stderr
    same(check('report=timers-per-frame match=Tick column=p95_ns max=0.5ms', 't', 1), ['failed', MS])


def test_real_growth():
    need_traces()
    times = [row['inclusive_ns'] for row in ask('report', 'timer-series', SMOKE, '--timer=LineBatchComponent')]
    same([round(time / MS, 2) for time in (times[6], times[274], rank(times, 50))], [0.11, 5.65, 3.11])
    same(sum(time > 4 * MS for time in times), 118)
    same(cells(ask('report', 'findings', SMOKE), 'kind subject'), [['steady-growth', 'LineBatchComponent']])


def test_trends_and_what_is_none():
    generator = random.Random(2)
    write_game('t', [{'Noisy': generator.uniform(1, 3) * MS, 'Growing': MS * (0.2 + i / 50),
                      'Step': MS * (1 + 3 * (i > 100)), 'Collect': 5 * MS * (i % 20 == 7) + 1000,
                      'Random': 5 * MS * (generator.random() < 0.06) + 1000} for i in range(200)])
    findings = ask('report', 'findings', 't', '--sort=subject')
    same(cells(findings, 'kind subject'), [['periodic-spikes', 'Collect'], ['steady-growth', 'Growing']])
    assert 'every 20 frames' in findings[0]['detail'], findings


def test_bursts_on_another_thread_are_no_finding():
    lines = ['T 0 0 Game', 'T 1 0 Loader']
    for i in range(100):
        start = i * 10 * MS
        lines += [f'F 0 {start}', *scope(0, start, 9 * MS, 'Tick'), f'f 0 {start + 10 * MS}',
                  *scope(1, start, 5 * MS, 'Decode') * (i % 10 == 0)]
    write_script('t', lines)
    same(ask('report', 'findings', 't'), [])


def test_waits():
    write_script('t', ['T 0 0 Game', 'T 1 0 Worker', 'T 2 0 Audio',
                       *scope(0, MS, 9 * MS, 'WaitForTasks'), *scope(0, 20 * MS, 5 * MS, 'Sleep'),
                       *scope(0, 26 * MS, MS, 'Install'), *scope(1, 2 * MS, 8 * MS - 2000, 'Cook'),
                       *scope(2, 0, 30 * MS, 'Mix')])
    same(cells(ask('report', 'waits', 't'), 'thread name duration_ns waited_for waited_for_thread basis'),
         [['Game', 'WaitForTasks', 9 * MS, 'Cook', 'Worker', 'inferred'], ['Game', 'Sleep', 5 * MS, None, None, None]])


def test_recorded_wait():
    write_chrome('t', [{'ph': 'X', 'name': 'Wait', 'ts': 0, 'dur': 100},
                       {'ph': 'X', 'name': 'Signal', 'tid': 2, 'ts': 40, 'dur': 10},
                       {'ph': 'X', 'name': 'Bystander', 'tid': 3, 'ts': 1, 'dur': 99},
                       {'ph': 's', 'name': 'f', 'cat': 'c', 'id': 1, 'tid': 2, 'ts': 45},
                       {'ph': 'f', 'name': 'f', 'cat': 'c', 'id': 1, 'bp': 'e', 'ts': 90}])
    same(cells(ask('report', 'waits', 't'), 'waited_for basis'), [['Signal', 'recorded']])


def test_counter_statistics():
    for path, factor in ('a', 1), ('b', 2):
        write_chrome(path, [{'ph': 'C', 'name': 'Queue', 'ts': 10 * i, 'args': {'value': value * factor}}
                            for i, value in enumerate([3, 9, -2, 6])])
    same(cells(ask('report', 'counter-stats', 'a'), 'count min mean max last'), [[4, -2, 4, 9, 6]])
    same(cells(ask('compare', 'counter-stats', 'a', 'b', '--metric=max'), 'base new'), [[9, 18]])
    same(check('report=counter-stats column=max max=10', 'b', 1), ['failed', 18])


def test_metadata_tree():
    """In each of five frames, marked.c reads a file for the asset Stone, on a thread that works for the level Cave."""
    Path('stone.bin').write_bytes(bytes(65536))
    trace = run_program(build('marked.c'))
    same(cells(ask('report', 'metadata-tree', trace), 'depth type value read_bytes'),
         [[0, 'Level', 'Name=Cave', 5 * 65536], [1, 'Asset', 'Name=Stone', 5 * 65536]])
    same(cells(ask('report', 'metadata-tree', trace, '--by=field:Name'), 'value read_bytes'), [['Stone', 5 * 65536]])
    for option in '--metadata=stone', '--stack=load_texture':
        same(cells(ask('report', 'files', trace, option, '--match=*stone.bin'), 'read_bytes'), [[5 * 65536]])
        same(len(ask('report', 'files', trace, option)), 1)
    run('report', 'files', trace, '--metadata=Marble', status=3)


def test_headers_by_time():
    need_traces()
    path = TRACES / 'chrome-json/clang19-main.json'
    events = read_json(path)['traceEvents']
    sources = [event for event in events if event['name'] == 'Source']
    times = collections.Counter()
    for begin, end in zip(sources[::2], sources[1::2]):
        times[begin['args']['detail']] += 1000 * (end['ts'] - begin['ts'])
    rows = {row['name']: row['total_ns'] for row in ask('report', 'timers', path, '--by=arg:detail')}
    same({name: rows[name] for name in times}, dict(times))
    same(cells(ask('report', 'arguments', path), 'key slices'),
         [['detail', sum('detail' in event.get('args', {}) for event in events)]])


def test_two_ranges():
    write_game('t', [{'Tick': MS, 'Smoke': MS * (1 + 2 * (i >= 50))} for i in range(100)])
    rows = ask('compare', 'timers', 't', 't', '--base-to=100ms', '--from=100ms', '--to=180ms', '--per=frame',
               '--metric=self_ns')
    same(cells(rows, 'name base new'), [['Smoke', MS, 3 * MS], ['Tick', MS, MS]])


def test_simpler_call_paths():
    write_script('t', scope(0, 0, 100, 'Main', *scope(0, 10, 80, 'Walk', *scope(
        0, 20, 60, 'Walk', *scope(0, 30, 40, 'Glue', *scope(0, 40, 20, 'Leaf'))))))
    same(cells(ask('report', 'stacks', 't', '--fold-recursion', '--hide=glue'), 'stack weight'),
         [['Main;Walk', 60], ['Main', 20], ['Main;Walk;Leaf', 20]])
    same(cells(ask('report', 'stacks', 't', '--hide=*'), 'stack weight'), [['[hidden]', 100]])


def test_names_that_only_mention_waiting():
    waits = ['Lock contention', 'pthread_join', 'IdleUntilWork']
    names = [*waits, 'SubmitNoWait', 'signalIdle', 'RunIdleTasks']
    write_chrome('t', [{'ph': 'X', 'name': name, 'ts': 10 * number, 'dur': 5} for number, name in enumerate(names)])
    same([row['name'] for row in ask('report', 'waits', 't')], waits)
    same(cells(ask('report', 'timers', 't', '--timer=signalIdle'), 'name count'), [['signalIdle', 1]])


main(globals())
