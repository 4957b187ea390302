"""Real programs under the real strace, against what they were written to do and against strace's own counts."""

import collections
import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

import samples
from harness import DEMO, INPUTS, ask, cells, main, run, same
from recording import TESTS, find_line

WASTEFUL = TESTS / 'readers/programs/wasteful.c'
USUAL = ['-f', '-ttt', '-T', '-y']


def trace(*command, flags=USUAL, log='log', **options):
    environment = {'PATH': '/usr/bin:/bin', 'HOME': os.getcwd(), **options.pop('env', {})}
    subprocess.run(['strace', *flags, *(['-o', log] if log else []), *command], check=True, env=environment,
                   **{'stdout': subprocess.DEVNULL, **options})
    return log


def build_wasteful(*flags):
    subprocess.run(['gcc', '-g', *flags, WASTEFUL, '-o', 'wasteful'], check=True)
    for name in ('clean', 'twice', 'tiny', 'scattered', 'often', 'forgotten'):
        Path(f'{name}.bin').write_bytes(bytes(262144))


def own_files(log):
    """By path below this folder."""
    here = os.getcwd() + '/'
    return {row['path'].removeprefix(here): row for row in ask('report', 'files', log)
            if row['path'].startswith(here) or not row['path'].startswith('/')}


def test_planted_waste():
    planted = {'reread': ('twice.bin', 1, 50000), 'tiny-reads': ('tiny.bin', 200, 3200),
               'scattered-reads': ('scattered.bin', 31, 31 * 8192), 'repeated-opens': ('often.bin', 20, 0),
               'failed-opens': ('mods/*/settings.ini', 12, 0), 'never-closed': ('forgotten.bin', 1, 0)}
    for flags in (['-O0'], ['-O1', '-no-pie', '-D_FORTIFY_SOURCE=2'], ['-O1', '-fuse-ld=lld']):
        build_wasteful(*flags)
        rows = ask('report', 'findings', trace('./wasteful', flags=[*USUAL, '-k'], env={'LD_LIBRARY_PATH': '/a:/b'}))
        own = [row for row in rows if row['origin'] == 'program']
        same({row['kind']: (row['subject'], row['count'], row['bytes'], row['location']) for row in own},
             {kind: (os.path.abspath(path), count, size, find_line(WASTEFUL, kind))
              for kind, (path, count, size) in planted.items()})
        same([row['cost_ns'] for row in own], sorted((row['cost_ns'] for row in own), reverse=True))
        same([(row['kind'], row['subject']) for row in rows[len(planted):]],
             [('failed-opens', 'shared libraries')])
    callers = {row['name']: row['read_bytes'] for row in ask('report', 'file-groups', 'log', '--by=line')}
    same(callers[f'nibble ({find_line(WASTEFUL, "tiny-reads")})'], 3200)


def test_clean_load():
    Path('big').write_bytes(bytes(3000000))
    same(ask('report', 'findings', trace('cksum', 'big')), [])


def test_planted_leak():
    rows = ask('report', 'allocations', DEMO, '--by=asset,line', '--rule=leaks', '--at=mark:Change*',
               '--at=mark:Leave*',
               '--at=1000s', '--thread=GameThread')
    same([(row['depth'], row['name'], row['count'], row['bytes']) for row in rows],
         [(0, 'T_Banner', 8, 800008), (1, f'raise_banner ({find_line(TESTS / "support/demo.c", "leak")})', 8, 800008)])
    for weight, total in (([], 800008), (['--by-count'], 8)):
        tree = ask('report', 'call-tree', DEMO, '--source=allocations', '--thread=GameThread', '--bottom-up', *weight)
        same([(row['name'], row['total']) for row in tree[:2]], [('raise_banner', total), ('run_frame', total)])


def check_counts(log):
    table = re.findall(r'^ *[\d.]+ +[\d.]+ +\d+ +(\d+) +\d* +(\w+)$', Path(log).read_text(), re.MULTILINE)
    same({row['name']: row['count'] for row in ask('report', 'timers', log, '--strict') if row['count']},
         {name: int(count) for count, name in table if name != 'total'})
    same(ask('info', log)['diagnostics'], [])


def make_sources():
    Path('src').mkdir()
    sizes = {f'src/{name}.c': size for name, size in (('a', 10), ('b', 5000), ('c', 70000), ('d', 300000))}
    for path, size in sizes.items():
        Path(path).write_text(' ' * size)
    return sizes


def test_real_programs():
    sizes = make_sources()
    Path('Makefile').write_text('all: a.o b.o c.o d.o\n%.o: src/%.c\n\tgcc -c $< -o $@\n')
    subprocess.run('git init -q && git add src && touch src/*', shell=True, check=True)
    script = 'import glob\nfor path in glob.glob("src/*"): open(path, "rb").read()'
    for command in (['tar', 'cf', 'all.tar', 'src'], ['git', 'status'], ['python3', '-c', script], ['make', '-j4']):
        check_counts(trace(*command, flags=[*USUAL, '-C']))
        files = own_files('log')
        if command[0] == 'git':
            same(files['.git/index.lock']['write_bytes'], os.path.getsize('.git/index'))
        else:
            same({path: files[path]['read_bytes'] for path in sizes}, sizes)
        if command[0] == 'tar':
            same(files['all.tar']['write_bytes'], os.path.getsize('all.tar'))


JUGGLER = r'''
import fcntl, os, signal, socket, threading
os.chdir('sub')
odd = os.open(b'\xc3\xa9 "a>, b) = 1\n', os.O_RDWR | os.O_CREAT | os.O_TRUNC)
os.write(odd, b'") = 9, <' * 10)
os.lseek(odd, 5, os.SEEK_SET)
os.readv(os.dup(odd), [bytearray(3), bytearray(4)])
os.pread(odd, 2, 50)
thread = threading.Thread(target=lambda: os.dup2(fcntl.fcntl(odd, fcntl.F_DUPFD, 20), 30))
thread.start()
thread.join()
if os.fork() == 0:
    os.read(30, 8)
    os.dup2(30, 0)
    os.execv('/bin/dd', ['dd', 'bs=6', 'count=1', 'status=none', 'of=/dev/null'])
os.wait()
copy = os.open('../copy', os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
os.sendfile(copy, odd, None, 9)
os.copy_file_range(odd, copy, 11, 70, 100)
os.write(os.open('../copy', os.O_WRONLY | os.O_APPEND), b'end')
for pair in (os.pipe(), [end.detach() for end in socket.socketpair()]):
    os.write(pair[1], b'x')
    os.read(pair[0], 1)
signal.signal(signal.SIGUSR1, lambda *_: None)
signal.raise_signal(signal.SIGUSR1)
os.write(2, b'noise\n')
'''


def check_juggler(log):
    odd = 'sub/é "a>, b) = 1\n'
    transfers = collections.defaultdict(list)
    for row in ask('report', 'file-ops', log):
        assert not re.match('pipe|socket|UNIX', row['path']), row
        if row['op'] in ('read', 'write'):
            transfers[os.path.relpath(row['path'])].append((row['op'], row['offset'], row['actual_size']))
    same(transfers[odd], [('write', 0, 90), ('read', 5, 7), ('read', 50, 2), ('read', 12, 8), ('read', 20, 6),
                          ('read', 26, 9), ('read', 70, 11)])
    same(transfers['copy'], [('write', 0, 9), ('write', 100, 11), ('write', 111, 3)])
    assert 'SIGUSR1' in [row['text'] for row in ask('report', 'marks', log)]
    assert 'dd' in [row['name'] for row in ask('report', 'threads', log)]


def test_every_form():
    Path('sub').mkdir()
    Path('parts').mkdir()
    command = ['python3', '-S', '-c', JUGGLER]
    nanoseconds = ['--timestamps=unix,ns', '--syscall-times=ns']
    for flags, missing in (([*USUAL, '-k'], []), (['-f', '-tt', '-T', '-yy'], []), (['-f', '-r', '-T', '-y', '-i'], []),
                           (['-f', '-y', '-xx', '-Y', '-n', *nanoseconds], []), (['-f', '-t', '-T', '-y'], ['-ttt']),
                           (['-f'], ['-ttt', '-T', '-y'])):
        check_juggler(trace(*command, flags=flags, stderr=subprocess.DEVNULL))
        warnings = run('report', 'files', 'log', '--strict').stderr.decode()
        same(re.findall(r'(?:Add|Give strace) (-\w+)', warnings), missing)
    assert all(row['busy_ns'] is None for row in ask('report', 'files', 'log'))

    trace(*command, flags=['-ff', *USUAL[1:]], log='parts/log', stderr=subprocess.DEVNULL)
    check_juggler('parts')
    for quiet in ([], ['-q']):
        with open('errors', 'w') as errors:
            trace(*command, flags=[*USUAL, *quiet], log=None, stderr=errors)
        check_juggler('errors')
        same(len(ask('report', 'threads', 'errors', '--strict')), 3)


def test_as_users_save_it():
    build_wasteful()
    text = Path(trace('./wasteful')).read_bytes()
    clean = ask('report', 'file-ops', 'log')
    for variant in (text.replace(b'\n', b'\r\n'), b'\xef\xbb\xbf' + text, gzip.compress(text), text.rstrip(),
                    text.replace(b'\n', b'\r')):
        same(ask('report', 'file-ops', '-', '--strict', stdin=variant), clean)
    cut = text[:text.index(b'often.bin')]
    assert b'cut short' in run('info', '-', '--strict', stdin=cut, status=3).stderr
    same(ask('report', 'file-ops', '-', stdin=cut),
         clean[:[row['path'] for row in clean].index(os.path.abspath('often.bin'))])
    assert b'UTF-16' in run('info', '-', stdin=text.decode().encode('utf-16'), status=3).stderr


def test_midnight_and_replaced_files():
    read = 'read(3</a>, ""..., 8192) = 8192 <0.5>'
    lines = ['openat(AT_FDCWD</>, "a", O_RDONLY) = 3</a> <0.1>', read, 'close(3</a>) = 0 <0.1>']
    lines = [*lines, 'rename("/b", "/a") = 0 <0.1>', *lines, *lines]
    log = ''.join(f'7 {f"23:59:5{7 + i}" if i < 3 else f"00:00:0{i - 3}"}.0 {line}\n' for i, line in enumerate(lines))
    same([(row['reread_bytes'], row['busy_ns']) for row in ask('report', 'files', '-', stdin=log.encode())],
         [(8192, 2100000000), (0, 100000000)])
    same(ask('info', '-', stdin=log.encode())['duration_ns'], 9100000000)


def test_names_of_arguments():
    same(cells(ask('report', 'files', INPUTS / 'arg-names.strace'), 'reads read_bytes reread_bytes'),
         [[2, 16384, 8192]])
    assert 'never-closed' not in {row['kind'] for row in ask('report', 'findings', INPUTS / 'arg-names.strace')}


def test_log_after_other_output_or_in_colour():
    plain = samples.strace(b'a')
    Path('log').write_bytes(plain)
    rows = ask('report', 'files', 'log')
    for text in b'make: Entering directory\n' * 100 + plain, re.sub(rb' (\w+)\(', b' \x1b[33m\\1\x1b[0m(', plain):
        Path('log').write_bytes(text)
        same(ask('report', 'files', 'log'), rows)


def test_threads_that_name_themselves():
    trace(sys.executable, '-c', 'import ctypes, threading\n'
          'threading.Thread(target=lambda: ctypes.CDLL(None).prctl(15, b"GC Thread#0")).start()')
    assert 'GC Thread#0' in {row['name'] for row in ask('report', 'threads', 'log')}


def test_latencies():
    Path('log').write_text('1.0 open("/a", O_RDONLY) = 3 <0.5>\n'
                           + ''.join(f'{2 + i}.0 read(3, "", 9) = 9 <{each}>\n' for i,
                                     each in enumerate(['0.001'] * 3 + ['0.2'])))
    first, last = (row for row in ask('report', 'file-latencies', 'log') if row['count'])
    same([(row['from_ns'] <= time < row['to_ns'], row['count']) for row, time in ((first, 10**6), (last, 2 * 10**8))],
         [(True, 3), (True, 1)])


def test_folder_of_several_logs():
    for log in ('one.strace', 'two.strace'):
        trace('true', log=log)
    assert b'several traces' in run('info', '.', status=3).stderr


main(globals())
