"""Chrome's JSON as the programs that write it really do."""

import collections
import json
import random
from pathlib import Path

from harness import INPUTS, TRACES, ask, cells, list_diagnostics, main, need_traces, same


def event(name, start, duration):
    return {'ph': 'X', 'name': name, 'pid': 1, 'tid': 1, 'ts': start, 'dur': duration}


def get_self_time(trace, name):
    return ask('report', 'timers', trace, '--match', name)[0]['self_ns']


def test_async_slices_of_clang_nest():
    same(get_self_time(INPUTS / 'clang-async.json', 'Source'), 80 * 10**6)
    need_traces()
    same(round(get_self_time(TRACES / 'chrome-json/clang19-main.json', 'Source') / 1e9, 2), 0.29)


def test_reports_agree_on_overlapping_slices():
    generator = random.Random(3)
    Path('t').write_text(json.dumps([event(generator.choice('abcde'), generator.randrange(1000),
                                           generator.randrange(1, 90))
                                     for _ in range(100)]))
    in_tree = collections.Counter()
    for row in ask('report', 'stacks', 't'):
        in_tree[row['stack'].split(';')[-1]] += row['weight']
    same({row['name']: row['self_ns'] for row in ask('report', 'timers', 't')}, dict(in_tree))
    Path('t').write_text(json.dumps([event('a', 0, 10), event('b', 5, 10)]))
    same(sorted(cells(ask('report', 'timers', 't'), 'name self_ns')), [['a', 10000], ['b', 10000]])


def test_overlapping_slices_leave_out_what_they_enclose():
    Path('t').write_text(json.dumps([event('frame', 0, 50), event('early', 5, 10), event('in', 30, 10),
                                     event('next', 60, 10),
                                     event('last', 80, 40), event('in', 85, 5), event('request', 10, 90)]))
    same(get_self_time('t', 'request'), (90 - 10 - 10 - 5) * 1000)
    same(ask('report', 'timers', 't', '--match=request', '--from=35us', '--to=87us')[0]['self_ns'],
         (52 - 5 - 10 - 2) * 1000)


def test_files_from_months_apart():
    for name, days in ('a', 0), ('b', 120):
        Path(f'{name}.json').write_text(json.dumps({'traceEvents': [event(name, 0, 1)],
                                                    'beginningOfTime': 17 * 10**14 + days * 864 * 10**8}))
    same((ask('info', '.')['slices'], list_diagnostics('.')), (2, ['distant-epochs']))


def test_backslashes_of_windows():
    same([row['name'] for row in ask('report', 'slices', INPUTS / 'windows-backslash.json')],
         [r'app\model\layers.py(10): forward', r'app\net\fit.py(4): relu', 'aten::relu'])


def test_numbers_of_python():
    same(cells(ask('report', 'timers', INPUTS / 'nan.json', '--strict'), 'name count'), [['step', 3]])


def test_one_stray_time():
    same(ask('info', INPUTS / 'stray-time.json')['slices'], 5)
    assert list_diagnostics(INPUTS / 'stray-time.json')


def test_long_string_before_the_events():
    Path('t').write_text(json.dumps({'notes': 'a' * (17 << 20), 'traceEvents': [event('a', 0, 1)]}))
    same(ask('info', 't')['slices'], 1)


def test_one_event_a_line():
    Path('t').write_text(''.join(json.dumps(event('a', 2 * i, 1)) + '\n' for i in range(3)))
    same(ask('info', 't', '--strict')['slices'], 3)
    Path('t').write_text('\n'.join(json.dumps(event(name, 0, 1))[:-5 if name == 'b' else None] for name in 'abcd'))
    same(sorted(row['name'] for row in ask('report', 'slices', 't')), ['a', 'c', 'd'])


def test_ranks_merged_into_one_file():
    same(cells(ask('report', 'gpu-ops', INPUTS / 'merged-ranks.json'), 'name process launch_latency_ns')[0],
         ['gemm_r0', 100, 10000])


main(globals())
