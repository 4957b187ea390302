"""Past each limit of docs/limits.md the answer is prompt, small and clear. Up to it, nothing is lost."""

import gzip
import itertools
import json
import struct
import subprocess
from pathlib import Path

import samples
from harness import CLI, ask, main, same

MIB = 1 << 20
IS_SANITIZED = b'libasan' in CLI.read_bytes()

# These catch a hang or a blow-up on a slow machine. A sanitizer reserves terabytes.
GUARD = ['timeout', '120'] if IS_SANITIZED else ['timeout', '20', 'prlimit', f'--data={1024 * MIB}',
                                                 f'--fsize={256 * MIB}']


def open_guarded(content, *options):
    Path('trace').write_bytes(content)
    return subprocess.run([*GUARD, CLI, 'info', 'trace', '--format=json', *options], capture_output=True, text=True)


def accept(content):
    result = open_guarded(content, '--strict')
    assert result.returncode == 0, result.stderr


def refuse(content, cause):
    result = open_guarded(content)
    assert result.returncode in (0, 3) and cause in result.stderr and 'trace”' in result.stderr, result.stderr


def events(items):
    plain = {'ph': 'X', 'name': 'a', 'pid': 1, 'tid': 1, 'ts': 0, 'dur': 1}
    return json.dumps([plain | item for item in items]).encode()


def test_nesting():
    for make in (lambda depth: samples.utrace(b'a', depth),
                 lambda depth: events({'ts': i, 'dur': 2 * (depth - i)} for i in range(depth))):
        accept(make(4096))
        refuse(make(100000), '4096')
    refuse(b'[{"args":' + b'[' * MIB, '256 deep')


def test_slices_that_all_overlap():
    accept(events({'ph': phase, 'cat': 'c', 'id': i, 'ts': i + start}
                  for i in range(10000) for phase, start in (('b', 0), ('e', 20000))))
    same(ask('report', 'timers', 'trace')[0]['count'], 10000)
    samples.write_script('trace', (f'R 0 {i} r{i}' for i in range(200000)))
    same(len(ask('report', 'slices', 'trace')), 200000)


def test_arguments():
    accept(events([{'args': {f'a{i}': i for i in range(255)}}]))
    refuse(events([{'args': {f'a{i}': i for i in range(256)}}]), '255')


def test_depth_of_callstacks():
    def make(depth):
        return samples.perf_stream([(9, struct.pack(f'<QIIQQQ{depth}Q', 1, 1, 1, 1, 1, depth, *range(1, depth + 1)))],
                                   fields=0x127)

    accept(make(4096))
    refuse(make(5000), '4096')


def test_inherited_descriptors():
    def make(count):
        return (b''.join(b'1 1.0 open("/f", O_RDONLY) = %d <0.1>\n' % (i + 3) for i in range(count))
                + b'1 2.0 fork() = 2 <0.1>\n2 3.0 close(3) = 0 <0.1>\n')

    accept(make(4000))
    refuse(make(5000), '4096 descriptors')


def test_threads():
    for make in (lambda count: events({'tid': i} for i in range(count)),
                 lambda count: b''.join(b'%d 1.0 getpid() = 1 <0.1>\n' % (i + 1) for i in range(count)),
                 lambda count: samples.perf_stream((9, struct.pack('<QIIQQ', 1, 1, i + 1, i, 1))
                                                   for i in range(count))):
        accept(make(65535))
        refuse(make(200000), '65535')


def test_length_of_text():
    accept(events([{'name': 'a' * 15 * MIB}]))
    refuse(events([{'name': 'a' * 100 * MIB}]), '16 MiB')
    refuse(b'1 1.0 read(3, "' + b'a' * 100 * MIB + b'", 1) = 1\n', '64 MiB')
    refuse(samples.rocprof_csv(b'a') + b'"' + b'a' * 100 * MIB + b'"\n', 'cut short')


def test_gzip_that_unpacks_without_end():
    for kind, make in samples.FILES.items():
        head = make(b'a')
        accept(gzip.compress(head))
        accept(gzip.compress(head) + bytes(512))

        if kind == 'tltrace':
            head = head[:-9]  # Nothing is read after the last chunk, which says that the recording ended.
        head, filler = (head[:-1], b' ') if head.startswith(b'{') else (head, b'\n' if b'\0' not in head else b'\1')
        result = open_guarded(gzip.compress(head) + gzip.compress(filler * 16 * MIB) * 1024)
        assert result.returncode in (0, 3) and ('unpacks to' in result.stderr or '16 MiB' in result.stderr
                                                or 'day of samples' in result.stderr or 'is malformed' in result.stderr
                                                or 'cut short or damaged' in result.stderr
                                                or 'is cut short or invalid' in result.stderr
                                                or 'rest of the recording is lost' in result.stderr), (kind, result)


def test_zstd_that_unpacks_without_end():
    """The stream is of blocks that repeat one byte 131,072 times, which reads as records of an unknown type."""
    blocks = b'\x02\x00\x10\x40' * 16000
    pieces = itertools.chain([b'\x28\xb5\x2f\xfd\x00\x58'], [blocks] * 50)
    refuse(samples.perf(b'a') + b''.join(struct.pack('<IHH', 81, 0, 8 + len(piece)) + piece for piece in pieces),
           'unpacks to')


def test_samples_that_are_only_claimed():
    run_of_samples = samples.symbian_number(0) + samples.symbian_number(4_000_000_000)
    refuse(samples.symbian(b'a') + run_of_samples, 'day of samples')
    same(open_guarded(samples.symbian(b'a') + run_of_samples, '--strict').returncode, 3)


def test_names_and_paths_keep_to_the_memory_budget():
    count = 300000
    events = (f'{{"ph":"X","name":"Load /Game/Asset{i}","ts":{2 * i},"dur":1,"pid":1,"tid":1}}' for i in range(count))
    Path('names').write_text(f'[{",".join(events)}]')
    Path('paths').write_text(''.join(f'1 {1000 + i}.0 read(3</data/file{i}>, "", 9) = 9 <0.1>\n' for i in range(count)))
    limit = [] if IS_SANITIZED else ['prlimit', f'--data={48 * MIB}']
    for report, trace in ('timers', 'names'), ('files', 'paths'):
        result = subprocess.run([*limit, CLI, 'report', report, trace, '--memory-budget=8M', '--format=csv'],
                                capture_output=True, timeout=120)
        same((result.returncode, result.stdout.count(b'\n') - 1), (0, count))


def test_running_out_of_memory_is_a_sentence():
    """A string is read whole, outside the budget. A sanitizer cannot run under the limit, so there it must load."""
    Path('long').write_text(f'[{{"ph":"X","name":"{"n" * 15 * MIB}","ts":1,"dur":1}}]')
    for size in 4 * MIB, 24 * MIB:
        limit = [] if IS_SANITIZED else ['prlimit', f'--data={size}']
        result = subprocess.run([*limit, CLI, 'info', 'long'], capture_output=True, text=True, timeout=120)
        same((result.returncode, result.stderr[:31]),
             (0, '') if IS_SANITIZED else (3, 'tracelathe-cli: Memory ran out.'))


main(globals())
