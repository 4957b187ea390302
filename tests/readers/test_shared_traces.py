"""Holds every shared .utrace to its .expected.json, from other readers, and its .truth.json, from its writer."""

import collections
import hashlib
import json
import re

from harness import SYMBOLS, TRACES, ask, main, need_traces, read_json, run, same

NS_PER_CYCLE = 100


def list_traces(pattern, suffix):
    need_traces()
    found = [(path.with_name(path.name.removesuffix(suffix) + '.utrace'), read_json(path))
             for path in sorted((TRACES / 'utrace').glob(pattern + suffix))]
    assert found
    return found


def list_games():
    for trace, truth in list_traces('*-game', '.truth.json'):
        yield trace, truth, lambda cycle, start=truth['start_cycle']: (cycle - start) * NS_PER_CYCLE


def dump(trace):
    return [json.loads(line) for line in run('dump', trace).stdout.splitlines()]


def report(name, trace, *options, columns):
    return [tuple(row[column] for column in columns.split()) for row in ask('report', name, trace, *options)]


def test_counts_and_session():
    for trace, expected in list_traces('*', '.expected.json'):
        info = ask('info', trace)
        same(dict(report('events', trace, columns='name count')), expected['event_counts'])
        same(info['events'], expected['events'])
        if expected.get('duration_seconds') is not None:
            assert abs(info['duration_ns'] / 1e9 - expected['duration_seconds']) < 1e-6, (trace, info)
        for key in ('Platform', 'AppName', 'CommandLine', 'Branch', 'ConfigurationType'):
            if key in (expected.get('session') or {}):
                same(info['properties'][key], expected['session'][key])
        if expected.get('enabled_channels'):
            same(sorted(info['properties']['Channels'].split(', ')), sorted(expected['enabled_channels']))


def test_threads():
    for trace, expected in list_traces('*', '.expected.json'):
        threads = {str(row['id']): row for row in ask('report', 'threads', trace)} if expected['threads'] else {}
        for key, thread in expected['threads'].items():
            same((threads[key]['name'], threads[key]['group'] or ''), (thread['name'], thread['group']))


def test_order_across_threads():
    for trace, expected in list_traces('*', '.expected.json'):
        found = re.findall(rb'\n{"event":"([^"]*)","thread":(\d+),"serial"', b'\n' + run('dump', trace).stdout)
        synced = [b'%s %s\n' % (thread, name) for name, thread in found]
        same((trace.name, len(synced)), (trace.name, expected['synced_events']))
        if synced:
            same(hashlib.sha256(b''.join(synced)).hexdigest(), expected['synced_order_sha256'])


def test_batched_scope_counts():
    for trace, expected in list_traces('*', '.expected.json'):
        timed = sum(count for name, count in expected['event_counts'].items() if name.startswith('Cpu.'))
        # After a late connection to UE 5.0, the times of some scoped events cannot be known.
        timed -= sum(row['count'] for row in ask('info', trace)['diagnostics'] if row['kind'] == 'untimed-scope')
        if begins := (expected.get('cpu_batch_records') or {}).get('begins'):
            counts = report('timers', trace, columns='category count unfinished')
            same(sum(done + open_ for category, done, open_ in counts if category == 'cpu'), begins + timed)


def test_field_values():
    for trace, truth in list_traces('*-wire', '.truth.json'):
        wanted = {event['event'] for event in truth['events']}
        events = [event for event in dump(trace) if event['event'] in wanted and event['thread'] == 2]
        same([event['event'] for event in events], [event['event'] for event in truth['events']])
        for event, known in zip(events, truth['events']):
            # UE 5.0 declares signed fields as unsigned.
            names = [name for name in known['fields'] if not ('5.0' in trace.name and name[1:].isdigit())]
            same([event['fields'][name] for name in names], [known['fields'][name] for name in names])


def test_late_connections_keep_order():
    for trace, truth in list_traces('*-late', '.truth.json') + list_traces('*-snapshot', '.truth.json'):
        indexes = [event['fields']['Index'] for event in dump(trace) if event['event'] == 'Test.Seq']
        same(indexes, sorted(set(indexes)))
        assert indexes[-1] + 1 in [moment['seq_events_before'] for moment in truth['late']]
        assert ask('info', trace, '--strict')['diagnostics']


def test_scopes_and_timers():
    for trace, truth, ns in list_games():
        names = {timer['id']: timer['name'] for timer in truth['timers']}
        scopes = [(thread, names[timer], ns(begin), ns(end) - ns(begin))
                  for thread, timer, _, begin, end in truth['cpu_scopes']]
        slices = report('slices', trace, columns='track_id name start_ns duration_ns')
        same(sorted(row for row in slices if row[1] in names.values()), sorted(scopes))
        for region in truth.get('regions', []):
            span = (region['name'], ns(region['begin']), ns(region['end']) - ns(region['begin']))
            assert span in [row[1:] for row in slices]
        for name, count, total, median in report('timers', trace, '--exact', columns='name count total_ns median_ns'):
            if durations := sorted(scope[3] for scope in scopes if scope[1] == name):
                same((count, total, median), (len(durations), sum(durations), durations[(len(durations) - 1) // 2]))


def test_frames_marks_logs_and_counters():
    for trace, truth, ns in list_games():
        counters = {counter['id']: counter['name'] for counter in truth['counters']}
        same(sorted(report('frames', trace, columns='kind start_ns duration_ns')),
             sorted((('game', 'rendering')[kind], ns(a), ns(b) - ns(a)) for kind, a, b in truth['frames']))
        same(report('marks', trace, columns='time_ns text'), [(ns(m['cycle']), m['text']) for m in truth['bookmarks']])
        same(report('logs', trace, columns='time_ns category text'),
             sorted((ns(log['cycle']), log['category'], log['text']) for log in truth['logs']))
        same(sorted(report('counters', trace, columns='name time_ns value')),
             sorted((counters[key], ns(cycle), value) for key, cycle, value in truth['counter_values']))


def test_file_activity():
    for trace, truth, ns in list_games():
        rows = report('file-ops', trace, columns='start_ns op path duration_ns offset size actual_size')
        same(sorted(rows), sorted((ns(op['begin']), op['op'], op['path'], ns(op['end']) - ns(op['begin']),
                                   op.get('offset'), op.get('size'), op.get('done')) for op in truth['file_ops']))
        for path, failed, read in report('files', trace, columns='path failed_opens read_bytes'):
            ops = [op for op in truth['file_ops'] if op['path'] == path]
            same((failed, read), (sum(op['op'] == 'open' and op['failed'] for op in ops),
                                  sum(op['done'] for op in ops if op['op'] == 'read')))


def test_allocations():
    for trace, truth, _ in list_games():
        tags = {tag['tag']: tag for tag in truth['tags']}

        def path(tag):
            return (path(tags[tag]['parent']) + '/' if tags[tag]['parent'] >= 0 else '') + tags[tag]['name']

        every, live = [row for row in truth['memory'] if row[0].endswith('alloc')], {}
        for row in truth['memory']:
            if row[0].endswith('alloc'):
                live[row[2], row[3]] = row
            elif row[0].endswith('free'):
                live.pop((row[2], row[3]), None)

        for rule, blocks in (('all', every), ('live', live.values())):
            for by, get_name in (('tag', lambda row: path(row[7])), ('asset', lambda row: row[8] or None)):
                sizes = collections.Counter()
                for block in blocks:
                    sizes[get_name(block)] += block[4]
                same(dict(report('allocations', trace, '--by', by, '--rule', rule, columns='name bytes')), dict(sizes))


def test_modules_and_addresses():
    for trace, truth, _ in list_games():
        same(sorted(report('modules', trace, columns='base size')),
             sorted((hex(row['base']), row['size']) for row in truth['modules'] if row['op'] == 'load'))
        rows = report('addresses', trace, '--symbol-path', SYMBOLS, columns='module offset function line')
        for module, known in read_json(SYMBOLS / 'symbols.expected.json').items():
            for address in known['addresses']:
                frames = [row[2:] for row in rows if row[:2] == (module, hex(address['return_offset']))]
                same([line for _, line in frames], [frame['line'] for frame in address['frames']])
                # Demanglers differ in how they spell lambdas and spaces.
                same([name.split('(')[0] for name, _ in frames],
                     [frame['function'].split('(')[0] for frame in address['frames']])


main(globals())
