"""Makes a profile of a program the size of an Unreal editor: 1,000 modules, of which one has over 1 GB of DWARF."""

import random
import struct
import subprocess

import samples

N_MODULES = 1000
N_SAMPLES = 200000


def compile_unit(path, n_functions):
    """All of it is static, so that one object can be linked any number of times. As in an engine, most of the debug
    data describes types."""
    members = ''.join(f'int member{i};' for i in range(60))
    source = ''.join(f'struct Type{i} {{ {members} }};\n'
                     f'static inline int inner{i}(struct Type{i} *p) {{ return p->member1 * {i} + p->member9; }}\n'
                     f'__attribute__((used)) static int outer{i}(struct Type{i} *p) {{ return inner{i}(p) / 7; }}\n'
                     for i in range(n_functions))
    path.with_suffix('.c').write_text(source)
    subprocess.run(['clang', '-g', '-O1', '-fPIC', '-c', path.with_suffix('.c'), '-o', path], check=True)
    return path


def link(path, objects):
    """Returns the address, the size and the file offset of the code."""
    subprocess.run(['ld.lld', '-shared', '-o', path, *objects], check=True)
    sections = subprocess.run(['readelf', '-SW', path], check=True, capture_output=True, text=True).stdout
    address, offset, size = (int(word, 16) for word in sections.split(' .text ')[1].split()[1:4])
    return address, size, offset


def generate(folder):
    trace, rng = folder / 'editor.data', random.Random(1)
    if trace.exists():
        return trace
    folder.mkdir(exist_ok=True)
    paths = [folder / f'libModule{i}.so' for i in range(N_MODULES)]
    unit = compile_unit(folder / 'unit.o', 600)
    codes = [link(paths[0], [unit] * 2600), *[link(paths[1], [unit])] * (N_MODULES - 1)]
    for path in paths[2:]:
        path.write_bytes(paths[1].read_bytes())
    assert paths[0].stat().st_size > 10**9

    def draw_address():
        module = 0 if rng.random() < 0.5 else rng.randrange(N_MODULES)
        return (module + 1 << 32) + codes[module][0] + rng.randrange(codes[module][1])

    records = [(1, struct.pack('<IIQQQ', 1, 1, (i + 1 << 32) + address, size, offset) + bytes(path) + b'\0')
               for i, (path, (address, size, offset)) in enumerate(zip(paths, codes))]
    records += [(9, struct.pack('<QIIQQ', draw_address(), 1, 1, 10**5 * i, 1000)) for i in range(N_SAMPLES)]
    trace.write_bytes(samples.perf_stream(records))
    return trace
