"""perf.data and Symbian profiles, against perf and against what the generator put in."""

import collections
import gzip
import os
import re
import struct
import subprocess
from pathlib import Path

from harness import TRACES, ask, main, need_traces, read_json, run, same
from recording import SPIN, perf, record, record_command
from samples import perf_stream

SYMBIAN = TRACES / 'symbian'


def tally(rows, key=lambda row: row['name'], column='samples'):
    totals = collections.Counter()
    for row in rows:
        totals[key(row)] += row[column]
    return dict(+totals)


def profile(trace, *options, **settings):
    return ask('report', 'profile', trace, *options, **settings)


def is_comparable(name):
    """perf stretches _init, which has no size, over the linker's stubs after it."""
    return name.isidentifier() and name != '_init'


def ask_perf(trace='perf.data'):
    text = perf('report', '-i', trace, '--stdio', '--no-children', '-g', 'none', '--no-inline', '-F', 'sample,sym',
                '--dsos', 'spin').stdout.decode()
    return {name: int(count) for count, name in re.findall(r'^ +(\d+) +\[\.\] (\w+) *$', text, re.M)
            if is_comparable(name)}


def own_functions(trace='perf.data', **settings):
    return tally(row for row in profile(trace, **settings) if row['module'] == 'spin' and is_comparable(row['name']))


def test_shared_recordings_match_perf():
    need_traces()
    for trace in sorted((TRACES / 'perf').glob('*.data')):
        events = [event for event in read_json(trace.with_suffix('.expected.json'))['events'] if event['samples']]
        assert events
        for position, event in enumerate(events):
            for space, key in ('command', 'by_comm'), ('module', 'by_dso'):
                rows = profile(trace, '--by', space, '--include-idle', '--event', position)
                for column, field in ('samples', 'samples'), ('weight', 'period'):
                    same((trace.name, tally(rows, column=column)),
                         (trace.name, {name: sums[field] for name, sums in event[key].items()}))


def test_symbian_profiles_match_the_generator():
    need_traces()
    for trace in sorted(SYMBIAN.glob('*.dat')):
        truth = read_json(trace.with_suffix('.expected.json'))['generator_truth']
        files = ['gcc.symbol'] if trace.stem == 'gcc' else ['core.symbol', 'rofs.symbol', 'rofs.oby']
        symbols = [f'--symbol-file={SYMBIAN / name}' for name in files]
        samples = ask('report', 'samples', trace, '--include-idle')
        same(sum(int(row['address'], 16) for row in samples) % 2**32, truth['pc_sum_mod_2_32'])
        same(tally(profile(trace, '--by=thread', '--include-idle')), truth['samples_by_thread'])
        same(tally(profile(trace, '--by=module', *symbols), lambda row: row['module'] or '<other>'),
             truth['active_by_module'])
        functions = tally(profile(trace, *symbols), lambda row: '{module}!{name}'.format(**row))
        functions['<other>'] = functions.pop('None![unknown]')
        same(functions, truth['active_by_function'])


def test_buckets_add_up_whatever_the_code_space():
    need_traces()
    trace, symbols = SYMBIAN / 'xip.dat', f'--symbol-file={SYMBIAN}/core.symbol'
    active = read_json(trace.with_suffix('.expected.json'))['generator_truth']['active']
    for options in (['--cutoff=2'], ['--by-thread'], ['--module=euser*'], ['--function=RMutex*', '--bucket-size=8'],
                    ['--addresses=80000000+100000', '--bucket-size=4096'], ['--by=process']):
        same((options, sum(row['samples'] for row in profile(trace, symbols, *options))), (options, active))
    same(sum(row['samples'] for row in ask('report', 'activity', trace)), active)

    addresses = [int(row['address'], 16) for row in ask('report', 'samples', trace)]
    buckets = collections.Counter(hex(address & ~0xfff) for address in addresses)
    same(tally(profile(trace, '--by=address', '--bucket-size=4096')), dict(buckets))


def check_callers():
    rows = {row['name']: row for row in profile('perf.data') if row['module'] == 'spin'}
    same(own_functions(), ask_perf())
    assert rows['descend']['total_samples'] >= rows['heavy']['samples'] > 50
    assert rows['main']['total_samples'] > rows['heavy']['samples']
    same([row['name'] for row in ask('report', 'function-callers', 'perf.data', '--function=heavy')], ['descend'])
    same({row['name'] for row in ask('report', 'function-callers', 'perf.data', '--function=light')}, {'main', 'work'})


def test_frame_pointers():
    record('-g')
    check_callers()
    assert profile('perf.data', '--inlines=yes')[0]['name'] == 'spin'
    loop = next(number for number, line in enumerate(SPIN.read_text().splitlines(), 1) if 'i < count' in line)
    assert profile('perf.data', '--by=line')[0]['name'].split(':')[-1] in (str(loop), str(loop + 1))


def test_dwarf_unwinding():
    record('--call-graph', 'dwarf', flags=['-fomit-frame-pointer'])
    check_callers()
    folded = run('report', 'stacks', 'perf.data', '--inlines=no').stdout.decode()
    assert re.search(r'_start;.*;main;(descend;){6}heavy \d+', folded), folded


def test_unwinding_by_compressed_debug_frames():
    record('--call-graph', 'dwarf', flags=['-fomit-frame-pointer', '-fno-asynchronous-unwind-tables', '-gz'])
    check_callers()


def test_short_stack_copies_are_reported():
    record('--call-graph', 'dwarf,64', flags=['-fomit-frame-pointer'])
    assert b'stacks are cut short' in run('report', 'profile', 'perf.data').stderr


def test_every_container():
    stream = record('-g', output='-')
    Path('pipe.data').write_bytes(stream)
    same(own_functions('pipe.data'), ask_perf('pipe.data'))
    same(own_functions('-', stdin=stream), ask_perf('pipe.data'))
    record('-g', '-z')
    same(own_functions(), ask_perf())
    Path('pérf.data.gz').write_bytes(gzip.compress(Path('perf.data').read_bytes()))
    same(own_functions('pérf.data.gz'), ask_perf())


def test_killed_recording():
    record('-g')
    data = bytearray(Path('perf.data').read_bytes())
    offset, size = struct.unpack_from('<QQ', data, 40)
    struct.pack_into('<Q', data, 48, 0)
    Path('killed.data').write_bytes(data[:offset + size])
    same(own_functions('killed.data'), ask_perf())


def test_binary_comes_from_the_cache_of_perf():
    record('-g')
    expected = ask_perf()
    subprocess.run(['cc', '-O0', '-pthread', SPIN, '-o', 'spin'], check=True)
    same(own_functions(env={'HOME': '/nonexistent'}), {})
    same(own_functions(env={'HOME': os.getcwd()}), expected)


def write_stream(records):
    Path('made.data').write_bytes(perf_stream(records))


def test_jit_map():
    pid = 4_100_000
    mapping = struct.pack('<IIQQQ', pid, pid, 0x10000, 0x10000, 0) + b'//anon\0\0'
    write_stream([(1, mapping)] + [(9, struct.pack('<QIIQQ', address, pid, pid, 1000 + address, 1000))
                                   for address in (0x10010, 0x10020, 0x10110)])
    Path(f'perf-{pid}.map').write_text('10000 100 JS:first a.js\r\n10100 100 second\r\n')
    same(tally(profile('made.data')), {'JS:first a.js': 2, 'second': 1})


def test_go():
    Path('a.go').write_text('package main\n//go:noinline\nfunc crunch(n int) (a int) {\n'
                            'for i := 0; i < n; i++ { a = a*31 + i }\nreturn\n}\n'
                            'func main() { println(crunch(100000000)) }')
    for flags in '', '-s -w':
        subprocess.run(['go', 'build', '-ldflags', flags, '-o', 'a', 'a.go'], check=True,
                       env={**os.environ, 'HOME': os.getcwd()})
        record_command('-g', './a')
        same(profile('perf.data')[0]['name'], 'main.crunch')
        remarks = run('report', 'profile', 'perf.data').stderr.decode()
        assert float((re.findall(r'([\d.]+)% of the stacks', remarks) or [0])[0]) < 20, remarks


def test_hardware_trace_is_refused_by_name():
    write_stream([(70, struct.pack('<II', 1, 0))])
    assert b'Intel PT' in run('report', 'profile', 'made.data', status=3).stderr


if __name__ == '__main__':
    main(globals())
