"""Timers, call trees and hitches, against what the generator wrote and what the slices add up to."""

import collections
import json
import os
import subprocess
from pathlib import Path

import samples
from harness import CLI, DEMO, ask, cells, main, run, same


def list_paths(trace):
    """Yields the names around each slice, its own last, and its duration."""
    stacks = collections.defaultdict(list)
    for row in sorted(ask('report', 'slices', trace, '--category=cpu'), key=lambda row: row['start_ns']):
        stack = stacks[row['track_id']]
        stack[row['depth']:] = [row['name']]
        yield tuple(stack), row['duration_ns']


def test_timers_are_what_was_generated():
    truth = samples.generate_scopes('generated', 200000)
    for options in ([], ['--memory-budget=1M']):
        same({row['name']: (row['count'], row['total_ns'], row['self_ns'])
              for row in ask('report', 'timers', 'generated', *options)}, truth)
    roots = [row for row in ask('report', 'call-tree', 'generated', '--bottom-up') if row['depth'] == 0]
    same({row['name']: row['self'] for row in roots}, {name: figures[2] for name, figures in truth.items()})


def test_stacks_and_callers_add_up_the_slices():
    weights, calls = collections.Counter(), collections.Counter()
    for path, duration in list_paths(DEMO):
        weights[path] += duration
        weights[path[:-1]] -= duration
        calls[path[-1], path[-2] if len(path) > 1 else '[top]'] += duration
    del weights[()]

    for options, step in (([], 1), (['--bottom-up'], -1)):
        lines = run('report', 'stacks', DEMO, '--thread=*', *options).stdout.decode().splitlines()
        same(sorted(lines), sorted(f'{";".join(path[::step])} {weight}' for path, weight in weights.items()))

    same({(row['timer'], row['name']): row['total_ns'] for row in ask('report', 'callers', DEMO, '--thread=*')}, calls)
    same({row['name']: row['total_ns'] for row in ask('report', 'callees', DEMO, '--timer=Tick')},
         {inner: total for (inner, outer), total in calls.items() if outer == 'Tick'})
    assert b'Tock' in run('report', 'callers', DEMO, '--timer=Tock', status=3).stderr


def test_histograms_hold_every_duration():
    for histogram, listing in ((['histogram', '--timer=Actor'], ['slices', '--match=Actor']),
                               (['frame-histogram'], ['frames', '--match=game'])):
        bins, rows = ask('report', *histogram, DEMO), ask('report', *listing, DEMO)
        same([item['count'] for item in bins],
             [sum(item['from_ns'] <= row['duration_ns'] < item['to_ns'] for row in rows) for item in bins])
        same(sum(item['count'] for item in bins), len(rows))


def test_timers_by_keys():
    def event(thread, name, start, duration, **arguments):
        return {'ph': 'X', 'pid': thread, 'tid': thread, 'name': name, 'ts': start / 1000, 'dur': duration / 1000,
                'args': arguments}

    Path('t').write_text(json.dumps([
        *({'ph': 'M', 'pid': i, 'tid': i, 'name': f'{kind}_name', 'args': {'name': f'{kind}{i}'}}
          for i in (1, 2) for kind in ('process', 'thread')),
        event(1, 'Compile', 0, 1000), event(1, 'Parse', 100, 600, file='a.h'), event(1, 'Parse', 200, 250, file='b.h'),
        event(2, 'Parse', 0, 125, file='b.h')]))
    for keys, rows in (('arg:file', [[None, 0, 1, 1000, 400], ['a.h', 0, 1, 600, 350], ['b.h', 0, 2, 375, 375]]),
                       ('process', [['process1 1', 0, 3, 1000, 1000], ['process2 2', 0, 1, 125, 125]]),
                       ('name,thread', [['Compile', 0, 1, 1000, 400], ['thread1', 1, 1, 1000, 400],
                                        ['Parse', 0, 3, 725, 725], ['thread1', 1, 2, 600, 600],
                                        ['thread2', 1, 1, 125, 125]])):
        same(cells(ask('report', 'timers', 't', '--by', keys), 'name depth count inclusive_ns self_ns'), rows)
    assert 'No slice has a value for “arg:flie”' in run('report', 'timers', 't', '--by=arg:flie').stderr.decode()
    run('report', 'timers', 't', '--by=colour', status=2)


def test_timers_by_name_agree_with_the_index():
    columns = 'name count unfinished total_ns inclusive_ns self_ns min_ns median_ns max_ns'
    for options in [], ['--from=200ms', '--to=700ms'], ['--phase=play']:
        same(*(sorted(cells(ask('report', 'timers', DEMO, '--exact', *options, *by), columns), key=str)
               for by in ([], ['--by=name'])))


def test_log_levels():
    same([row['text'] for row in ask('report', 'logs', DEMO, '--level=warning')], ['An asset is missing'])
    same({row['name']: row['count'] for row in ask('report', 'log-categories', DEMO)},
         {'LogStreaming': 1, 'LogWorld': 2})
    assert '“Warning”' in run('report', 'logs', DEMO, '--level=Warnign', status=2).stderr.decode()


def test_full_cache_is_a_clear_error():
    """A limit on the size of files stands in for a full disk."""
    samples.generate_scopes('generated', 200000)
    result = subprocess.run(['bash', '-c', 'trap "" XFSZ; ulimit -f 1; exec "$@"', '-', CLI, 'info', 'generated',
                             '--memory-budget=1K'], capture_output=True, text=True)
    assert result.returncode == 3 and os.environ['XDG_CACHE_HOME'] in result.stderr, result
    same(list(Path('cache/tracelathe').iterdir()), [])


def test_a_full_tree_loses_only_light_paths():
    """The trace has over a million paths."""
    truth = samples.generate_scopes('generated', 6000000)
    lines = run('report', 'call-tree', 'generated', '--format=csv').stdout.decode().splitlines()
    rows = [line.split(',') for line in lines[1:]]
    same(sum(int(row[3]) for row in rows), sum(figures[2] for figures in truth.values()))
    same(sum(int(row[5]) for row in rows), 6000000)
    cut = [row for row in rows if row[1] == '[other]']
    assert cut and min(int(row[0]) for row in cut) > 4
    assert sum(int(row[3]) for row in cut) < 0.05 * sum(figures[2] for figures in truth.values())


main(globals())
