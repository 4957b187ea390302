"""Compressed files, and zip and tar files that hold a trace or its folder."""

import bz2
import gzip
import io
import lzma
import random
import shutil
import subprocess
import tarfile
import zipfile
from pathlib import Path

import samples
from harness import ask, list_diagnostics, main, run, same


def compress_with_zstd(data):
    return subprocess.run(['zstd'], input=data, capture_output=True, check=True).stdout


COMPRESSORS = (gzip.compress, bz2.compress, lzma.compress, compress_with_zstd)


def summarise(trace, **options):
    return {key: value for key, value in ask('info', trace, **options).items() if key != 'properties'}


def list_cache():
    return list(Path('cache').glob('tracelathe/*'))


def test_every_format_in_every_compression():
    for make in samples.FILES.values():
        expected = summarise('-', stdin=make(b'a'))
        for compress in COMPRESSORS:
            same(summarise('-', stdin=compress(make(b'a'))), expected)


def test_damage_is_never_silent():
    generator = random.Random(1)
    text = b''.join(b'main;f%d %d\n' % (generator.getrandbits(40), i + 1) for i in range(100000))
    for compress in COMPRESSORS:
        whole = compress(text)
        middle = len(whole) * 3 // 4
        for damaged in (whole[:middle], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1:]):
            assert b'compressed data is' in run('info', '-', '--strict', stdin=damaged, status=3).stderr or \
                b'compressed data is' in run('info', '-', stdin=damaged).stderr, compress


def test_a_trace_or_its_folder():
    Path('run').mkdir()
    folder = samples.write_ctf(Path('run/ctf é'), b'a')
    Path('run/README').write_text('Notes')
    Path('single').mkdir()
    Path('single/a.db').write_bytes(samples.rocpd(b'a'))
    for content, original in (('run', folder), ('single', 'single/a.db')):
        for kind in ('zip', 'tar', 'gztar', 'xztar', 'bztar'):
            archive = shutil.make_archive('packed', kind, '.', content)
            same(summarise(archive), summarise(original))
            same(summarise('-', stdin=Path(archive).read_bytes()), summarise(original))
    same(list_cache(), [])


def test_members_stay_in_the_cache():
    outside = Path('outside').resolve()
    outside.mkdir()
    with tarfile.open('trace.tar', 'w') as archive:
        link = tarfile.TarInfo('link')
        link.type, link.linkname = tarfile.SYMTYPE, str(outside)
        archive.addfile(link)
        for name, content in ((f'{outside}/a', b'a'), ('../../../outside/b', b'b'), ('link/c', samples.strace(b'a'))):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    same(ask('info', 'trace.tar')['properties']['FilesRead'], 'link/c')
    same([list(outside.iterdir()), list_cache()], [[], []])


def write_zip(**members):
    with zipfile.ZipFile('trace.zip', 'w', zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return 'trace.zip'


def test_refusals_name_the_cause():
    for members, cause in (({'a': 'x', 'b': 'y'}, 'no trace in it'),
                           ({'a': samples.perf(b'a'), 'b': samples.perf(b'b')}, 'several traces'),
                           ({'a': Path(write_zip(a='x')).read_bytes()}, 'another archive')):
        assert cause in run('info', write_zip(**members), status=3).stderr.decode()
    assert 'inflation-limit' in list_diagnostics(write_zip(a=samples.strace(b'a'), b=bytes(100 << 20)))
    assert 'inflation-limit' in [each['kind'] for each in ask(
        'info', '-', stdin=compress_with_zstd(samples.strace(b'a') + b'\n' * (100 << 20)))['diagnostics']]
    same(list_cache(), [])


def test_a_cut_archive_keeps_what_is_readable():
    Path('stacks').write_text(''.join(f'main;f{number:05} 1\n' for number in range(2000)))
    whole = Path(shutil.make_archive('packed', 'tar', '.', 'stacks')).read_bytes()
    Path('cut.tar').write_bytes(whole[:whole.index(b'main;f01500')])
    assert 1400 < ask('info', 'cut.tar')['samples'] <= 1500
    run('info', 'cut.tar', '--strict', status=3)


main(globals())
