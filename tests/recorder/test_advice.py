"""What the findings say of real programs, whether `run` or strace recorded them."""

import os
import subprocess
import sys
from pathlib import Path

from harness import ask, cells, main, run, same
from recording import run_program


def record_both(*command, before=lambda: None):
    before()
    yield run_program(*command)
    before()
    subprocess.run(['strace', '-f', '-ttt', '-T', '-y', '-o', 'log', *command], check=True, capture_output=True)
    yield 'log'


def list_findings(trace, columns='kind'):
    return cells([row for row in ask('report', 'findings', trace) if row['origin'] == 'program'], columns)


def test_autocommits_are_one_finding_on_syncs():
    statements = 'create table t (a);' + 'insert into t values (1);' * 200
    for trace in record_both('sqlite3', 'a.db', statements, before=lambda: Path('a.db').unlink(missing_ok=True)):
        found = dict(list_findings(trace, 'kind count'))
        assert found['frequent-syncs'] >= 400 and not {'scattered-reads', 'repeated-opens'} & set(found), found


def test_git_status_is_about_stats():
    for number in range(300):
        Path(f'file{number}').write_text(str(number))
        os.utime(f'file{number}', (1e9, 1e9))
    subprocess.run('git init -q && git add .', shell=True, check=True)
    for trace in record_both('git', 'status'):
        same(list_findings(trace)[0], ['many-stats'])


def test_separate_processes_do_not_reread():
    Path('data').write_bytes(bytes(100000))
    for trace in record_both('sh', '-c', 'cksum data; cksum data'):
        assert ['reread'] not in list_findings(trace)


def test_a_search_along_a_path_is_one_finding():
    for folder in 'abc':
        os.mkdir(folder)
    for number in range(10):
        Path(f'c/{number}.h').write_text(f'int x{number};')
    Path('main.c').write_text(''.join(f'#include <{number}.h>\n' for number in range(10)))
    for trace in record_both('cc', '-nostdinc', '-Ia', '-Ib', '-Ic', '-E', 'main.c'):
        same([row for row in list_findings(trace, 'kind subject count') if row[1].startswith(os.getcwd())],
             [['failed-opens', f'{os.getcwd()}/*', 20]])


def test_a_program_that_waits_is_told_that_files_are_not_the_problem():
    trace = run_program(sys.executable, '-S', '-c', 'import time; time.sleep(1.5)')
    result = run('report', 'findings', trace)
    assert b'files are not the problem' in result.stdout + result.stderr
    assert all(row['minor'] for row in ask('report', 'findings', trace))


def test_errors_by_kind():
    script = 'cat missing; cat missing/too; cat /etc/passwd/below; true'
    for trace in record_both('sh', '-c', script):
        same(cells(ask('report', 'file-ops', trace, '--kind=open', '--match=*below'), 'error'), [['ENOTDIR']])
        same(cells(ask('report', 'file-groups', trace, '--by=error', '--match=ENOTDIR'), 'errors'), [[1]])


def record_python(script):
    return record_both(sys.executable, '-S', '-c', f'import fcntl, mmap, os, time\n{script}')


def list_kinds(trace):
    return [kind for kind, subject in list_findings(trace, 'kind subject') if subject.startswith(os.getcwd())]


def test_tiny_writes_unless_each_must_reach_the_disk():
    for flag, kind in ('0', 'tiny-writes'), ('os.O_DSYNC', 'frequent-syncs'):
        for trace in record_python(f'f = os.open("out", os.O_WRONLY | os.O_CREAT | {flag})\n'
                                   'for _ in range(1200): os.write(f, b"line")\nos.close(f)'):
            same(list_kinds(trace), [kind])


def test_a_file_that_changes_through_a_mapping_is_not_reread():
    Path('data').write_bytes(bytes(100000))
    for access, kinds in ('ACCESS_READ', ['reread']), ('ACCESS_WRITE', []):
        for trace in record_python(f'f = os.open("data", os.O_RDWR); m = mmap.mmap(f, 0, access=mmap.{access})\n'
                                   'for _ in range(3): os.pread(f, 100000, 0)\nm.close(); os.close(f)'):
            same(list_kinds(trace), kinds)


def test_waiting_for_a_lock_is_time_spent_on_files():
    for trace in record_python('f = open("lock", "w"); fcntl.flock(f, fcntl.LOCK_EX)\n'
                               'if os.fork(): time.sleep(1); fcntl.flock(f, fcntl.LOCK_UN); os.wait()\n'
                               'else: fcntl.flock(open("lock"), fcntl.LOCK_EX)'):
        result = run('report', 'findings', trace)
        said = (result.stdout + result.stderr).decode()
        assert 'not the problem' not in said and '“flock” calls' in said, said


main(globals())
