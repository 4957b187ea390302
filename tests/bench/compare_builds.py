#!/usr/bin/env python3
"""Runs every report on every shared trace with this build and with that of a commit, and lists what differs.

Usage: tests/bench/compare_builds.py COMMIT [PATTERN...]

COMMIT is built once, in _build-COMMIT. A folder that holds a built tracelathe-cli will do as well. A pattern chooses
cases by their text, as in 'report timers*'. Columns that only this build has are ignored if they come last.
"""

import concurrent.futures
import fnmatch
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

ROOT = Path(__file__).resolve().parents[2]
TRACES = ROOT.parent / 'shared/traces'
MAX_ROWS = '20000'

# The options that take a report down another path, beside none at all.
VARIANTS = {
    'timers': ['--exact', '--from 2ms --to 40ms', '--thread *1*'],
    'slices': ['--from 2ms --to 40ms', '--sort duration_ns'],
    'call-tree': ['--bottom-up', '--by-thread', '--source allocations', '--from 2ms --to 40ms'],
    'callers': ['--from 2ms --to 40ms'],
    'frame-excess': ['--frame 3'],
    'file-groups': ['--by folder,file', '--by thread,scope', '--by metadata'],
    'allocations': ['--rule all', '--by asset,function', '--by size', '--by thread,heap', '--by metadata'],
    'profile': ['--by module', '--by line', '--by thread', '--by process', '--by address', '--by-thread'],
}


def build(commit: str) -> Path:
    if (Path(commit) / 'tracelathe-cli').exists():
        return Path(commit).resolve()
    name = subprocess.check_output(['git', 'rev-parse', '--short', commit], cwd=ROOT, text=True).strip()
    folder = ROOT / f'_build-{name}'
    if not (folder / 'build/build.ninja').exists():
        folder.mkdir(exist_ok=True)
        subprocess.run(['tar', '-x', '-C', folder], check=True,
                       input=subprocess.check_output(['git', 'archive', name], cwd=ROOT))
        subprocess.run(['meson', 'setup', 'build', '-Dgui=false'], cwd=folder, check=True, stdout=sys.stderr)
    subprocess.run(['ninja', '-C', folder / 'build'], check=True, stdout=sys.stderr)
    return folder / 'build'


def ask(folder: Path, arguments: list[str]) -> tuple[int, Any]:
    settings = {'GSETTINGS_BACKEND': 'memory', 'DEBUGINFOD_URLS': '', 'TRACELATHE_BUILD_DIR': str(folder)}
    result = subprocess.run([folder / 'tracelathe-cli', *arguments, '--format=json'], capture_output=True,
                            cwd=TRACES, env={**os.environ, **settings})
    return result.returncode, json.loads(result.stdout or 'null')


def list_traces() -> Iterator[str]:
    for path in sorted(TRACES.glob('*/*')):
        if not path.name.endswith(('.expected.json', '.truth.json', '.md')):
            yield str(path.relative_to(TRACES))


def list_cases(old: Path) -> Iterator[list[str]]:
    for trace in list_traces():
        status, info = ask(old, ['info', trace])
        if status != 0:
            continue
        yield ['info', trace]
        symbols = ['--symbol-path', 'utrace/symbols'] if trace.startswith('utrace') else []
        for report in info['reports']:
            for options in ['', *VARIANTS.get(report, [])]:
                yield ['report', report, trace, *options.split(), '--limit', MAX_ROWS, *symbols]


def describe_difference(old: Any, new: Any) -> str | None:
    if isinstance(old, dict) and isinstance(new, dict):
        if list(new)[:len(old)] != list(old) and not set(old) <= set(new):
            return f'keys {list(old)} became {list(new)}'
        changes = [f'{key}: {difference}' for key in old if (difference := describe_difference(old[key], new[key]))]
        return '; '.join(changes) if changes else None
    if isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            return f'{len(old)} rows became {len(new)}'
        return next((f'row {index}: {difference}' for index, pair in enumerate(zip(old, new))
                     if (difference := describe_difference(*pair))), None)
    return None if old == new else f'{old!r:.80} became {new!r:.80}'


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    old, new = build(sys.argv[1]), Path(os.environ.get('TRACELATHE_BUILD_DIR', ROOT / '_build'))
    patterns = sys.argv[2:] or ['*']
    cases = [case for case in list_cases(old) if any(fnmatch.fnmatch(' '.join(case), each) for each in patterns)]

    def compare(case: list[str]) -> str | None:
        (old_status, old_output), (new_status, new_output) = ask(old, case), ask(new, case)
        if old_status != new_status:
            return f'exit status {old_status} became {new_status}'
        return describe_difference(old_output, new_output)

    n_different = 0
    with tempfile.TemporaryDirectory() as cache, concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        os.environ['XDG_CACHE_HOME'] = cache
        for case, difference in zip(cases, pool.map(compare, cases)):
            if difference is not None:
                print(f"{' '.join(case).split(' --limit')[0]}: {difference}", flush=True)
                n_different += 1
    print(f'{len(cases) - n_different} cases are the same, and {n_different} differ')
    return 1 if n_different else 0


if __name__ == '__main__':
    sys.exit(main())
