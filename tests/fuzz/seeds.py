"""seeds.py FOLDER: writes the seeds of each parser to FOLDER/TARGET/PARSER."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import debug_files
import packs
import samples
from harness import BUILD, run

ROOT = Path(__file__).resolve().parents[2]
SYMBIAN = (b'From    \\epoc32\\release\\euser.dll\r\n\r\n80000010    0020    User::Wait()  a.o(.text)\r\n'
           b'80000040    0004    Table (.data)\r\n\r\nFrom    \\epoc32\\release\\app.exe\r\n\r\n'
           b'00000010    0020    E32Main()\r\n00000040    0020    Run()\r\n')
OBY = b'file=\\epoc32\\release\\app.exe "\\sys\\bin\\app.exe"\r\ndata[0x1] = a\\b c\r\n'
QUESTIONS = [b'timers\nfrom=mark:W*#1\nto=20ms\nsort=count:desc\nlimit=2\nthread=W?rk\nexact=',
             b'allocations\nrule=leaks\nat=1ms\nat=2ms\nat=30ms\nby=tag,function,size\nskip-frames=Malloc*',
             b'file-groups\nby=folder,metadata\nregion=Work\npath=Work', b'call-tree\nbottom-up=\nframe=1',
             b'profile\nby=address\naddresses=10000+100\nbucket-size=16\ncutoff=2\nevent=0\ninlines=no',
             b'activity\nperiod=1ms', b'logs\nlevel=warning\nmatch=*k']


def record_with_perf():
    for options in (['-g'], ['-z', '--call-graph', 'dwarf,256'], ['-e', 'task-clock:u', '-d']):
        if subprocess.run(['perf', 'record', '-N', '-F', '500', '-e', 'cpu-clock:u', *options, '-o', 'perf.data',
                           'sha1sum', BUILD / 'tracelathe-cli'], capture_output=True).returncode == 0:
            yield Path('perf.data').read_bytes()


def pack_samples(name):
    yield (ROOT / 'tests/cli/packed-version-1.tltrace').read_bytes()
    for kind in 'utrace', 'tltrace', 'perfetto', 'rocpd':
        Path('sample').write_bytes(samples.FILES[kind](name))
        run('pack', 'sample', '-o', 'packed')
        yield Path('packed').read_bytes()


def make_seeds():
    name = 'Wörk "%s"'.encode()
    seeds = {f'trace/{kind}': [make(name)] for kind, make in samples.FILES.items()}
    seeds['trace/pack'] = [packs.store(packs.list_chunks(data)) for data in pack_samples(name)]
    seeds['trace/perf'] += record_with_perf()
    seeds['trace/tltrace'].append((ROOT / 'tests/recorder/version-1.tltrace').read_bytes())
    seeds['trace/chrome'].append(gzip.compress(b'[{"ph":"X","ts":1,"dur":2,"args":{"BeginNs":1,"EndNs":2}},'))
    seeds['trace/archive'] = [Path(shutil.make_archive('seed', kind, samples.write_ctf(Path(kind), name))).read_bytes()
                              for kind in ('zip', 'tar')]
    seeds['trace/archive'] += [compress(samples.folded(name)) for compress in (bz2.compress, lzma.compress)]
    seeds['ctf/messages'] = [subprocess.check_output([BUILD / 'tracelathe-ctf-worker',
                                                      samples.write_ctf(Path('ctf'), name)])]
    seeds['symbols/elf'] = seeds['unwind/elf'] = [path.read_bytes() for path in debug_files.build_elf_variants()]
    debug_files.build_for_windows()
    seeds['symbols/windows'] = [Path('a.exe').read_bytes(), Path('b.pdb').read_bytes()]
    seeds['symbols/lists'] = [debug_files.BREAKPAD, debug_files.UNREAL_SYM, b'10 20 JS:first a.js\n30 8 second\n',
                              subprocess.check_output(['nm', '-S', 'a']), SYMBIAN, OBY]
    budgets = re.findall(rb'```ini\n(.*?)```', (ROOT / 'docs/budgets.md').read_bytes(), re.S)
    seeds['questions/text'] = QUESTIONS + budgets
    return seeds


def write_seeds(folder):
    for parser, seeds in make_seeds().items():
        (folder / parser).mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds):
            (folder / parser / f'seed{number}').write_bytes(seed)


if __name__ == '__main__':
    destination = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_seeds(destination)
