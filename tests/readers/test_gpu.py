"""ROCm and Chrome JSON, against values computed with SQLite and Python."""

import collections
import csv
import gzip
import hashlib
import io
import json
import os
import random
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

from expectations import ROCM, calls_of, check, expected, report
from harness import TRACES, ask, main, need_traces, read_json, run, same


def count_by(rows, column):
    return dict(collections.Counter('<none>' if row[column] is None else str(row[column]) for row in rows))


def test_chrome_traces():
    need_traces()
    traces = [path for path in (TRACES / 'chrome-json').glob('*.json*') if 'expected' not in path.name]
    for trace in [*traces, ROCM / 'rpd-matmul-export.json']:
        truth = expected(trace)
        same(ask('info', trace)['events'], truth['array_elements'])
        events = {row['name']: row['count'] for row in report('events', trace) if row['name'] != '?'}
        same(events, truth['phases'])
        rows = [row for row in report('slices', trace, '--category=*') if row['track'] != 'Async']
        same(sum(row['duration_ns'] is None for row in rows), truth['B_left_open'] + truth['X_without_dur'])
        same(sum(row['duration_ns'] or 0 for row in rows), truth['X']['total_ns'] + truth['BE']['total_ns'])
        if not truth['X']['count'] or not truth['BE']['count']:
            check(rows, truth['X'] if truth['X']['count'] else truth['BE'])


def test_clang_totals_show_only_when_asked_for():
    need_traces()
    trace = TRACES / 'chrome-json/clang19-main.json'
    events = read_json(trace)['traceEvents']
    assert not [row for row in report('timers', trace) if row['name'].startswith('Total ')]
    same(len(report('timers', trace, '--category=summary')), sum(e['name'].startswith('Total ') for e in events))
    sources = sum(e['ts'] * {'b': -1000, 'e': 1000}[e['ph']] for e in events if e['ph'] in 'be')
    same(sum(row['duration_ns'] for row in report('slices', trace) if row['name'] == 'Source'), sources)


def test_pytorch_launches_and_usage():
    need_traces()
    trace = TRACES / 'chrome-json/pytorch-resnet.json.gz'
    events = [e for e in json.loads(gzip.decompress(trace.read_bytes()), parse_float=str)['traceEvents']
              if e['ph'] == 'X']
    calls = {e['args']['correlation']: e for e in events if e['cat'] == 'cuda_runtime'}
    kinds = {'kernel': 'kernel', 'gpu_memcpy': 'copy', 'gpu_memset': 'fill'}

    def ns(text):
        whole, _, fraction = str(text).partition('.')
        return int(whole + fraction.ljust(3, '0'))

    ops = sorted((e for e in events if e['cat'] in kinds), key=lambda e: ns(e['ts']))
    launches = [calls.get(e['args']['correlation']) for e in ops]
    same([(row['kind'], row['launched_by'], row['launch_latency_ns']) for row in report('gpu-ops', trace)],
         [(kinds[e['cat']], call and call['name'], call and ns(e['ts']) - ns(call['ts']))
          for e, call in zip(ops, launches)])
    busy, end, gaps = 0, ns(ops[0]['ts']), []
    for start, stop in ((ns(e['ts']), ns(e['ts']) + ns(e['dur'])) for e in ops):
        gaps.append(start - end)
        busy += max(stop - max(start, end), 0)
        end = max(end, stop)
    same([(row['process'], row['device'], row['busy_ns'], row['span_ns'], row['without_launch'])
          for row in report('gpu-usage', trace)], [(542, 2, busy, end - ns(ops[0]['ts']), launches.count(None))])
    same([row['cost_ns'] for row in report('findings', trace) if row['kind'] == 'gpu-idle'],
         sorted(gap for gap in gaps if gap >= 50000)[::-1][:5])


def test_rocpd():
    need_traces()
    for trace in ROCM / 'rocpd-bmm.db', ROCM / 'rocpd-ck-gemm.db':
        truth, ops = expected(trace), report('gpu-ops', trace)
        check(calls_of(trace), truth['api'])
        check(ops, truth['kernels'])
        same(count_by(ops, 'launched_by'), truth['kernels_by_launching_api'])
        same(sum(op['launch_latency_ns'] for op in ops), truth['launch_to_start_total_ns'])
        same({op['device'] for op in ops}, {0})
        durations = sorted(op['duration_ns'] for op in ops if op['name'] == truth['kernels']['top'][0]['name']
                           or op['name'].startswith(truth['kernels']['top'][0]['name'][:90]))
        top = report('kernels', trace)[0]
        same((top['median_ns'], top['p95_ns']), (durations[74], durations[142]))


def test_environment_shows_only_when_asked_for():
    need_traces()
    trace = shutil.copy(ROCM / 'rocpd-bmm.db', 'é x?#%.db')
    before = hashlib.sha256(Path(trace).read_bytes()).digest()
    with sqlite3.connect(f'file:{ROCM}/rocpd-bmm.db?immutable=1', uri=True) as database:
        variables = json.loads(database.execute('SELECT environment FROM rocpd_info_process').fetchone()[0])
    same({row['name']: row['value'] for row in report('environment', trace)}, variables)
    for command in ['info'], ['report', 'slices'], ['report', 'threads']:
        assert variables['EXAMPLE_PRIVATE'].encode() not in run(*command, trace, '--format=json').stdout
    same((hashlib.sha256(Path(trace).read_bytes()).digest(), len(list(Path().glob('é*')))), (before, 1))


def test_rpd():
    need_traces()
    trace = ROCM / 'rpd-matmul.rpd'
    truth, ops = expected(trace), report('gpu-ops', trace)
    check(calls_of(trace), truth['api'])
    check(ops, truth['ops'])
    same(count_by(ops, 'kind'), {'copy': 55, 'fill': 1, 'kernel': 29})
    same(count_by(ops, 'launched_by'), truth['ops_by_launching_api'])
    same(count_by(report('gpu-ops', ROCM / 'rpd-matmul-export.json'), 'launched_by'), truth['ops_by_launching_api'])
    same(sum(op['bytes'] for op in ops if op['kind'] == 'copy'), truth['copy_bytes'])
    trace = ROCM / 'rpd-monitor-only.rpd'
    check(calls_of(trace), expected(trace)['api'])
    same(len(report('counters', trace)), expected(trace)['monitor_rows']['sclk'])


def test_first_rocprof():
    need_traces()
    folder = ROCM / 'legacy-hip'
    for trace in folder, folder / 'results.json':
        check(report('slices', trace), expected(folder)['by_args_DurationNs'])
    same(report('gpu-ops', folder / 'results.json'), report('gpu-ops', folder))
    same(ask('info', folder)['properties']['FirstFileRead'], 'results.db')


def test_rocprofv3_json():
    need_traces()
    trace = ROCM / 'v3-pytorch_results.json.gz'
    ops = report('gpu-ops', trace)
    check(ops, expected(trace)['kernels'])
    same(count_by(ops, 'queue'), expected(trace)['by_queue'])


def test_csv():
    need_traces()
    folder = ROCM / 'v3-csv-decode'
    check(calls_of(folder), expected(folder)['decode_hip_api_trace.csv'])
    check(report('gpu-ops', folder), expected(folder)['decode_kernel_trace.csv'])
    same(count_by(report('gpu-ops', folder), 'launched_by'), expected(folder)['kernels_by_launching_api'])
    for trace in (ROCM / 'v3-csv-manual').iterdir():
        marks = report('marks', trace) if 'marker' in trace.name else []
        check(report('slices', trace) + [{'name': mark['text'], 'duration_ns': 0} for mark in marks],
              expected(trace.parent)[trace.name])


def test_csv_from_a_spreadsheet():
    need_traces()
    original = ROCM / 'v3-csv-decode/decode_kernel_trace.csv'
    rows = list(csv.reader(original.read_text().splitlines()))
    order = random.Random(1).sample(range(len(rows[0])), len(rows[0]))
    text = io.StringIO()
    for number, row in enumerate(rows):
        csv.writer(text, delimiter=';').writerows([[''] * len(row)] * (number % 50 == 0) + [[row[i] for i in order]])
    Path('Saved.CSV').write_text(text.getvalue(), encoding='utf-8-sig', newline='')
    same(report('gpu-ops', 'Saved.CSV'), report('gpu-ops', original))

    column = rows[0].index('Start_Timestamp')
    rows[1][column] = '1.27E+14'
    with open('rounded.csv', 'w', newline='') as file:
        csv.writer(file).writerows(rows)
    assert 'rounded its timestamps, as in “1.27E+14”' in run('info', 'rounded.csv', status=3).stderr.decode()


def test_database_whose_writer_died():
    need_traces()
    Path('hot.db').write_bytes((ROCM / 'rocpd-bmm.db').read_bytes())
    same(report('kernels', f'/{Path("hot.db").resolve()}'), report('kernels', ROCM / 'rocpd-bmm.db'))
    for name, script in (('hot.db', 'PRAGMA cache_size = 1; BEGIN; CREATE TABLE t AS SELECT zeroblob (999999)'),
                         ('new.db', 'PRAGMA journal_mode = WAL; CREATE TABLE rocpd_region (id)')):
        subprocess.run([sys.executable, '-c', 'import os, sqlite3, sys; database = sqlite3.connect(sys.argv[1]);'
                        'database.executescript(sys.argv[2]); os._exit(0)', name, script], check=True)
        assert b'beside it' in run('info', name, '--strict', status=3).stderr


def test_copies_that_a_killed_run_left_are_swept():
    need_traces()
    cache = Path('cache/tracelathe')
    cache.mkdir(parents=True)
    for name, age in ('scratch-old', 90000), ('scratch-new', 60), ('other', 90000):
        (cache / name).touch()
        os.utime(cache / name, (time.time() - age,) * 2)
    run('info', '-', stdin=(ROCM / 'rocpd-bmm.db').read_bytes())
    same(sorted(path.name for path in cache.iterdir()), ['other', 'scratch-new'])


def event(phase, start, name='work', **more):
    return {'ph': phase, 'ts': start, 'name': name, 'pid': 1, 'tid': 1, **more}


def test_events_in_any_order():
    events = [event('B', 0, 'outer'), event('B', '1.5'), event('E', 2e0), event('E', 9), event('X', 8, 'odd', dur=4),
              event('b', 1, 'job', cat='c', id='0x1'), event('e', 7, 'job', cat='c', id='0x1', tid=2),
              event('i', 3, 'now', args={'deep': {'list': [1, {'a': 'b'}]}}), event('C', 4, 'n', args={'v': 2.5})]
    for seed in range(5):
        Path('t.json').write_text(json.dumps({'other': [{'ph': 'X'}],
                                              'traceEvents': random.Random(seed).sample(events, 9)}))
        same(sorted((row['name'], row['start_ns'], row['duration_ns']) for row in report('slices', 't.json')),
             [('job', 1000, 6000), ('odd', 8000, 4000), ('outer', 0, 9000), ('work', 1500, 500)])
        same(report('marks', 't.json'), [{'time_ns': 3000, 'text': 'now', 'arguments': 'deep.list=[1,{"a":"b"}]'}])
        same([row['value'] for row in report('counters', 't.json')], [2.5])


def test_any_prefix_invents_nothing():
    events = [event('X', 10 * i, dur=1234) for i in range(4)]
    text = json.dumps(events)
    for size in range(text.index('}') + 1, len(text), 7):
        rows = ask('report', 'slices', '-', stdin=text[:size].encode())
        same([row['duration_ns'] for row in rows], [1234000] * text[:size].count('}'))


def test_an_invalid_event_costs_only_itself():
    """PyTorch has written the first two."""
    faults = ['"name": "Library("a")\n(1)"', '"name": "a", tid": 0', '"name": "a", "args": {"shape": [1, 2}}']
    events = ['{"ph": "X", "pid": 1, "tid": 1, "ts": %d, "dur": 1, %s}'
              % (2 * i, faults[i // 2 % len(faults)] if i % 2 else f'"name": "good{i}"') for i in range(10001)]
    for start, seam, end in ('[', ',', ']'), ('{"traceEvents": [\n', ',\r\n  ', '], "displayTimeUnit": "ms"}'):
        Path('faulty.json').write_text(start + seam.join(events) + end)
        same([row['name'] for row in ask('report', 'slices', 'faulty.json')], [f'good{i}' for i in range(0, 10001, 2)])
        same(re.findall(r'JSON.*count: (\d+)', run('info', 'faulty.json').stderr.decode().replace(',', '')), ['5000'])


def test_ranks_open_as_one_trace():
    Path('ranks').mkdir()
    for rank in 0, 1:
        events = [event('X', 0, f'launch{rank}', cat='cuda_runtime', dur=1, pid=100 + rank, args={'correlation': 7}),
                  event('X', 5 + rank, cat='kernel', dur=2, pid=0, args={'correlation': 7, 'device': 0, 'stream': 3})]
        Path(f'ranks/{rank}.json').write_text(json.dumps({'traceEvents': events, 'host_name': f'node{rank}'}))
    same([(op['process'], op['launched_by']) for op in report('gpu-ops', 'ranks')],
         [(100, 'launch0'), (101, 'launch1')])
    same([row['kind'] for row in ask('info', 'ranks')['diagnostics']], ['several-hosts'])


def test_files_that_are_no_traces():
    Path('package.json').write_text('{"name": "x", "list": [{"a": 1}]}')
    Path('deep.json').write_text('[' * 100000)
    with sqlite3.connect('notes.db') as database:
        database.execute('CREATE TABLE notes (text)')
    with sqlite3.connect('endless.db') as database:
        database.executescript('CREATE TABLE rocpd_region (id); CREATE VIEW regions AS WITH RECURSIVE n (id) AS '
                               '(SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT id FROM n')
    for name, value in (('slow.db', "instr (printf ('%.9000000c', 'a'), printf ('%.4000000c', 'a') || 'b')"),
                        ('long.db', 'sum (length (hex (zeroblob (8000000 + a.id)))) FROM t a, t b, t c')):
        with sqlite3.connect(name) as database:
            database.executescript(f'CREATE TABLE t (id); INSERT INTO t VALUES (1){", (2)" * 99};'
                                   f'CREATE VIEW HIP AS SELECT {value}')
    for name, cause in (('slow.db', 'instr'), ('long.db', 'compute far more'),
                        ('package.json', 'JSON, but has no trace events'), ('deep.json', '256 deep'),
                        ('notes.db', 'not one of a ROCm profiler'), ('endless.db', 'damaged')):
        message = run('info', name, status=3).stderr.decode()
        assert name in message and cause in message and message.count('\n') == 1, message


if __name__ == '__main__':
    main(globals())
