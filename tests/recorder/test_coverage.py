"""`run` sees the calls and the bytes that strace sees. The log is read here, and not by Tracelathe."""

import collections
import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from harness import ask, list_diagnostics, main, same
from recording import build, run_command

# Calls whose number does not depend on timing, as that of reads from a pipe does.
COUNTED = set('open openat close stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat '
              'pread64 pwrite64 lseek getdents64 rename renameat renameat2 unlink unlinkat mkdir fsync fdatasync '
              'execve chdir fchdir ftruncate'.split())
TRANSFER = re.compile(r'(p?read|p?write)(?:v|64|v2)?\(\d+<(/[^>]*)>.* = (\d+)$')
# These files have other names or contents in each run.
VOLATILE = re.compile(r'/(proc|sys|dev)/|/tmp/(cc|hsperfdata|GMfifo)|tmp_obj|\(deleted\)')


def need(program):
    if not shutil.which(program):
        raise unittest.SkipTest(f'{program} is missing')


def run_in_copy(command):
    shutil.rmtree('work', ignore_errors=True)
    shutil.copytree('start', 'work', symlinks=True)
    subprocess.run(command, cwd='work', check=True, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)


def ask_strace(command):
    shutil.rmtree('logs', ignore_errors=True)
    os.mkdir('logs')
    run_in_copy(['strace', '-ff', '-y', '-s0', '-o', '../logs/log', *command])
    calls, sizes = collections.Counter(), collections.Counter()
    for line in (line for log in Path('logs').iterdir() for line in log.read_text().splitlines()):
        calls[line.partition('(')[0]] += 1
        if (match := TRANSFER.match(line)) and not VOLATILE.search(match[2]) and int(match[3]) > 0:
            sizes[match[2], match[1].lstrip('p')] += int(match[3])
    return {name: count for name, count in calls.items() if name in COUNTED}, dict(sizes)


def check(*command, diagnostics=()):
    calls, sizes = ask_strace(command)
    run_in_copy(run_command(*command, output='../run.tltrace'))
    seen = {row['name']: row['count'] for row in ask('report', 'events', 'run.tltrace')}
    found = sum(min(count, seen.get(name, 0)) for name, count in calls.items())
    print(f'# {Path(command[0]).name}: {found} of {sum(calls.values())} calls, {len(sizes)} files')
    assert found >= 0.99 * sum(calls.values()), {name: (count, seen.get(name)) for name, count in calls.items()}

    own = {(row['path'], kind): row[f'{kind}_bytes'] for row in ask('report', 'files', 'run.tltrace')
           for kind in ('read', 'write') if row[f'{kind}_bytes'] and not VOLATILE.search(row['path'])}
    same(sorted(own.items() ^ sizes.items()), [])
    same([kind for kind in list_diagnostics('run.tltrace') if kind != 'asynchronous-io'], list(diagnostics))


def start_with(**files):
    os.mkdir('start')
    for name, text in {'input': 'x' * 100000, **files}.items():
        Path('start', name.replace('_', '.')).write_text(text)


def test_python():
    start_with()
    check(sys.executable, '-B', '-c', 'import argparse, asyncio, decimal, json, shutil; open("input").read()')


def test_git():
    start_with(**{f'file{number}': str(number) for number in range(100)})
    subprocess.run('git init -q && git add .', shell=True, cwd='start', check=True)
    check('git', '--no-optional-locks', 'status')


def test_make_with_gcc():
    start_with(a_c='#include <stdio.h>\nint main (void) { return puts (""); }', b_c='#include <math.h>\nint b;',
               Makefile='a: a.o b.o\n')
    check('make', '-j2')


def test_sqlite():
    start_with()
    check('sqlite3', 'a.db', 'create table t (a); insert into t values (1); select * from t')


def test_tar():
    start_with()
    check('tar', 'cf', 'a.tar', '-C', '/usr/include', 'linux')


def test_static_program():
    start_with()
    check('.' + build('copy.c', '-static'), diagnostics=['ptrace-static'])


def test_static_child_of_a_shell():
    start_with()
    check('sh', '-c', f'.{build("copy.c", "-static")} && env -i /usr/bin/cksum output', diagnostics=['ptrace-static'])


def test_go():
    need('go')
    start_with(main_go='package main\nimport "os"\n'
                       'func main() { b, _ := os.ReadFile("input"); os.WriteFile("output", b, 0600) }')
    subprocess.run(['go', 'build', '-o', 'copy', 'start/main.go'], check=True,
                   env={**os.environ, 'HOME': os.getcwd(), 'GOTOOLCHAIN': 'local'})
    check('../copy', diagnostics=['ptrace-go'])


def test_rust():
    need('rustc')
    start_with(main_rs='fn main() { std::fs::write("output", std::fs::read("input").unwrap()).unwrap(); }')
    subprocess.run(['rustc', '-o', 'copy', 'start/main.rs'], check=True)
    check('../copy')


def test_java():
    need('java')
    start_with()
    check('java', '-XX:-UsePerfData', '-XX:-UseContainerSupport', '--list-modules')


def test_node():
    need('node')
    start_with()
    check('node', '-e', 'fs.readFile("input", (error, data) => fs.writeFileSync("output", data))')


main(globals())
