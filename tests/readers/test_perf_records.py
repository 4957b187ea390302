"""The less common records and modes of perf, in invented files whose contents are known."""

import struct
from pathlib import Path

from harness import INPUTS, ask, cells, list_diagnostics, main, run, same
from samples import PID, perf_stream


def by_module(name, *options, column='samples'):
    return {row['name']: row[column] for row in ask('report', 'profile', INPUTS / name, '--by=module', *options)}


def test_kernel_mapped_by_mmap2():
    same(by_module('kernel-mmap2.data').get('[kernel.kallsyms]'), 3)


def test_hybrid_cores_are_one_event():
    same(by_module('hybrid.data'), {'game': 9, 'libmix.so': 1})
    assert b'9 samples of other events are left out' in run('report', 'profile', INPUTS / 'hybrid.data',
                                                            '--event=0').stderr


def test_leader_sampling():
    same(by_module('leader-sampling.data', '--event=instructions', column='weight'), {'libmix.so': 4000, 'game': 600})


def test_callers_from_branch_records():
    assert ['[game];[libmix.so]', 2000] in cells(ask('report', 'stacks', INPUTS / 'lbr.data'), 'stack weight')


def test_deferred_callchains():
    same(sorted(row['stack'] for row in ask('report', 'stacks', INPUTS / 'defer.data')),
         ['[game];[game];[game]', '[game];[game];[game];[unknown];[unknown]'])


def test_off_cpu_and_filtered_samples_are_no_damage():
    for name in 'offcpu.data', 'filter.data':
        same(list_diagnostics(INPUTS / name), [])
        assert b'lost' not in run('report', 'profile', INPUTS / name, '--strict').stderr


def write_jit(entries, *addresses, more=()):
    Path(f'perf-{PID}.map').write_text(entries)
    Path('t').write_bytes(perf_stream([(1, struct.pack('<IIQQQ', PID, PID, 0x10000, 0x10000, 0) + b'//anon\0\0'), *more,
                                       *((9, struct.pack('<QIIQQ', address, PID, PID, i * 10**6, 1000))
                                         for i, address in enumerate(addresses))]))


def test_shorter_jit_entry_over_an_old_one():
    write_jit('10000 100 old\n10000 20 new\n', 0x10010, 0x10080, 0x10090)
    same(cells(ask('report', 'profile', 't'), 'name samples'), [['old', 2], ['new', 1]])


def test_events_say_whether_they_were_used():
    write_jit('', 0x10010, more=[(18, bytes(16))])
    same({row['name']: row['used'] for row in ask('report', 'events', 't')},
         {'ATTR': True, 'MMAP': True, 'SAMPLE': True, 'BPF_EVENT': False})


def test_period():
    write_jit('', *[0x10010] * 10)
    same(cells(ask('report', 'activity', 't', '--period=4ms'), 'start_ns samples'),
         [[0, 4], [4 * 10**6, 4], [8 * 10**6, 2]])


def test_function_callees():
    chains = [[0x10110, 0x10010]] * 3 + [[0x10210, 0x10010], [0x10210, 0x10110, 0x10010], [0x10010]]
    Path(f'perf-{PID}.map').write_text('10000 100 main\n10100 100 draw\n10200 100 sort\n')
    Path('t').write_bytes(perf_stream([
        (1, struct.pack('<IIQQQ', PID, PID, 0x10000, 0x10000, 0) + b'//anon\0\0'),
        *((9, struct.pack(f'<QIIQQQ{len(chain)}Q', chain[0], PID, PID, i, 1000, len(chain), *chain))
          for i, chain in enumerate(chains))], fields=0x127))
    same(cells(ask('report', 'function-callees', 't', '--function=main'), 'name samples weight'),
         [['draw', 4, 4000], ['[self]', 1, 1000], ['sort', 1, 1000]])


main(globals())
