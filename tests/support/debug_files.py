"""Debug files of each kind, from real compilers where Debian has one."""

import shutil
import struct
import subprocess
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[1] / 'symbols/programs'

BREAKPAD = b'\r\n'.join([
    b'\xef\xbb\xbfMODULE Linux x86_64 ' + b'A' * 33 + b' a', b'FILE 0 a.c', b'FILE 1 a b.h',
    b'INLINE_ORIGIN 0 inner(int, int)', b'FUNC 10 20 0 outer', b'INLINE 0 7 0 0 12 2 18 4', b'10 8 6 0',
    b'18 8 3 1', b'PUBLIC 40 0 tail ', b''])
UNREAL_SYM = (struct.pack('<I', 4)
              + b''.join(struct.pack('<QIII', *record) for record in [
                  (0x10, 5, 0, 4), (0x18, 0, 0, 4), (0x20, 2 ** 32 - 1, 2 ** 32 - 1, 9), (0x30, 1, 0, 4)])
              + b'a.c\nTick\n?????????????\n')


def shell(command):
    subprocess.run(command, shell=True, check=True, capture_output=True)


def build(compiler, flags='', output='a'):
    for source in PROGRAMS.iterdir():
        shutil.copy(source, '.')
    shell(f'{compiler} -O2 -g {flags} -c main.cpp shapes.cpp')
    shell(f'{compiler} -O2 -g {flags} -nostdlib -Wl,--build-id,-e,start main.o shapes.o -o {output}')
    return Path(output)


def build_for_windows():
    """Makes a.exe and b.pdb."""
    build('clang++')
    shell('clang++ --target=x86_64-pc-windows-msvc -O2 -g -gcodeview -c main.cpp shapes.cpp')
    shell('lld-link /debug /nodefaultlib /entry:start /subsystem:console /out:a.exe /pdb:b.pdb main.o shapes.o')


def build_elf_variants():
    variants = [build(compiler, f'{flags} -Wl,-z,noseparate-code', f'elf{number}')
                for number, (compiler, flags) in enumerate([
                    ('g++', '-gdwarf-5'), ('g++', '-gdwarf-3 -fno-asynchronous-unwind-tables -fno-exceptions'),
                    ('g++', '-gdwarf64'), ('g++', '-gz'), ('clang++', '-gdwarf-5 -ffunction-sections'),
                    ('clang++', '-gdwarf-4 --target=i386-linux-gnu -fuse-ld=lld'), ('clang++', '-gsplit-dwarf')])]
    shell('objcopy --compress-debug-sections=zstd elf0 zstd && cp elf0 dwz && dwz dwz && objcopy -g elf0 table && '
          'xz -f table && objcopy -S --add-section .gnu_debugdata=table.xz --add-gnu-debuglink=elf0 elf0 mini')
    return [*variants, Path('zstd'), Path('dwz'), Path('mini')]
