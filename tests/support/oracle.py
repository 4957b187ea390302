"""Compares tracelathe-cli symbolize with llvm-symbolizer, for the tests and the benchmark."""

import json
import os
import random
import subprocess
from pathlib import Path

Frame = tuple[str, str, int]


def pick_addresses(binary: Path, count: int) -> list[int]:
    """Draws seeded random addresses from the functions that llvm-nm lists."""
    listing = subprocess.run(['llvm-nm', '--print-size', '--defined-only', binary],
                             check=True, capture_output=True, text=True).stdout
    rows = [line.split() for line in listing.splitlines()]
    functions = [(int(row[0], 16), int(row[1], 16)) for row in rows
                 if len(row) == 4 and row[2] in 'tTW' and int(row[1], 16) > 0]
    generator = random.Random(1)
    chosen = generator.choices(functions, [size for _, size in functions], k=count)
    return [start + generator.randrange(size) for start, size in chosen]


def to_input(addresses: list[int]) -> str:
    return ''.join(f'{address:#x}\n' for address in addresses)


def ask_llvm(binary: Path, addresses: list[int], *options: str) -> list[list[Frame]]:
    output = subprocess.run(['llvm-symbolizer', '--inlines', '--no-demangle', '--output-style=JSON',
                             f'--obj={binary}', *options],
                            input=to_input(addresses), check=True, capture_output=True, text=True).stdout
    return [[(frame['FunctionName'], frame['FileName'], frame['Line']) for frame in json.loads(line)['Symbol']]
            for line in output.splitlines()]


def ask_tracelathe(cli: Path, binary: Path, addresses: list[int], *options: str) -> list[list[Frame]]:
    output = subprocess.run([cli, 'symbolize', '--no-demangle', '--format=json', binary, *options],
                            input=to_input(addresses), check=True, stdout=subprocess.PIPE, text=True).stdout
    chains: list[list[Frame]] = []
    for row in json.loads(output):
        if row['depth'] == 0:
            chains.append([])
        chains[-1].append((row['function'] or '', row['file'] or '', row['line'] or 0))
    return chains


def essence(chain: list[Frame]) -> list[Frame]:
    """Drops what the two tools spell differently by design.

    llvm-symbolizer names the outermost frame from the symbol table, so that aliases and clone suffixes differ.
    With no line it also takes a file name from that table. Relative folders are joined differently.
    """
    return [(name if depth + 1 < len(chain) else '', os.path.basename(file) if line else '', line)
            for depth, (name, file, line) in enumerate(chain)]


def find_differences(addresses: list[int], ours: list[list[Frame]], theirs: list[list[Frame]]) -> list[str]:
    assert len(addresses) == len(ours) == len(theirs)
    return [f'{address:#x}: {mine} != {other}' for address, mine, other in zip(addresses, ours, theirs)
            if essence(mine) != essence(other)]
