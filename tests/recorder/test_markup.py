"""tracelathe.h, allocations and samples, against what the programs are written to do."""

import subprocess
import sys
from pathlib import Path

from harness import ask, cells, list_diagnostics, main, same
from recording import SPIN, TESTS, build, find_line, run_program

MARKED = TESTS / 'recorder/programs/marked.c'


def test_header():
    Path('stone.bin').write_bytes(bytes(65536))
    strict = ['-Wall', '-Wextra', '-Wpedantic', '-Werror']
    for compiler, flags in (('cc', ['-std=c99']), ('c++', ['-std=c++11', '-xc++']), ('cc', ['-static'])):
        program = build('marked.c', *strict, *flags, compiler=compiler)
        same(subprocess.run([program]).returncode, 3)
        trace = run_program(program)
        same(cells(ask('report', 'timers', trace, '--sort=name'), 'name count'), [['Load', 5], ['Tick', 5]])
        same(cells(ask('report', 'frame-stats', trace), 'name count'), [['game', 5]])
        same(cells(ask('report', 'marks', trace), 'text'), [['Start']])
        same([row['value'] for row in ask('report', 'counters', trace)], [1.5, 2.5, 3.5, 4.5, 5.5])
        reads = ask('report', 'file-ops', trace, '--kind=read', '--match=*stone.bin')
        same([(row['scope'], 'Cave' in row['metadata'] and 'Stone' in row['metadata']) for row in reads],
             [('Load', True)] * 5)
    run_program(build('marked.c', *strict, '-DTRACELATHE_DISABLE'), status=3)


def test_planted_leak_and_reread():
    Path('stone.bin').write_bytes(bytes(65536))
    trace = run_program(build('marked.c'), options=['--memory'])
    same(cells(ask('report', 'allocations', trace, '--by=line', '--limit=1'), 'name count bytes'),
         [[f'spawn_enemy ({find_line(MARKED, "leak")})', 5, 5000]])
    same(cells(ask('report', 'findings', trace, '--kind=reread'), 'function location bytes'),
         [['load_texture', find_line(MARKED, 'reread'), 4 * 65536]])
    assert next(row['bytes'] for row in ask('report', 'metadata', trace) if row['value'] == 'Name=Cave') >= 5000


def test_peak_and_temporary_blocks():
    trace = run_program(build('allocate.c'), '1000', options=['--memory', '--no-files'])
    same(cells(ask('report', 'allocations', trace, '--rule=peak', '--by=function'), 'name count bytes'),
         [['climb', 3, 3000000]])
    same(cells(ask('report', 'allocations', trace, '--rule=temporary', '--by=function'), 'name count bytes'),
         [['churn', 1000, 24000], ['climb', 1, 10]])
    same(ask('report', 'allocations', trace), [])
    same(ask('info', trace)['file_ops'], 0)


def test_allocations_of_threads_and_children_all_pair():
    script = ('import os, threading\n'
              'work = lambda: [bytes(1000 + i) for i in range(5000)]\n'
              'threads = [threading.Thread(target=work) for _ in range(4)]\n'
              '[t.start() for t in threads], [t.join() for t in threads]\n'
              'os.wait() if os.fork() else work()')
    trace = run_program(sys.executable, '-c', script, options=['--memory'])
    same(list_diagnostics(trace), [])
    assert ask('info', trace)['allocations'] >= 25000


def test_samples_without_frame_pointers():
    subprocess.run(['cc', '-O1', '-g', '-pthread', '-fomit-frame-pointer', SPIN, '-o', 'spin'], check=True)
    trace = run_program('./spin', '50000000', options=['--cpu'])
    stacks = ask('report', 'stacks', trace, '--source=samples')
    whole = sum(row['weight'] for row in stacks if ';work;' in row['stack'] or ';main;' in row['stack'])
    assert whole >= 0.9 * sum(row['weight'] for row in stacks) > 0, stacks
    same(ask('report', 'profile', trace, '--by=module')[0]['name'], 'spin')
    assert ask('report', 'events', trace, '--match=Context switch')[0]['count'] >= 2


main(globals())
