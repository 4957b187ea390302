"""Disassembly, against objdump and perf annotate."""

import re
import shutil
import struct
import subprocess
from pathlib import Path

from harness import ask, cells, main, run, same
from recording import SPIN, perf, record
from samples import PID, perf_stream

LOOP = """
int helper (int);
static inline int twice (int x) { return helper (x) * 2; }
int walk (int n) { int sum = 0; for (int i = 0; i < n; i++) sum += twice (i); return sum; }
"""


def disassemble(binary, function):
    text = subprocess.run(['llvm-objdump', f'--disassemble-symbols={function}', '--no-show-raw-insn', binary],
                          check=True, capture_output=True, text=True).stdout
    return {int(address, 16): rest for address, rest in re.findall(r'(?m)^ +([0-9a-f]+):\s+(.*)', text)}


def sample_at(binary, address):
    """The binary's offsets must be its addresses."""
    name = str(Path(binary).resolve()).encode()
    Path('a').write_bytes(perf_stream([(1, struct.pack('<IIQQQ', PID, PID, 0x100000, 0x100000, 0) + name + b'\0'),
                                       (9, struct.pack('<QIIQQ', 0x100000 + address, PID, PID, 1, 1000))]))
    return 'a'


def build_library(source, target='x86_64', name='a.c'):
    Path(name).write_text(source)
    subprocess.run(['clang', f'--target={target}-linux-gnu', '-O1', '-g', '-shared', '-fPIC', '-nostdlib',
                    '-fuse-ld=lld',
                    '-Wl,-z,separate-loadable-segments', name, '-o', 'lib.so'], check=True)
    return 'lib.so'


def test_samples_agree_with_perf_annotate():
    record()
    [hottest] = ask('report', 'profile', 'perf.data', '--limit=1')
    rows = ask('report', 'instructions', 'perf.data')
    listing = subprocess.run(['objdump', f'--disassemble={hottest["name"]}', '--no-show-raw-insn', 'spin'], check=True,
                             capture_output=True, text=True).stdout
    same([row['address'] for row in rows], ['0x' + each for each in re.findall(r'(?m)^ +([0-9a-f]+):', listing)])

    annotated = perf('annotate', '-iperf.data', '--stdio', '--show-nr-samples', '-s', hottest['name']).stdout.decode()
    same({row['address']: row['samples'] for row in rows if row['samples']},
         {'0x' + address: int(count) for count,
          address in re.findall(r'(?m)^ +([1-9]\d*) +: +([0-9a-f]+):', annotated)})
    same(sum(row['samples'] for row in rows), hottest['samples'])
    assert all(row['file'] == str(SPIN) and row['line'] for row in rows)


def test_jumps_calls_and_inlining_on_both_architectures():
    for target in ('x86_64', 'aarch64'):
        expected = disassemble(build_library(LOOP, target), 'walk')
        rows = ask('report', 'instructions', sample_at('lib.so', list(expected)[3]), '--function=walk')
        same([int(row['address'], 16) for row in rows], list(expected))
        same([row['samples'] for row in rows], [int(index == 3) for index in range(len(rows))])
        same(cells([row for row in rows if row['callee']], 'callee inlined line'), [['helper@plt', 'twice', 3]])

        targets = {int(match[1], 16) for text in expected.values() if (match := re.search(r'0x(\w+) <walk\+', text))}
        assert targets
        same({int(row['address'], 16) for row in rows if row['jumps'].endswith('>')}, targets)


def test_instructions_that_capstone_lacks_keep_their_length():
    build_library(""".intel_syntax noprefix
        .globl walk; .type walk, @function
        walk: vpdpbusd zmm1, zmm2, [rax + 64]; kmovd k1, eax; vpternlogd zmm1, zmm2, zmm3, 254; serialize; ret
        .size walk, . - walk
        """, name='a.s')
    expected = list(disassemble('lib.so', 'walk'))
    same([int(row['address'], 16) for row in ask('report', 'instructions', sample_at('lib.so', expected[0]))], expected)


def test_only_the_recorded_build_is_used():
    record('--no-buildid-cache')
    Path('kept').mkdir()
    shutil.copy('spin', 'kept')
    subprocess.run(['objcopy', '--only-keep-debug', 'spin', 'spin.debug'], check=True)
    expected = ask('report', 'instructions', 'perf.data')

    Path('spin').unlink()
    assert b'binary was not found' in run('report', 'instructions', 'perf.data', '--module=spin', status=3).stderr
    subprocess.run(['cc', '-O2', '-g', '-pthread', SPIN, '-o', 'spin'], check=True)
    assert b'not the recorded build' in run('report', 'instructions', 'perf.data', '--module=spin', status=3).stderr
    same(ask('report', 'instructions', 'perf.data', '--symbol-path=kept'), expected)


main(globals())
