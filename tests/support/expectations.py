"""Holds reports to the .expected.json files beside the shared traces."""

import collections

from harness import TRACES, ask, read_json, same

ROCM = TRACES / 'rocm'


def expected(trace):
    return read_json(trace.with_name(trace.name.split('.')[0] + '.expected.json'))


def report(name, trace, *options):
    return ask('report', name, trace, *options)


def check(rows, truth):
    """Compares finished rows with a count, a total and the names that take longest."""
    calls, times = collections.Counter(), collections.Counter()
    for row in rows:
        if row['duration_ns'] is not None:
            calls[row['name']] += 1
            times[row['name']] += row['duration_ns']
    same((sum(calls.values()), sum(times.values()), len(calls)),
         (truth['count'], truth['total_ns'], truth['distinct_names']))
    for top in truth['top']:
        wanted = top.get('symbol') or top['name']
        assert any(name.startswith(wanted[:90]) and (calls[name], times[name]) == (top['calls'], top['total_ns'])
                   for name in calls), top


def calls_of(trace):
    return [row for row in report('slices', trace) if row['track_id'] is not None]
