"""The modules of the shared game trace, for tests of where symbols are found."""

import shutil
from pathlib import Path

from harness import GAME, SYMBOLS, ask, need_traces

LIBRARY = SYMBOLS / 'libSampleGame.so'
OTHER_BUILD = SYMBOLS / 'libSamplePlugin.so'
BUILD_ID = '54ce85ffe77879d9639c1df49704f431af976f6d'


def place(source, path):
    need_traces()
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, path)


def get_module(*options, name=LIBRARY.name, env=None):
    return ask('report', 'modules', GAME, '--match', name, *options, env=env)[0]
