"""Runs each fuzz target on its seeds, and on the inputs that once broke it."""

import os
import subprocess
from pathlib import Path

import seeds
from harness import BUILD, main, same

REPRODUCERS = Path(__file__).resolve().parent / 'reproducers'


def test_seeds_and_reproducers():
    folder = Path('seeds').resolve()
    seeds.write_seeds(folder)
    for target in folder.iterdir():
        inputs = [str(path) for path in (*target.glob('*/*'), *REPRODUCERS.glob(f'{target.name}/*'))]
        output = subprocess.check_output([BUILD / f'tests/fuzz/fuzz-{target.name}', *inputs], text=True, timeout=120,
                                         env={**os.environ, 'TRACELATHE_SEEDS': folder})
        same(output.splitlines(), inputs)


main(globals())
