"""Perfetto traces, against the shared files' expected values and against traces with known contents."""

import collections
import subprocess
from pathlib import Path

from harness import TRACES, ask, cells, list_diagnostics, main, need_traces, read_json, run, same
from samples import packets


def list_shared():
    need_traces()
    for path in sorted((TRACES / 'perfetto').glob('*.expected.json')):
        expected = read_json(path)
        yield path.with_name(expected['file']), expected


def test_slices():
    for trace, expected in list_shared():
        parts = [expected.get('slices'), expected.get('legacy_async'),
                 *(expected.get('atrace', {}).get(key) for key in ('slices', 'async'))]
        if not (parts := [part for part in parts if part and part['count']]):
            continue
        rows, origin = ask('report', 'slices', trace), int(ask('info', trace)['origin_ns'])
        closed = [row for row in rows if row['duration_ns'] is not None]
        same([trace.name, len(closed), len(rows) - len(closed), sum(row['duration_ns'] for row in closed)],
             [trace.name, *(sum(part[key] for part in parts) for key in ('count', 'unclosed', 'total_ns'))])
        same(origin + min(row['start_ns'] for row in closed), min(part['first_start_ns'] for part in parts))
        times = collections.Counter()
        for row in closed:
            times[row['name']] += row['duration_ns']
        same([times[each['name']] for each in parts[0]['top'][:3]], [each['total_ns'] for each in parts[0]['top'][:3]])


def test_counters_and_instants():
    for trace, expected in list_shared():
        parts = [expected.get('counters'), expected.get('extra_counters'), expected.get('atrace', {}).get('counters')]
        for part in filter(lambda part: part and part['series'], parts):
            found = cells(ask('report', 'counter-stats', trace), 'name count min max last')
            for each in part['top']:
                assert any(name.startswith(each['name'])
                           and rest == [each[key] for key in ('samples', 'min', 'max', 'last')]
                           for name, *rest in found), (trace.name, each)
        if expected.get('instants', {}).get('count'):
            same(len(ask('report', 'marks', trace)), expected['instants']['count'])


def test_scheduling():
    for trace, expected in list_shared():
        if 'sched' not in expected:
            continue
        rows = ask('report', 'thread-times', trace)
        same(sum(row['running_ns'] for row in rows), expected['sched']['running_ns'])
        threads = {row['id']: row for row in ask('report', 'threads', trace)}
        for each in expected['sched']['top']:
            assert each['running_ns'] in (row['running_ns'] for row in rows if each['name'] in row['name']), each
            same(threads[each['tid']]['process'], each['pid'] and str(each['pid']))


def test_rocm_agrees_with_its_database():
    need_traces()
    ops = [ask('report', 'gpu-ops', TRACES / name)
           for name in ('perfetto/generated-rocprofv3-kernels.pftrace', 'rocm/rocpd-ck-gemm.db')]
    same(*(cells(rows, 'kind launched_by') for rows in ops))
    # rocprofv3 cuts kernels that overlap.
    same(sum(row['duration_ns'] for row in ops[1]) - sum(row['duration_ns'] for row in ops[0]), 569)
    copies = ask('report', 'gpu-ops', TRACES / 'perfetto/generated-rocprofv3-copies.pftrace')
    same(cells(copies, 'kind device bytes launched_by')[0], ['copy', 2, 4096, 'hipMemcpyWithStream'])


def write(*contents):
    Path('trace').write_bytes(packets(*contents))
    return 'trace'


def edge(time, kind, track, name=b'', *more):
    return [(8, time), (11, [(9, kind), (11, track), (23, name), *more])]


def test_tracks_that_are_described_late_and_events_out_of_order():
    trace = write(edge(30, 2, 5), edge(10, 1, 5, b'outer'), [(60, [(1, 5), (5, 1), (2, b'Jobs')])],
                  edge(15, 1, 5, b'inner'),
                  [(60, [(1, 1), (3, [(1, 77), (6, b'game')])])], edge(20, 2, 5), edge(40, 1, 5, b'open'))
    same(cells(ask('report', 'slices', trace), 'track depth name start_ns duration_ns'),
         [['Jobs', 0, 'outer', 0, 20], ['Jobs', 1, 'inner', 5, 5], ['Jobs', 0, 'open', 30, None]])
    same(cells(ask('report', 'processes', trace), 'id name'), [[77, 'game']])


def test_packet_loss_and_reused_ids():
    def start(name):
        return [(13, 1), (12, [(2, [(1, 1), (2, name)])])]

    def instant(time):
        return [(13, 2), (8, time), (11, [(9, 3), (10, 1)])]

    trace = write(start(b'first'), instant(1), [(42, 1), *instant(2)], instant(3), start(b'second'), instant(4))
    same(cells(ask('report', 'marks', trace), 'time_ns text'), [[0, 'first'], [3, 'second']])
    same(list_diagnostics(trace), ['lost-packets'])


def test_zstd_packets_and_annotations():
    annotations = [(4, [(10, b'asset'), (11, [(10, b'path'), (17, 1)])]),
                   (4, [(10, b'list'), (12, [(4, -1)]), (12, [(6, b'a"b')])])]
    inner = packets([(13, 1), (12, [(29, [(1, 1), (2, b'/Game/A')])])], edge(1, 1, 0, b'Load', *annotations),
                    edge(9, 2, 0))
    trace = write([(133, subprocess.run(['zstd'], input=inner, capture_output=True, check=True).stdout)])
    for key, value in (('asset.path', '/Game/A'), ('list', '[-1,"a\\"b"]')):
        same(cells(ask('report', 'timers', trace, f'--by=arg:{key}'), 'name total_ns'), [[value, 8]])


def test_atrace_on_another_clock():
    def marker(time, text):
        return 2, [(1, time), (2, 5), (3, [(2, text)])]

    trace = write([(6, [(1, [(1, 6), (2, 1000)]), (1, [(1, 5), (2, 100)])])],
                  [(1, [(5, 4), marker(110, b'G|5|Disk|read a|b|7\n'), marker(150, b'H|5|Disk|7\0'),
                        marker(160, b'hello')])])
    same(cells(ask('report', 'slices', trace), 'track name duration_ns'), [['Disk', 'read a|b', 40]])
    same((ask('info', trace)['origin_ns'], list_diagnostics(trace)), ('1010', ['unread-ftrace-events']))


def test_unread_packets_are_counted():
    same(cells(ask('report', 'events', write(edge(1, 3, 0, b'a'), [(39, b'')], [(39, b'')]), '--match=android*'),
               'name count'),
         [['android_log', 2]])
    assert b'no track events' in run('info', write([(39, b'')]), status=3).stderr


main(globals())
