"""Each export is read by another program, and must give our totals."""

import csv
import gzip
import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

from harness import DEMO, ask, cells, main, run, same
from samples import chrome, folded


def read_events(path):
    with (gzip.open if path.endswith('.gz') else open)(path, 'rt', encoding='utf-8') as file:
        return json.load(file)['traceEvents']


def ask_pprof(path, *options):
    """Returns each function's flat and cumulative value."""
    top = subprocess.check_output(['go', 'tool', 'pprof', '-top', '-nodefraction=0', '-symbolize=none', *options, path],
                                  text=True, env={**os.environ, 'HOME': os.getcwd()})
    return {name: [int(flat), int(total)]
            for flat, total, name in re.findall(r'(?m)^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.*)$', top)}


def test_chrome_json_has_the_slices():
    for path, options in ('a.json', []), ('A.JSON.gz', ['--frame=20', '--thread=Game*']):
        assert b'leaves out' in run('export', DEMO, '-o', path, *options).stderr
        events = read_events(path)
        threads = {event['tid']: event['args']['name'] for event in events if event['name'] == 'thread_name'}
        slices = ask('report', 'slices', DEMO, '--category=cpu', *options)
        same(sorted([threads[event['tid']], event['name'], round(event['ts'] * 1000), round(event['dur'] * 1000)]
                    for event in events if event['ph'] == 'X' and event.get('cat') == 'cpu'),
             sorted(cells(slices, 'track name start_ns duration_ns')))
    same(*(cells(ask('report', 'timers', trace, '--category=cpu'), 'name count total_ns self_ns')
           for trace in ('a.json', DEMO)))


def test_chrome_json_keeps_text():
    name = 'a"\\\n\u2028é</script>'
    Path('a').write_text(json.dumps([{'ph': 'X', 'name': name, 'ts': 1, 'dur': 2, 'args': {name: name}}]))
    run('export', 'a', '-o', 'a.json')
    same([[event['name'], event['args']] for event in read_events('a.json') if event['ph'] == 'X'],
         [[name, {name: name}]])


def test_pprof_has_the_call_tree():
    run('export', DEMO, '-o', 'a.pb.gz')
    same(ask_pprof('a.pb.gz', '-unit=ns'), {row['name']: [row['self_ns'], row['inclusive_ns']]
                                            for row in ask('report', 'timers', DEMO, '--category=cpu')})

    Path('folded').write_bytes(folded(b'Work'))
    run('export', 'folded', '-o', 'b.pb.gz')
    leaves = Counter()
    for line in Path('folded').read_text().splitlines():
        stack, weight = line.rsplit(' ', 1)
        leaves[stack.split(';')[-1]] += int(weight)
    same({name: flat for name, (flat, _) in ask_pprof('b.pb.gz').items() if flat}, dict(leaves))

    run('export', DEMO, '-o', 'c.pb.gz', '--source=allocations')
    same(sum(flat for flat, _ in ask_pprof('c.pb.gz', '-unit=B').values()),
         sum(row['size'] for row in ask('report', 'blocks', DEMO)))


def test_sqlite_has_the_reports():
    run('export', DEMO, '-o', 'a.db')
    sql = 'SELECT name, count(*), sum(duration_ns) FROM slices GROUP BY name; SELECT sum(read_bytes) FROM files'
    output = subprocess.check_output(['sqlite3', '-csv', 'a.db', sql], text=True)
    *timers, [read_bytes] = csv.reader(output.splitlines())
    same([[name, int(count), int(total)] for name, count, total in timers],
         sorted(cells(ask('report', 'timers', DEMO), 'name count total_ns')))
    same(int(read_bytes), sum(row['read_bytes'] for row in ask('report', 'files', DEMO)))


def test_a_trace_is_never_overwritten():
    Path('a.json').write_bytes(chrome(b'Work'))
    Path('link.json').symlink_to('a.json')
    for command in 'export', 'pack':
        for destination in 'a.json', './link.json':
            run(command, 'a.json', '-o', destination, status=2)
        run(command, DEMO, '--with=a.json', '-o', 'a.json', status=2)
    same(Path('a.json').read_bytes(), chrome(b'Work'))


def test_failures_leave_no_file():
    Path('old.json').write_text('old')
    run('export', DEMO, '-o', 'a.txt', status=2)
    run('export', DEMO, status=2)
    run('export', DEMO, '-o', 'old.json', '--from=100s', status=3)
    assert b'missing/a.json' in run('export', DEMO, '-o', 'missing/a.json', status=3).stderr
    same([[path.name, path.read_text()] for path in Path().iterdir() if path.is_file()], [['old.json', 'old']])


def test_chrome_json_keeps_the_types_of_arguments():
    arguments = {'flag': True, 'grid': [1, 2, 3], 'ratio': 0.5, 'size': 7, 'word': 'seven'}
    Path('a').write_text(json.dumps([{'ph': 'X', 'name': 'a', 'ts': 1, 'dur': 2, 'args': arguments}]))
    run('export', 'a', '-o', 'a.json')
    same([event['args'] for event in read_events('a.json') if event['ph'] == 'X'], [arguments])


main(globals())
