"""Each kind of symbol file, against llvm-symbolizer."""

import os
from pathlib import Path

import oracle
from debug_files import BREAKPAD, UNREAL_SYM, build, build_for_windows, shell
from harness import CLI, TRACES, ask, main, need_traces, read_json, run, same


def check(binary, reference=None):
    addresses = sorted(set(oracle.pick_addresses(reference or binary, 2000)))
    theirs = oracle.ask_llvm(reference or binary, addresses)
    assert max(map(len, theirs)) == 3
    same(oracle.find_differences(addresses, oracle.ask_tracelathe(CLI, binary, addresses), theirs), [])


def test_dwarf_versions():
    for compiler in ('g++', 'clang++'):
        for flags in ('-gdwarf-2', '-gdwarf-3', '-gdwarf-4 -no-pie', '-gdwarf-5 -ffunction-sections', '-gdwarf64'):
            check(build(compiler, flags))


def test_other_targets():
    for target in ('i386-linux-gnu', 'aarch64-linux-gnu'):
        check(build('clang++', f'--target={target} -fuse-ld=lld'))


def test_compressed_and_separate():
    plain = build('g++')
    for method in ('zlib', 'zlib-gnu', 'zstd'):
        shell(f'objcopy --only-keep-debug --compress-debug-sections={method} a other-name')
        shell('objcopy --strip-all --add-gnu-debuglink=other-name a stripped')
        check(Path('stripped'), plain)


def test_dwz():
    plain = build('g++')
    shell('cp a b && cp a c && dwz -m common -M common b c')
    check(Path('b'), plain)


def test_split_units():
    for compiler in ('g++', 'clang++'):
        for version in (4, 5):
            plain = build(compiler, f'-gdwarf-{version}', 'plain')
            split = build(compiler, f'-gdwarf-{version} -gsplit-dwarf', f'{compiler}{version}')
            check(split, plain)
            if (compiler, version) != ('g++', 5):  # which no packager in Debian 12 reads
                shell(f'llvm-dwp main.dwo shapes.dwo -o {split}.dwp && rm *.dwo')
                check(split, plain)


def test_symbol_table_and_mini_debug_info():
    address = hex(oracle.pick_addresses(build('g++'), 1)[0])
    name = oracle.ask_llvm(Path('a'), [int(address, 16)], '--demangle')[0][-1][0]
    shell('objcopy --strip-debug a table && xz -k table && objcopy -S --add-section .gnu_debugdata=table.xz a mini')
    os.remove('a')
    for binary in ('table', 'mini'):
        same([row['function'] for row in ask('symbolize', binary, address)], [name])


def test_pdb_from_clang():
    build_for_windows()
    addresses = list(range(0x1000, 0x1040))
    theirs = oracle.ask_llvm(Path('a.exe'), addresses, '--relative-address')
    assert max(map(len, theirs)) == 3
    for binary in ('a.exe', 'b.pdb'):
        # Inside an inlined call, llvm-symbolizer 14 can give the line of the next row, as llvm-pdbutil shows.
        same([([name for name, _, _ in chain], chain[-1]) for chain in oracle.ask_tracelathe(CLI, binary, addresses)],
             [([name for name, _, _ in chain], chain[-1]) for chain in theirs])


def test_pdb_and_breakpad_from_msvc():
    """llvm-symbolizer 14 misses most of MSVC's inline sites, so only the outermost frames are compared."""
    need_traces()
    for name in ('crash.pdb', 'CrashWithException.pdb', 'WriteArgument.pdb', 'CrashWithException.pdb.sym'):
        known = read_json(TRACES / 'symbol-files' / f"{name.split('.')[0]}.expected.json")['addresses']
        ours = oracle.ask_tracelathe(CLI, TRACES / 'symbol-files' / name, [int(a['address'], 16) for a in known])
        agreeing = sum(chain[-1][1:] == (address['frames'][-1]['file'], address['frames'][-1]['line'])
                       for chain, address in zip(ours, known))
        assert agreeing >= 0.9 * len(known), (name, agreeing, len(known))


def test_breakpad_inlines():
    Path('a.sym').write_bytes(BREAKPAD)
    same(oracle.ask_tracelathe(CLI, Path('a.sym'), [0x19, 0x30, 0x44]),
         [[('inner(int, int)', 'a b.h', 3), ('outer', 'a.c', 7)], [('', '', 0)], [('tail', '', 0)]])


def test_unreal_sym():
    Path('a.sym').write_bytes(UNREAL_SYM)
    same(oracle.ask_tracelathe(CLI, Path('a.sym'), [0x19, 0x21, 0x31]),
         [[('Tick', 'a.c', 5)], [('', '', 0)], [('', '', 0)]])
    Path('a.sym').write_bytes(Path('a.sym').read_bytes()[:-3])
    assert b'cut short' in run('symbolize', 'a.sym', '19', status=3).stderr


main(globals())
