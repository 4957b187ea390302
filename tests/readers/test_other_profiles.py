"""pprof, gperftools, folded stacks, perf script, V8 and heaptrack, against the shared files' expected values."""

import collections
import shutil
from pathlib import Path

import samples
from harness import DEMO, TRACES, ask, cells, list_diagnostics, main, need_traces, read_json, run, same
from recording import perf, record

PROFILES = TRACES / 'profiles'


def list_shared(*formats):
    need_traces()
    for path in sorted(PROFILES.glob('*.expected.json')):
        expected = read_json(path)
        if expected['format'] in formats:
            yield next(TRACES.glob(f'*/{Path(expected["file"]).name}')), expected


def list_stacks(trace, *options):
    """Goes by the call tree, since a name may have a semicolon."""
    path = []
    for row in ask('report', 'call-tree', trace, *options):
        path[row['depth']:] = [row['name']]
        yield list(path), row['self']


def check(metric, stacks, scale=1, is_nameless=lambda name: False):
    own, total = collections.Counter(), collections.Counter()
    for path, weight in stacks:
        own[path[-1]] += weight
        total.update(dict.fromkeys(path, weight))
    same(sum(own.values()), metric['total'] * scale)
    rows = [row for row in metric['top_self'] + metric['top_total'] if not is_nameless(row['name'])]
    same([[row['name'], own[row['name']], total[row['name']]] for row in rows],
         [[row['name'], row['self'] * scale, row['total'] * scale] for row in rows])


def test_pprof_and_folded():
    for trace, expected in list_shared('pprof', 'folded'):
        same(ask('info', trace)['events'], expected['records'])
        for metric in expected['metrics']:
            check(metric, list_stacks(trace, f'--event={metric["name"]}'), is_nameless=lambda name: '[lib' in name)


def test_names_come_from_a_binary_of_the_recorded_build():
    (trace, expected), = list_shared('gperftools')
    Path('bin').mkdir()
    shutil.copy(PROFILES / 'gperftools-cpu.elf', 'bin/workprof')
    fib = next(row for row in expected['metrics'][1]['top_self'] if row['name'] == '_Z3fibi')
    for each in (trace, PROFILES / 'gperftools-unsymbolized.pb.gz'):
        same(cells(ask('report', 'modules', each, '--match=*workprof'), 'status'), [['not-found']])
        same({row['name']: row['samples'] for row in ask('report', 'profile', each, '--by=module') if row['samples']},
             {row['name'].strip('[]'): row['self'] for row in expected['metrics'][0]['top_self']})
        same(cells(ask('report', 'profile', each, '--symbol-path=bin', '--match=fib*', '--event=cpu'),
                   'samples weight'),
             [[fib['self'], fib['self'] * expected['period_us'] * 1000]])


def test_gperftools_of_32_bits():
    Path('trace').write_bytes(samples.gperftools(b'app', 'I'))
    same(cells(ask('report', 'stacks', 'trace'), 'stack weight'), [['[app];[app]', 10]])


def test_perf_script():
    for trace, expected in list_shared('perf-script'):
        info = ask('info', trace)
        same([info['samples'], int(info['origin_ns']), info['duration_ns'], info['threads']],
             [expected['records'], expected['first_ns'], expected['last_ns'] - expected['first_ns'],
              expected['thread_count']])
        for metric in expected['metrics']:
            options = [f'--event={metric["name"]}', '--include-idle', *['--by-count'] * (metric['unit'] == 'samples')]
            check(metric, list_stacks(trace, *options), is_nameless=lambda name: name == '[unknown]')


def test_perf_script_with_tracepoints_and_inlined_frames():
    Path('trace').write_text('Web Content 7 [001] 2.000000100: sched:sched_switch: prev_comm=a ==> next_comm=b\n'
                             '\t  10 lock(int) const+0x4 (inlined)\n\t  10 wait+0x4 (/lib/a.so (deleted))\n  a.c:3\n'
                             '\t  20 [unknown] (/bin/b)\n\nwhat is this\n')
    same(cells(ask('report', 'stacks', 'trace', '--event=sched:sched_switch', '--by-thread'), 'stack weight'),
         [['Web Content;[b];wait;lock(int) const', 1]])
    same(list_diagnostics('trace'), ['bad-line'])


def test_v8():
    for trace, expected in list_shared('cpuprofile', 'chrome-profile'):
        for profile in expected.get('profiles', [expected]):
            options = ['--source=samples', *([f'--thread={profile["tid"]}'] if 'tid' in profile else [])]
            check(profile['metrics'][0], list_stacks(trace, *options, '--by-count'))
            check(profile['metrics'][1], list_stacks(trace, *options), scale=1000)
            same(int(ask('info', trace)['origin_ns']) + ask('report', 'samples', trace, *options[1:])[0]['time_ns'],
                 profile['first_sample_us'] * 1000)
        if 'profiles' in expected:
            same(ask('report', 'stacks', trace), ask('report', 'stacks', trace, '--source=slices'))


def test_v8_names_with_quotes_in_a_chunk():
    name = 'RegExp: "\\d'
    events = [{'name': 'Profile', 'args': {'data': {'startTime': 0}}},
              {'name': 'ProfileChunk', 'args': {'data': {'timeDeltas': [1, 2], 'cpuProfile': {
                  'nodes': [{'id': 2, 'parent': 2, 'callFrame': {'functionName': name}}], 'samples': [2, 2]}}}}]
    Path('trace').write_bytes(samples.as_json([{'ph': 'P', 'id': 1, 'ts': 0, **each} for each in events]))
    same(cells(ask('report', 'profile', 'trace'), 'name samples weight'), [[name, 2, 2000]])


def test_heaptrack():
    rules = {'allocations': ['--rule=all', '--by-count'], 'allocated': ['--rule=all'], 'leaked': [],
             'temporary': ['--rule=temporary', '--by-count'], 'peak': ['--rule=peak']}
    for trace, expected in list_shared('heaptrack'):
        same(ask('info', trace)['allocations'], expected['allocations'])
        for metric in expected['metrics']:
            stacks = list(list_stacks(trace, *rules[metric['name']], '--all-frames'))
            for path, _ in stacks:
                while len(path) > 1 and path[-1].startswith('operator new'):
                    path.pop()
            check(metric, stacks, is_nameless=lambda name: name == '??')
    assert b'heaptrack_interpret' in run('info', PROFILES / 'heaptrack-raw.zst', status=3).stderr


def test_our_own_stacks_open_again():
    for options in ([], ['--source=allocations', '--rule=all']):
        text = run('report', 'stacks', DEMO, *options).stdout
        same(sorted(run('report', 'stacks', '-', stdin=text).stdout.splitlines()), sorted(text.splitlines()))


def test_a_profile_without_times():
    Path('trace').write_bytes(samples.folded(b'work'))
    same(set(ask('info', 'trace')['reports']) & {'profile', 'call-tree', 'stacks', 'samples', 'activity'},
         {'profile', 'call-tree', 'stacks'})
    assert b'no times' in run('report', 'profile', 'trace', '--from=1s', status=3).stderr
    Path('other').write_bytes(samples.heaptrack(b'grow'))
    same(cells(ask('report', 'allocations', 'trace', '--with=other', '--by=function'), 'name bytes'), [['grow', 256]])


def test_no_reader_claims_the_files_of_another():
    formats = {'chrome': 'chrome-json'}
    for trace in samples.write_all():
        assert ask('info', trace)['format'].startswith(formats.get(trace.name, trace.name)[:4]), trace
    for text in ('\n\nSome notes\non 2 lines\n', 'PID 1\nis running\n', 'x8y8z8@1@2', '\n' * 5000):
        Path('text').write_text(text)
        assert b'it is not an Unreal trace' in run('info', 'text', status=3).stderr, text
    Path('text').write_text('work(int);read(3) 5\n')
    same(ask('info', 'text')['format'], 'folded')
    Path('xplane.pb').write_bytes(samples.proto((1, [(1, 1), (2, b'/host:CPU'), (3, [(1, 2)])])))
    run('info', 'xplane.pb', status=3)
    Path('json').write_bytes(b'\n' + samples.chrome(b'a'))
    same(ask('info', 'json')['format'], 'chrome-json')
    for trace, expected in list_shared('pprof', 'folded', 'gperftools', 'perf-script', 'cpuprofile', 'heaptrack'):
        same(ask('info', trace)['format'], expected['format'])


def test_two_profilers_of_one_thread_are_not_added_up():
    chunk = {'timeDeltas': [1, 2], 'cpuProfile': {'nodes': [{'id': 2, 'callFrame': {'functionName': 'f'}}],
                                                  'samples': [2, 2]}}
    events = [{'name': 'Profile', 'args': {'data': {'startTime': 0}}},
              {'name': 'ProfileChunk', 'args': {'data': chunk}}]
    Path('trace').write_bytes(samples.as_json([{'ph': 'P', 'id': number, 'ts': 0, **each}
                                               for number in (1, 2) for each in events]))
    for options in [], ['--event=time-2']:
        same(cells(ask('report', 'profile', 'trace', *options), 'name samples weight'), [['f', 2, 2000]])


def test_perf_script_with_more_fields():
    record('-g', '-d')
    Path('plain').write_bytes(perf('script').stdout)
    for fields in '+addr', '+misc', '+srcline':
        Path('trace').write_bytes(perf('script', '-F', fields).stdout)
        same(*(cells(ask('report', 'profile', each, '--limit=1'), 'name samples')
               for each in ('trace', 'plain')))
        same(list_diagnostics('trace'), list_diagnostics('plain'))


def test_events_with_equal_settings_stay_apart():
    Path('trace').write_text(''.join(f'a 7 2.{time}: 5 {event}/period=5/: 10 {name} (/bin/a)\n' for time, event, name in
                                     [(1, 'cpu-clock', 'f'), (2, 'cpu-clock', 'f'), (3, 'page-faults', 'g')]))
    same(cells(ask('report', 'profile', 'trace', '--event=page-faults'), 'name samples'), [['g', 1]])
    same(cells(ask('report', 'profile', 'trace'), 'name samples'), [['f', 2]])


def test_folded_stacks_that_look_like_comments():
    Path('trace').write_text('main;f 3\n# pool;g 2\n# version 1\n')
    same(cells(ask('report', 'stacks', 'trace'), 'stack weight'), [['main;f', 3], ['# pool;g', 2]])
    same(list_diagnostics('trace'), ['weighted-comment'])


main(globals())
