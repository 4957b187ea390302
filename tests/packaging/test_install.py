"""Native installs, with their sources removed. build-aux/test-install runs it."""

import json
import os
import re
import shutil
from pathlib import Path

from desktop import call, launch, quit_window
from harness import DEMO, main, same

ROOT = Path(__file__).resolve().parents[2]
del os.environ['TRACELATHE_BUILD_DIR']


def install(source, *options, env=None):
    prefix = Path('a prefix').resolve()
    call('meson', 'setup', 'build', source, f'--prefix={prefix}', '-Doptimization=0', *options, env=env)
    call('meson', 'install', '-C', 'build')
    shutil.rmtree('build')
    shutil.rmtree(source)
    return prefix


def open_with_gio(prefix):
    env = {**os.environ, 'XDG_DATA_DIRS': f'{prefix}/share:/usr/share'}
    for name in ('Level.utrace', 'no-suffix'):
        shutil.copy(DEMO, name)
        assert 'application/x-unreal-trace' in call('gio', 'info', '-a', 'standard::content-type', name, env=env)
    launch('gio', 'open', 'Level.utrace', env=env)
    quit_window('Level.utrace')
    assert 'Level.utrace' in Path(os.environ['XDG_DATA_HOME'], 'recently-used.xbel').read_text()

    rows = json.loads(call(prefix / 'bin/tracelathe-cli', 'report', 'allocations', '--by=function', '--format=json',
                           next(prefix.rglob('demo.utrace'))))
    same([row['name'] for row in rows], ['raise_banner', 'decode_asset'])


def complete(prefix, *words):
    script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1));'
              '_tracelathe_cli "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"')
    return call('bash', '-c', script, '-', prefix / 'share/bash-completion/completions/tracelathe-cli',
                prefix / 'bin/tracelathe-cli', *words).split()


def test_tarball():
    call('git', 'clone', '--quiet', ROOT, 'clone')
    call('meson', 'setup', 'clone/_build', 'clone')
    call('meson', 'dist', '-C', 'clone/_build', '--no-tests')
    call('tar', 'xf', next(Path('clone/_build/meson-dist').glob('*.tar.xz')))
    shutil.rmtree('clone')
    prefix = install(next(Path().glob('tracelathe-*')))
    open_with_gio(prefix)
    assert re.fullmatch(r'tracelathe [\d.]+\n', call(prefix / 'bin/tracelathe', '--version'))


def test_command_line_alone_from_a_clone():
    Path('pkgconfig').mkdir()
    for folder in call('pkg-config', '--variable=pc_path', 'pkg-config').strip().split(':'):
        for file in Path(folder).glob('*.pc'):
            if not re.search('gtk|gdk|adwaita|cairo|pango', file.name):
                shutil.copy(file, 'pkgconfig')
    call('git', 'clone', '--quiet', ROOT, 'clone')
    prefix = install('clone', '-Dgui=false', env={**os.environ, 'PKG_CONFIG_LIBDIR': os.path.abspath('pkgconfig')})
    same(os.listdir(prefix / 'bin'), ['tracelathe-cli'])
    assert 'WaitForVSync' in call(prefix / 'bin/tracelathe-cli', 'report', 'timers', DEMO)

    same(complete(prefix, 're'), ['report', 'record'])
    same(complete(prefix, 'report', 'call-'), ['call-tree'])
    same(complete(prefix, 'report', 'timers', '--format', 'j'), ['json'])

    manual = call('man', '--warnings', prefix / 'share/man/man1/tracelathe-cli.1', env={**os.environ, 'LC_ALL': 'C'})
    for word in complete(prefix, 'report', '') + complete(prefix, 'report', '--'):
        assert re.search(rf'^ +{word}\b', manual, re.MULTILINE), word


main(globals())
