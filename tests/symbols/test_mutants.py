"""Debug files with random damage. At worst a module fails."""

import collections
import random
import struct
from pathlib import Path

import debug_files
import samples
from harness import SYMBOLS, TRACES, ask, main, need_traces, same

BATCH = 100
IMAGE_SIZE = 0x100000


def mutate(data, generator):
    data = bytearray(data)
    used = [at for at in generator.choices(range(len(data) - 8), k=200) if any(data[at:at + 8])]
    for at in used[:generator.choice([1, 2, 8, 40])]:
        word = generator.choice([generator.randbytes(1), b'\0' * 4, b'\xff' * 4, b'\xff' * 8, b'\x80' * 8,
                                 bytes([data[at] ^ 1 << generator.randrange(8)])])
        data[at:at + len(word)] = word
    return data[:generator.randrange(len(data))] if generator.random() < 0.05 else data


def resolve(files):
    """Each file is a module of one profile, with samples all over the start of its image."""
    records = []
    for number, data in enumerate(files):
        path, base = Path(f'module{number}').resolve(), (number + 1) * IMAGE_SIZE
        path.write_bytes(data)
        records.append((1, struct.pack('<IIQQQ', 1, 1, base, IMAGE_SIZE, 0) + bytes(path) + b'\0'))
        records += [(9, struct.pack('<QIIQQ', base + offset, 1, 1, 1, 1)) for offset in range(0, 0x1400, 24)]
    Path('trace').write_bytes(samples.perf_stream(records))
    return [module['status'] for module in ask('report', 'modules', 'trace', env={'ASAN_OPTIONS': 'detect_leaks=0'})]


def check(paths, count):
    originals = [path.read_bytes() for path in paths]
    generator = random.Random(1)
    statuses = collections.Counter()
    assert 'failed' not in resolve(originals)
    for _ in range(count // BATCH):
        statuses.update(resolve(mutate(generator.choice(originals), generator) for _ in range(BATCH)))
    print('#', dict(statuses))
    same(statuses.total(), count)
    assert statuses['loaded'] > 0 and statuses['failed'] > 0


def test_files_from_our_compilers():
    debug_files.build_for_windows()
    check([*debug_files.build_elf_variants(), Path('b.pdb')], 1400)


def test_files_from_elsewhere():
    need_traces()
    check([SYMBOLS / 'libSampleGame.so', TRACES / 'symbol-files/WriteArgument.pdb',
           TRACES / 'symbol-files/linux-crash.sym'], 600)


main(globals())
