"""`run` does not change what a program does, and leaves a trace that opens however the program ends."""

import gzip
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from harness import BUILD, ask, cells, list_diagnostics, main, run, same
from recording import build, run_command, run_program

WAITS = ['sh', '-c', 'cat /etc/passwd >/dev/null; echo ready; exec sleep 60']


def list_paths(trace='run.tltrace'):
    return {row['path'] for row in ask('report', 'files', trace)}


def start_waiting():
    """A shell's background job inherits an ignored SIGINT, which the program must not."""
    process = subprocess.Popen(run_command(*WAITS), stdout=subprocess.PIPE, start_new_session=True,
                               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    same(process.stdout.readline(), b'ready\n')
    return process


def test_awkward_program_cannot_tell():
    for flags, modes in ((['-fexceptions'], [[], ['--memory'], ['--ptrace']]), (['-static'], [[]])):
        program = build('awkward.c', *flags)
        plain = subprocess.run([program], capture_output=True)
        assert plain.returncode == 42 and b'cleaned up\ncancelled 1\ninterrupted 1' in plain.stdout
        for options in modes:
            recorded = subprocess.run(run_command(program, options=options), capture_output=True, timeout=100)
            same((recorded.returncode, recorded.stdout.splitlines()), (42, plain.stdout.splitlines()))
            assert {os.path.abspath('from-handler'), os.path.abspath('from-child')} <= list_paths()
            same(cells(ask('report', 'files', 'run.tltrace', '--match=*/missing'), 'stats errors'), [[2000, 2000]])


def test_standard_input_and_exit_status():
    same(run('run', '-o', 'a', '--', 'sh', '-c', 'cat; exit 9', stdin=b'through', status=9).stdout, b'through')
    same(ask('report', 'processes', 'a')[0]['exit_status'], 9)


def test_crash():
    trace = run_program('sh', '-c', 'ulimit -c 0; : </etc/passwd; kill -SEGV $$', status=-signal.SIGSEGV)
    assert '/etc/passwd' in list_paths(trace)
    same(list_diagnostics(trace), [])


def test_signals_reach_the_program():
    for send, number in ((os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)):
        process = start_waiting()
        send(process.pid, number)
        same(process.wait(30), -number)
        assert '/etc/passwd' in list_paths()
        assert 'truncated' not in list_diagnostics('run.tltrace')


def test_opens_while_it_grows_and_after_a_kill():
    process = start_waiting()
    deadline = time.monotonic() + 60
    while b'/etc/passwd' not in subprocess.run([BUILD / 'tracelathe-cli', 'report', 'files', 'run.tltrace'],
                                               capture_output=True).stdout:
        assert time.monotonic() < deadline
    assert b'another recording' in run('run', '-o', 'run.tltrace', 'true', status=125).stderr
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert '/etc/passwd' in list_paths()
    assert 'truncated' in list_diagnostics('run.tltrace')


def test_program_outlives_its_recorder():
    script = 'import os\nprint(flush=True)\ninput()\nfor _ in range(200000): os.stat("/")\nprint("done")'
    process = subprocess.Popen(run_command(sys.executable, '-c', script), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.readline()
    process.kill()
    process.wait()
    same(process.communicate(b'\n', timeout=100)[0], b'done\n')


def test_full_disk_stops_only_the_recording():
    result = run('run', '-o', '/dev/full', '--', 'sh', '-c', 'sleep 0.2; ls -R /usr/include >/dev/null; echo done')
    same(result.stdout, b'done\n')
    assert b'No space left' in result.stderr


def test_limit_on_file_size():
    result = subprocess.run(run_command('sh', '-c', 'ls -lR /usr/include >/dev/null; echo done'), capture_output=True,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    same((result.returncode, result.stdout), (0, b'done\n'))
    assert b'too large' in result.stderr


def test_environment_is_not_recorded():
    trace = run_program('sh', '-c', 'env >/dev/null', env={**os.environ, 'TOKEN': 'hunter2'})
    data, records = Path(trace).read_bytes()[12:], b''
    while data:
        packed, size = (int.from_bytes(data[at:at + 4], 'little') for at in (0, 4))
        chunk, data = data[8:8 + packed], data[8 + packed:]
        records += chunk if packed == size else subprocess.check_output(['zstd', '-dc'], input=chunk)
    assert b'env >/dev/null' in records and b'hunter2' not in records


def test_wrong_usage():
    Path('text').write_text('')
    assert b'not on the PATH' in run('run', '--', 'no-such-program', status=127).stderr
    assert b'not an executable' in run('run', '--', './text', status=126).stderr
    assert b'no/folder' in run('run', '-o', 'no/folder', '--', 'true', status=125).stderr
    assert b'Usage' in run('run', status=2).stderr


def test_default_name_replaces_nothing():
    for _ in range(2):
        run('run', 'true')
    same(sorted(path.name for path in Path().glob('*.tltrace')), ['true-2.tltrace', 'true.tltrace'])


def test_installed_in_an_odd_folder():
    folder = Path('dossier été').resolve()
    folder.mkdir()
    for path in (BUILD / 'tracelathe-recorder', *BUILD.glob('libtracelathe-*.so')):
        shutil.copy(path, folder)
    run('run', '--memory', '-o', folder / 'ü', build('allocate.c'), '5', env={'TRACELATHE_BUILD_DIR': str(folder)})
    same(list_diagnostics(folder / 'ü'), [])
    assert ask('info', folder / 'ü')['allocations'] >= 9


def test_programs_with_their_own_allocator():
    program = build('allocate.c', '-fsanitize=address')
    assert 'no-allocations' in list_diagnostics(run_program(program, options=['--memory']))
    trace = run_program('env', 'LD_PRELOAD=libjemalloc.so.2', build('allocate.c'), '100', options=['--memory'])
    same(cells(ask('report', 'allocations', trace, '--rule=all', '--by=function', '--match=churn'), 'count'), [[100]])


def test_file_of_version_1():
    """It is a recording of programs/marked.c, with --memory."""
    stored = Path(__file__).with_name('version-1.tltrace')
    Path('packed').write_bytes(gzip.compress(stored.read_bytes()))
    for trace in stored, 'packed':
        same(cells(ask('report', 'files', trace, '--match=*stone.bin'), 'opens read_bytes'), [[5, 5 * 65536]])
        same(cells(ask('report', 'timers', trace, '--sort=name'), 'name count'), [['Load', 5], ['Tick', 5]])
        same(cells(ask('report', 'blocks', trace, '--sort=size', '--limit=5'), 'size'), [[1000]] * 5)
    Path('newer').write_bytes(b'\x89TLTRACE\2' + stored.read_bytes()[9:])
    assert b'newer Tracelathe' in run('info', 'newer', status=3).stderr


def test_a_sandbox_and_a_small_stack():
    for source in 'sandbox.c', 'coroutine.c':
        for options in [], ['--memory']:
            trace = run_program(build(source, '-Wl,-z,now'), options=options)
            same(cells(ask('report', 'files', trace, '--match=*/output'), 'writes write_bytes'), [[1, 6]])
            same('ptrace-sandbox' in list_diagnostics(trace), source == 'sandbox.c')


main(globals())
