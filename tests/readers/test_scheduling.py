"""Time off the CPU, from perf's switch records and tracepoints and from `run --cpu`; and events side by side."""

import collections
import os
import re
import struct
import subprocess
from pathlib import Path

from harness import ask, cells, list_diagnostics, main, run, same
from recording import TESTS, perf, record_command, run_command
from samples import perf_record, perf_stream

PROGRAM = TESTS / 'readers/programs/waits.c'
SWITCH_STACKS = ['-e', 'context-switches/period=1/', '--call-graph=dwarf,4096']


def build():
    subprocess.run(['cc', '-O1', '-g', '-pthread', '-D_GNU_SOURCE', PROGRAM, '-o', 'waits'], check=True)
    return './waits'


def check_times(trace, output):
    measured = {name: int(time) for name, time in map(str.split, output.decode().splitlines())}
    reported = dict(cells(ask('report', 'thread-times', trace), 'name off_cpu_ns'))
    assert len(measured) == 2 and all(abs(reported[name] / time - 1) < 0.05 for name,
                                      time in measured.items()), reported


def check_lock(trace):
    """Switches happen in the kernel, which an ordinary user may not be allowed to sample."""
    if os.geteuid() != 0 and int(Path('/proc/sys/kernel/perf_event_paranoid').read_text()) > 1:
        assert b'perf_event_paranoid' in run('report', 'stacks', trace, '--event=off-cpu', status=3).stderr
        return
    [heaviest] = ask('report', 'stacks', trace, '--event=off-cpu', '--thread=waiter', '--limit=1')
    assert 'take_contended_lock' in heaviest['stack'] and heaviest['weight'] > 0.6e9, heaviest


def test_switch_records_agree_with_the_program_and_with_perf_script():
    check_times('perf.data', record_command('--switch-events', build()))

    left, sums = {}, collections.Counter()
    for line in perf('script', '-iperf.data', '--show-switch-events', '--ns', '-F',
                     'tid,time').stdout.decode().splitlines():
        if match := re.search(r'(\d+) +(\d+)\.(\d{9}): PERF_RECORD_SWITCH (IN|OUT)', line):
            thread, time = int(match[1]), int(match[2] + match[3])
            if match[4] == 'OUT':
                left[thread] = time
            elif thread in left:
                sums[thread] += time - left.pop(thread)
    same(dict(cells(ask('report', 'thread-times', 'perf.data'), 'id off_cpu_ns')), dict(sums))
    assert b'no stacks at its context switches' in run('report', 'profile', 'perf.data', '--event=off-cpu',
                                                       status=3).stderr


def test_stacks_at_switches_name_the_lock():
    record_command('--switch-events', *SWITCH_STACKS, build())
    check_lock('perf.data')


def test_run_gives_the_same():
    result = subprocess.run(run_command(build(), options=['--cpu']), capture_output=True, check=True, timeout=60)
    check_times('run.tltrace', result.stdout)
    check_lock('run.tltrace')


def describe(name, number, *fields):
    lines = [f'\tfield:{field};\toffset:{offset};\tsize:{size};\tsigned:0;' for field, offset, size in fields]
    return f'name: {name}\nID: {number}\nformat:\n' + '\n'.join(lines) + '\n\nprint fmt: ""\n'


def write_tracepoints(events):
    """Each event is a time, the running thread, and then the next thread and the state, or the woken thread."""
    formats = (describe('sched_switch', 30, ('unsigned char common_flags', 2, 1), ('long prev_state', 8, 8),
                        ('char next_comm[16]', 16, 16), ('pid_t next_pid', 32, 4))
               + describe('sched_waking', 31, ('unsigned char common_flags', 2, 1), ('char comm[16]', 8, 16),
                          ('pid_t pid', 24, 4))).encode()
    formats += bytes(-len(formats) % 8)
    fields = 0x10000 | 0x7 | 0x20 | 0x80 | 0x100 | 0x400
    stream = b'PERFILE2' + struct.pack('<Q', 16)
    for number in (30, 31):
        stream += perf_record(64, struct.pack('<IIQQQ', 2, 64, number, 1, fields).ljust(64, b'\0')
                              + struct.pack('<Q', number))
    stream += perf_record(66, struct.pack('<I', len(formats))) + formats
    for time, thread, other, *state in events:
        name = f'task{other}'.encode()
        raw = struct.pack('<8xq16sI', *state, name, other) if state else struct.pack('<8x16sI', name, other)
        stream += perf_record(9, struct.pack('<QQIIQQQQQI', 30 if state else 31, 0x1000, thread, thread, time, 0, 1, 1,
                                             0x1000, len(raw)) + raw)
    Path('a').write_bytes(stream)
    return 'a'


def test_tracepoints_give_states_and_wakers():
    trace = write_tracepoints([(1000, 0, 7, 0), (1100, 7, 8, 1), (1400, 8, 7), (1450, 8, 7, 2), (1500, 7, 9, 0),
                               (1600, 9, 7, 1), (1700, 7, 8), (1800, 7, 8, 1), (2000, 8, 0, 1)])
    same(cells(ask('report', 'thread-times', trace, '--match=task7'), 'running_ns runnable_ns sleeping_ns blocked_ns'),
         [[350, 150, 500, 0]])
    same(cells(ask('report', 'thread-times', trace, '--match=task8'), 'running_ns runnable_ns blocked_ns'),
         [[550, 100, 250]])
    same(cells(ask('report', 'wakers', trace), 'name woken_by count slept_ns'),
         [['task7', 'task8', 1, 300], ['task8', 'task7', 1, 250]])
    same(cells(ask('report', 'profile', trace, '--event=off-cpu', '--by=thread'), 'name weight'),
         [['task7', 650], ['task9', 400], ['task8', 350]])


def test_switches_of_one_program_alone_ask_for_switch_records():
    trace = write_tracepoints([(1100, 7, 8, 1), (1500, 7, 0, 1)])
    assert 'one-sided-switches' in list_diagnostics(trace)
    run('report', 'thread-times', trace, status=3)


def test_events_side_by_side():
    fields = 0x10107
    stream = perf_stream([])[:16] + b''.join(
        perf_record(64, struct.pack('<IIQQQ', 0, 64, event, 1000, fields).ljust(64, b'\0')
                    + struct.pack('<Q', event + 1))
        for event in (0, 1))
    samples = [(0, 7, 1000)] * 20 + [(1, 7, 2500)] * 20 + [(0, 8, 50000)] * 2 + [(1, 8, 10)] * 30
    Path('a').write_bytes(stream + b''.join(
        perf_record(9, struct.pack('<QQIIQQ', event + 1, 0x1000, thread, thread, 1000 + time, period))
        for time, (event, thread, period) in enumerate(samples)))
    same(cells(ask('report', 'profile-events', 'a', '--by=thread'), 'cycles instructions ipc'),
         [[100000, 300, None], [20000, 50000, 2.5]])
    same(ask('report', 'profile-events', 'a', '--by=thread', '--sort=instructions')[0]['ipc'], 2.5)
    run('report', 'profile-events', 'a', '--sort=branches', status=2)


main(globals())
