"""Two functions are one row only if they are the same function, and code of every kind has a name."""

import re
import subprocess
from pathlib import Path

from debug_files import shell
from harness import ask, main, same
from recording import record_command

LAMBDAS = """
template <class F> __attribute__ ((noinline))
double run (long n, F f) { double s = 1; while (n--) s = f (s); return s; }
namespace {
struct Parser { double step (double s) { return s * 1.5 + 1; } };
struct Writer { double step (double s) { return s / 1.7 + 2; } };
}
int main (int n, char **) {
  return run (n, [] (double s) { return s * 1.1 + 3; })
    + run (n, [] (double s) { return s / 1.3 + 4; })
    + run (n, [] (double s) { return Parser ().step (s) * s; })
    + run (n, [] (double s) { return Writer ().step (s) * s; });
}"""

ZIG_UNIT = """
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, producer: "zig 0.14.0", emissionKind: FullDebug)
!1 = !DIFile(filename: "a.zig", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}"""

ZIG_FUNCTION = """
define i32 @"a.Grid(TYPE).fill"() !dbg !ID { ret i32 ID, !dbg !DILocation(line: 2, scope: !ID) }
!ID = distinct !DISubprogram(name: "fill", linkageName: "a.Grid(TYPE).fill", file: !1, line: 2, unit: !0,
                             type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)"""


def disassemble(binary):
    return subprocess.run(['llvm-objdump', '-d', binary], capture_output=True, text=True, check=True).stdout


def list_names(binary):
    addresses = re.findall(r'^ *([0-9a-f]+):', disassemble(binary), re.M)
    return {row['function'] for row in ask('symbolize', binary, stdin='\n'.join(addresses).encode())} - {None}


def test_lambdas_and_methods_of_one_name():
    Path('a.cpp').write_text(LAMBDAS)
    shell('g++ -O2 -g a.cpp -o a')
    names = list_names('a')
    same(len([name for name in names if name.endswith('::operator()')]), 4)
    assert {'(anonymous namespace)::Parser::step', '(anonymous namespace)::Writer::step'} <= names, names


def test_static_functions_of_one_name():
    """With several functions to describe, GCC puts their file's number in the abbreviation."""
    spin = 'static inline void %s (long n) { while (n--) __asm__ volatile (""); }\n'
    for name, other in ('a', 'int main (void) { first (1); second (1); b (); '), ('b', 'void b (void) { '):
        Path(f'{name}.c').write_text('void b (void);\n' + spin % 'first' + spin % 'second' + spin % 'helper'
                                     + other + 'helper (100000000); }')
    shell('gcc -O2 -g a.c b.c -o a')
    record_command('./a')
    same(sorted(Path(row['file']).name
                for row in ask('report', 'profile', 'perf.data', '--inlines=yes', '--match=helper')),
         ['a.c', 'b.c'])


def test_generic_functions_of_zig():
    """Zig gives each instance the same short name in DWARF, and a linkage name that is not mangled."""
    Path('a.ll').write_text(ZIG_UNIT + ''.join(ZIG_FUNCTION.replace('TYPE', kind).replace('ID', number)
                                               for kind, number in (('u32', '3'), ('u64', '4'))))
    shell('clang -shared -nostdlib a.ll -o a')
    same(list_names('a'), {'a.Grid(u32).fill', 'a.Grid(u64).fill'})


def test_stubs():
    Path('a.c').write_text('#include <stdlib.h>\nint main (int count) { return labs (count); }')
    for flags in '', '-fcf-protection -Wl,-z,ibtplt', '-fuse-ld=lld':
        shell(f'cc -fno-builtin {flags} a.c -o a')
        address = re.search(r'callq?\s+0x(\w+)', disassemble('a').split('<main>:')[1])[1]
        same(ask('symbolize', 'a', address)[0]['function'], 'labs@plt')


def test_d():
    Path('a.nm').write_text('0000000000001000 0000000000000020 T _D4game5level9loadLevelFiZi\n')
    same(ask('symbolize', 'a.nm', '1004')[0]['function'], 'game.level.loadLevel(int)')


def test_windows_library_with_dwarf():
    Path('a.c').write_text('int\nstart (int n) { return n + 1; }')
    shell('clang --target=x86_64-w64-mingw32 -gdwarf-4 -c a.c && lld-link /debug:dwarf /dll /noentry /nodefaultlib'
          ' /export:start /out:a.dll a.o')
    row = ask('symbolize', 'a.dll', '1000')[0]
    same((row['function'], row['line']), ('start', 2))


main(globals())
