"""Compares a trace with its packed file, and takes packed files apart."""

import sqlite3
import struct
import subprocess
from contextlib import closing
from pathlib import Path

from harness import ask, run, same

MAGIC = b'\x89TLPACKD'
HEADER_SIZE = len(MAGIC) + 4
LARGEST_BLOCK = 1 << 17


def read_reports(trace, *options):
    """Every report's rows by its name. An export asks them all of one load."""
    run('export', trace, '-o', 'reports.db', *options)
    with closing(sqlite3.connect('reports.db')) as database:
        return {name: database.execute(f'SELECT * FROM "{name}"').fetchall()
                for name, in database.execute('SELECT name FROM sqlite_master').fetchall()}


def check_round_trip(trace, *options):
    """The packed file is read without the options, so with no symbols and no other recordings at hand."""
    Path('packed').mkdir(exist_ok=True)
    run('pack', trace, '-o', 'packed/a.tltrace', *options)
    original, packed = read_reports(trace, *options), read_reports('packed/a.tltrace')
    same(sorted(packed), sorted(original))
    for name, rows in original.items():
        try:
            same(packed[name], rows)
        except AssertionError as failure:
            raise AssertionError(f'{trace}: {name}: {failure}') from None
    same(ask('info', 'packed/a.tltrace')['diagnostics'], ask('info', trace, *options)['diagnostics'])


def list_chunks(data):
    position = HEADER_SIZE
    while position < len(data):
        size, = struct.unpack_from('<I', data, position)
        yield subprocess.check_output(['zstd', '-dc'], input=data[position + 4:position + 4 + size])
        position += 4 + size


def take_number(data):
    size = next(index for index, byte in enumerate(data) if byte < 0x80) + 1
    return sum((byte & 0x7f) << 7 * index for index, byte in enumerate(data[:size])), data[size:]


def list_sections(data):
    for chunk in list_chunks(data):
        while chunk:
            name, chunk = chunk.split(b'\0', 1)
            size, chunk = take_number(chunk)
            yield name, chunk[:size]
            chunk = chunk[size:]


def store(chunks, version=1):
    """A file whose frames have neither compression nor checksums, so that any of its bytes can be changed."""
    data = MAGIC + struct.pack('<I', version)
    for chunk in chunks:
        frame = struct.pack('<IBI', 0xfd2fb528, 0xa0, len(chunk))
        for start in range(0, len(chunk), LARGEST_BLOCK):
            block = chunk[start:start + LARGEST_BLOCK]
            frame += (len(block) << 3 | (start + len(block) == len(chunk))).to_bytes(3, 'little') + block
        data += struct.pack('<I', len(frame)) + frame
    return data
