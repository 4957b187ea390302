"""Full disks, closed pipes, files that change, and recorded paths that are no files."""

import gzip
import os
import subprocess
from pathlib import Path

import samples
from harness import CLI, DEMO, ask, main, run, same


def assert_one_sentence(result, status, *parts):
    message = result.stderr.decode()
    assert result.returncode == status and message.count('\n') == 1 and all(part in message for part in parts), result


def test_full_disk_for_the_output():
    Path('budgets').write_text('[a]\nreport=timers\ncolumn=count\nmin=1\n')
    Path('names').write_text('10 20 name\n')
    for arguments in (['info', DEMO], ['report', 'slices', DEMO], ['dump', DEMO], ['compare', 'timers', DEMO, DEMO],
                      ['check', 'budgets', DEMO], ['symbolize', 'names', '10'], ['report']):
        with open('/dev/full', 'wb') as full:
            assert_one_sentence(subprocess.run([CLI, *arguments], stdout=full, stderr=subprocess.PIPE), 3, 'No space')


def test_full_disk_for_the_cache():
    samples.generate_scopes('scopes', 1000000)
    Path('packed').write_bytes(gzip.compress(samples.rocpd(b'a')))
    for arguments in (['scopes', '--memory-budget=1K'], ['packed']):
        result = subprocess.run(['prlimit', '--fsize=1000', CLI, 'info', *arguments], capture_output=True)
        assert_one_sentence(result, 3, arguments[0], os.environ['XDG_CACHE_HOME'], 'too large')
    same(os.listdir('cache/tracelathe'), [])


def test_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([CLI, 'report', 'slices', DEMO], stdout=writer, stderr=subprocess.PIPE)
    assert_one_sentence(result, 0, 'pipe was closed')


def test_trace_cut_while_open():
    """The dump fills its pipe, and so waits near the start of the file."""
    samples.generate_scopes('scopes', 1000000)
    with subprocess.Popen([CLI, 'dump', 'scopes'], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        os.truncate('scopes', 0)
        assert b'while it was being read' in process.communicate()[1]


def test_fifos_and_devices_are_not_opened():
    os.mkfifo('fifo')
    for path in (f'{os.getcwd()}/fifo', '/dev/zero', '/dev/stdin'):
        Path('perf').write_bytes(samples.perf(path.encode()))
        Path('utrace').write_bytes(samples.utrace(path.encode()))
        for trace in ('perf', 'utrace'):
            assert ask('report', 'modules', trace)[0]['status'] in ('failed', 'not-found')
            log = subprocess.run(['strace', '-f', '-e', 'trace=open,openat', CLI, 'report', 'modules', trace],
                                 capture_output=True, env={**os.environ, 'ASAN_OPTIONS': 'detect_leaks=0'}).stderr
            same([line for line in log.decode().splitlines() if f'"{path}"' in line and 'O_DIRECTORY' not in line], [])
            assert trace.encode() in log


def test_fifos_in_a_folder_are_passed_over():
    folder = samples.write_ctf(Path('ctf'), b'a')
    expected = run('report', 'slices', folder).stdout
    os.mkfifo(folder / 'fifo')
    same(run('report', 'slices', folder).stdout, expected)
    Path('trace.db').write_bytes(samples.rocpd(b'a'))
    for suffix in ('-wal', '-journal', '-shm'):
        os.mkfifo(f'trace.db{suffix}')
    same(len(ask('report', 'gpu-ops', 'trace.db')), samples.COUNT)


main(globals())
