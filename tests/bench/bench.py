"""Measures speed and memory as ratios to a peer in the same run. Build with build-aux/run first.

    python3 tests/bench/bench.py load [TRACE]
    python3 tests/bench/bench.py scale
    python3 tests/bench/bench.py growth [PATTERN...]
    python3 tests/bench/bench.py reports
    python3 tests/bench/bench.py billion
    python3 tests/bench/bench.py sql
    python3 tests/bench/bench.py pack
    python3 tests/bench/bench.py memory
    python3 tests/bench/bench.py tasks
    python3 tests/bench/bench.py switches
    python3 tests/bench/bench.py perfetto
    python3 tests/bench/bench.py heaptrack
    python3 tests/bench/bench.py strace
    python3 tests/bench/bench.py run
    python3 tests/bench/bench.py profile
    python3 tests/bench/bench.py json
    python3 tests/bench/bench.py ctf
    python3 tests/bench/bench.py alarms
    python3 tests/bench/bench.py against COMMIT [PATTERN]
    python3 tests/bench/bench.py editor
    python3 tests/bench/bench.py window TRACE
    python3 tests/bench/bench.py clicks TRACE
    python3 tests/bench/bench.py symbols DEBUG_FILE...
"""

import fnmatch
import gzip
import json
import os
import random
import re
import shlex
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / 'shared'
BUILD = ROOT / '_build'
CLI = BUILD / 'tracelathe-cli'

os.environ.update(TRACELATHE_BUILD_DIR=str(BUILD), TRACELATHE_SHARED=str(SHARED))
sys.path.insert(0, str(ROOT / 'tests/support'))
import compare_builds  # noqa: E402
import editor  # noqa: E402
import growth  # noqa: E402
import oracle  # noqa: E402


def measure_once(command, stdin):
    """Returns the wall seconds, and the sum of the peak MB of the command and of the workers that it leaves."""
    with tempfile.TemporaryFile() as source, tempfile.NamedTemporaryFile('r') as report:
        source.write(stdin)
        source.seek(0)
        start = time.perf_counter()
        subprocess.run(['/usr/bin/time', '-f%M', '-o', report.name, *command],
                       stdin=source, stdout=subprocess.DEVNULL, check=True)
        seconds, kibibytes = time.perf_counter() - start, int(report.read())
    return seconds, (kibibytes + sum(each.ru_maxrss for each in growth.reap_orphans())) * 1024 / 1e6


def compare(commands, rounds, stdin=b''):
    """Takes the commands in turn, so that a busy machine slows all alike. The first is the baseline."""
    runs = [[measure_once(command, stdin) for command in commands.values()] for _ in range(rounds)]
    results = [(min(seconds for seconds, _ in column), max(peak for _, peak in column)) for column in zip(*runs)]
    for name, (seconds, peak) in zip(commands, results):
        print(f'  {name:26} {seconds * 1000:7.0f} ms {seconds / results[0][0]:5.2f}x'
              f' {peak:7.0f} MB {peak / results[0][1]:5.2f}x')
    return dict(zip(commands, results))


def bench_load(trace=SHARED / 'traces/utrace/writer-5.6-large.utrace'):
    compare({'utrace-floor': [build_floor(), trace], 'info': [CLI, 'info', trace],
             'report timers': [CLI, 'report', 'timers', trace]}, 15)


def ask_figures(*command):
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout
    return {name: float(value) for name, value in
            (line.split() for line in output.splitlines() if not line.startswith('#'))}


def generate(count):
    trace = BUILD / f'generated-{count}.utrace'
    if not trace.exists():
        subprocess.run([BUILD / 'tests/tracelathe-generate', trace.with_suffix('.part'), str(count)],
                       stdout=subprocess.DEVNULL, check=True)
        trace.with_suffix('.part').rename(trace)
    return trace


def bench_growth(*patterns):
    if not growth.check(CLI, SHARED / 'tools/grow-trace', patterns or ['*']):
        sys.exit('Some costs grow too fast.')


def bench_reports():
    trace = generate(10**8)
    reports = ['timers', 'call-tree', 'callers', 'slices --sort=duration_ns', 'slices --sort=name', 'histogram',
               'timers-per-frame', 'findings', 'waits', 'timers --by=thread', 'call-tree --bottom-up', 'stacks']
    compare({'info': [CLI, 'info', trace],
             **{report: [CLI, 'report', *report.split(), trace, '--limit=10'] for report in reports}}, 2)


def bench_billion():
    compare({'100 million': [CLI, 'info', generate(10**8)], 'a billion': [CLI, 'info', generate(10**9)]}, 2)
    bench_window(generate(10**9))


def bench_sql():
    build('tests/bench-query')
    trace = generate(100_000_000)
    one_frame = ('SELECT s.name, count(*), sum(s.duration_ns) FROM frames f JOIN slices s ON s.start_ns >= f.start_ns '
                 """AND s.start_ns < f.start_ns + f.duration_ns WHERE f.kind = 'game' AND f."index" = 500 GROUP BY 1""")
    questions = {'timers --frame': 'timers frame=500', 'SQL': one_frame}
    times = ask_figures(BUILD / 'tests/bench-query', trace, *questions.values()).values()
    print('One frame, after loading:', *(f'{name} {time:.1f} ms' for name, time in zip(questions, times)), sep='\n  ')
    print('All slices, with loading:')
    compare({'info': [CLI, 'info', trace],
             'longest slices': [CLI, 'report', 'slices', trace, '--sort=duration_ns', '--limit=5'],
             'query': [CLI, 'query', 'SELECT name, count(*) FROM slices GROUP BY name', trace]}, 1)


def bench_pack():
    trace, packed = generate(100_000_000), BUILD / 'generated.tltrace'
    compare({'info': [CLI, 'info', trace], 'pack': [CLI, 'pack', trace, '-o', packed],
             'info, packed': [CLI, 'info', packed]}, 3)
    print(f'  The packed file is {packed.stat().st_size / trace.stat().st_size:.2f} of {trace.stat().st_size} bytes')


def run_window(mode, trace):
    """Adds the moments of the launch and of the exit to what the window prints."""
    script = 'echo launched $EPOCHREALTIME && "$@" && echo gone $EPOCHREALTIME'
    return ask_figures(ROOT / 'build-aux/with-display', 'bash', '-c', script, '-', BUILD / 'tests/bench-window', mode,
                       trace)


def bench_window(trace):
    build('tests/bench-window')
    used = run_window('use', trace)
    print(f'  first picture after {used["painted"] - used["launched"]:.2f} s,'
          f' loaded after {used["loaded"] - used["launched"]:.2f} s,'
          f' timers indexed {used["indexed"] - used["loaded"]:.2f} s later; {used["memory"] / 1e6:.0f} MB')
    print('  longest stall:', ', '.join(f'{used[phase]:.0f} ms {phase}'
                                        for phase in ('loading', 'resolving', 'opening', 'graphing', 'listing',
                                                      'sorting')))


def bench_clicks(trace):
    build('tests/bench-window')
    print(f'  longest stall: {run_window("click", trace)["clicking"]:.0f} ms while selecting timers')


def bench_budget(trace):
    limited = ['prlimit', f'--data={384 * 10**6}', CLI, 'report', '--memory-budget=128M']
    for report in (['timers'], ['timers', '--from=7s', '--to=71s'], ['frames'], ['frame-excess'], ['call-tree']):
        free, held = (subprocess.run([*program, *report, trace, '--format=csv'], stdout=subprocess.PIPE,
                                     check=True).stdout for program in ([CLI, 'report'], limited))
        print(f'  {" ".join(report)}: {"the same" if free == held else "DIFFERENT"}')


def bench_scale():
    build('tests/bench-scale')
    traces = {f'{count // 10**6} million': generate(count) for count in (10**7, 10**8)}
    large = traces['100 million']

    print('Loading')
    compare({name: [CLI, 'info', trace] for name, trace in traces.items()}, 3)

    print('Drawing, at the worst zoom level')
    worst = [max(ask_figures(BUILD / 'tests/bench-scale', 'draw', trace).values()) for trace in traces.values()]
    for name, milliseconds in zip(traces, worst):
        print(f'  {name:16} {milliseconds:7.1f} ms {milliseconds / worst[0]:5.2f}x')

    timers = ask_figures(BUILD / 'tests/bench-scale', 'timers', large)
    print(f'Timers\n  {timers["worst"]:.0f} ms for the worst range, {timers["worst"] / timers["unindexed"]:.2f}x'
          f' the {timers["unindexed"]:.0f} ms without an index')
    print(f'  {timers["series"]:.0f} ms for one timer in every frame,'
          f' {timers["series"] / timers["unindexed"]:.2f}x the same')

    print('The window')
    bench_window(large)
    closed = run_window('close', large)
    print(f'  gone {closed["gone"] - closed["closing"]:.2f} s after closing in mid-load')

    print('With a budget of 128M, in 384 MB')
    bench_budget(large)


def build(*targets):
    subprocess.run(['ninja', '-C', BUILD, '--quiet', *targets], check=True)


def build_floor():
    subprocess.run(['cc', '-O2', SHARED / 'tools/utrace-floor.c', '-llz4', '-o', BUILD / 'utrace-floor'], check=True)
    return BUILD / 'utrace-floor'


def generate_memory(blocks=20 * 10**6, live=2 * 10**6):
    trace = BUILD / 'generated-memory.utrace'
    build('tests/generate-memory')
    if not trace.exists():
        subprocess.run([BUILD / 'tests/generate-memory', trace, str(blocks), str(live)], check=True)
    return trace, blocks, live


def bench_memory():
    trace, blocks, live = generate_memory()
    build('tests/bench-query')
    seconds, peak = compare({'utrace-floor': [build_floor(), trace], 'info': [CLI, 'info', trace]}, 3)['info']
    print(f'  {(2 * blocks - live) / seconds / 1e6:.1f} million events a second,'
          f' {peak * 1e6 / blocks:.1f} bytes a block')
    queries = ['allocations by=asset', 'allocations by=tag rule=all', 'allocations by=function rule=all',
               'allocations by=asset,function,size rule=leaks at=5s at=15s at=19s', 'call-tree rule=all']
    for query, milliseconds in zip(queries, ask_figures(BUILD / 'tests/bench-query', trace, *queries).values()):
        print(f'  {milliseconds:5.0f} ms {milliseconds / seconds / 1000:5.2f}x the load: {query}')


def bench_tasks(count=10**7):
    trace, blocks = BUILD / 'generated-tasks.utrace', generate_memory()[0]
    build('tests/generate-tasks', 'tests/bench-scale')
    if not trace.exists():
        subprocess.run([BUILD / 'tests/generate-tasks', trace, str(count)], check=True)
    results = compare({'allocations': [CLI, 'info', blocks], 'tasks': [CLI, 'info', trace]}, 3)
    costs = [seconds / count_of(each, 'events') * 1e9 for (seconds, _), each in zip(results.values(), (blocks, trace))]
    print(f'  {costs[1]:.0f} ns an event, {costs[1] / costs[0]:.2f}x that of allocations;'
          f' {results["tasks"][1] * 1e6 / count:.1f} bytes a task')
    print(f'  {ask_figures(BUILD / "tests/bench-scale", "hover", trace)["worst"]:.2f} ms for the slowest hover')


def generate_switches(count):
    """On each of 8 processors, 8 threads take turns. A switch is two records: one out and one in."""
    trace, rng = BUILD / 'generated-switches.data', random.Random(1)
    if trace.exists():
        return trace
    pair, running, now = struct.Struct('<' + 'IHHIIQQ' * 2), list(range(100, 164, 8)), 10**9
    with trace.open('wb') as output:
        attribute = struct.pack('<IIQQQQQ', 1, 64, 0, 1000, 0x86, 0, 1 << 18 | 1 << 26).ljust(64, b'\0')
        output.write(b'PERFILE2' + struct.pack('<QIHH', 16, 64, 0, 72) + attribute)
        for number in range(count):
            cpu, now = number % 8, now + rng.randrange(100, 20000)
            old, running[cpu] = running[cpu], 100 + 8 * cpu + (running[cpu] - 99 + rng.randrange(7)) % 8
            output.write(pair.pack(14, 0x2000, 32, 100, old, now, cpu, 14, 0, 32, 100, running[cpu], now + 50, cpu))
            if number % 10000 == 0:
                output.write(struct.pack('<IHH', 68, 0, 8))
    return trace


def bench_switches(count=10**7):
    trace = generate_switches(count)
    build('tests/bench-scale')
    peak = compare({'wc -l': ['wc', '-l', trace], 'info': [CLI, 'info', trace]}, 3)['info'][1]
    print(f'  {peak * 1e6 / count:.1f} bytes a switch;'
          f' {max(ask_figures(BUILD / "tests/bench-scale", "draw", trace).values()):.1f} ms to draw, at the worst zoom')


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def proto(*fields):
    return b''.join(varint(number << 3) + varint(value) if isinstance(value, int)
                    else varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)


def generate_perfetto(megabytes):
    """16 threads write as Perfetto's library does, with interned names and an incremental clock, so that one block of
    packets can be repeated. Every tenth slice has an annotation."""
    trace, rng, head, block = BUILD / f'generated-{megabytes}.pftrace', random.Random(1), b'', []
    for thread in range(1, 17):
        names = proto(*((table, proto((1, i), (2, b'Name%d' % i))) for table in (1, 2, 3) for i in range(1, 501)))
        clocks = proto((1, proto((1, 6), (2, 10**12))), (1, proto((1, 64), (2, 10**12), (3, 1))))
        head += proto((1, proto((10, thread), (13, 1), (12, names), (6, clocks),
                                (59, proto((58, 64), (11, proto((11, thread))))))),
                      (1, proto((10, thread), (60, proto((1, thread), (4, proto((1, 1), (2, thread))))))))
        depth = 0
        for left in range(4000, 0, -1):
            begins = depth == 0 or (depth < min(left - 1, 12) and rng.random() < 0.5)
            depth += 1 if begins else -1
            annotation = [(4, proto((1, 1), (4, rng.randrange(1000))))] * (rng.random() < 0.1)
            event = proto((9, 1), (3, 1), (10, rng.randrange(1, 501)), *annotation) if begins else proto((9, 2))
            block.append(proto((1, proto((8, rng.randrange(50, 50000)), (11, event), (13, 2), (10, thread), (3, 1000),
                                         (79, 4242)))))
    block = b''.join(block)
    if not trace.exists():
        with trace.open('wb') as output:
            output.writelines([head, *[block] * (megabytes * 10**6 // len(block))])
    return trace


def bench_perfetto():
    small, large = generate_perfetto(100), generate_perfetto(1000)
    build('tests/perfetto-floor')
    results = compare({'floor': [BUILD / 'tests/perfetto-floor', large], 'info': [CLI, 'info', large],
                       'a tenth': [CLI, 'info', small]}, 2)
    print(f'  {results["info"][1] * 1e6 / large.stat().st_size:.2f} of the file in memory;'
          f' {results["info"][0] / results["a tenth"][0]:.1f}x the time of a tenth')


def bench_heaptrack():
    large = BUILD / 'generated-heaptrack.zst'
    if not large.exists():
        subprocess.run(['heaptrack', '-o', large.with_suffix(''), '/usr/bin/python3', '-c',
                        'import json\nfor i in range(100): json.loads(json.dumps([{"a": [j]} for j in range(9999)]))'],
                       env={**os.environ, 'PYTHONMALLOC': 'malloc'}, check=True, capture_output=True)
    for trace in (ROOT.parent / 'shared/traces/profiles/heaptrack-gui.zst', large):
        compare({'heaptrack_print': ['heaptrack_print', trace],
                 'allocations': [CLI, 'report', 'allocations', trace, '--rule=all', '--by=function']}, 3)


def record_strace():
    """The log is of a real archiver, run often enough to make 200 MB."""
    log = BUILD / 'generated.strace'
    if not log.exists():
        script = 'while [ $(stat -c %s "$0") -lt 200000000 ]; do tar -c /usr/include /usr/share/doc | wc -c; done'
        subprocess.run(['strace', '-f', '-ttt', '-T', '-y', '-o', log, 'sh', '-c', script, log],
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return log


def bench_strace():
    log = record_strace()
    results = compare({'wc -lw': ['wc', '-lw', log], 'info': [CLI, 'info', log],
                       'report findings': [CLI, 'report', 'findings', log]}, 3)
    print(f'  {log.stat().st_size / results["info"][0] / 1e6:.0f} MB/s')


def bench_run():
    imports = ('import argparse, asyncio, csv, decimal, email.parser, http.client, json, logging, sqlite3, ssl, '
               'unittest, xml.dom.minidom')
    with tempfile.TemporaryDirectory() as folder:
        run = [CLI, 'run', '-o', f'{folder}/trace']
        for command in ['tar', 'cf', '/dev/zero', '-C', '/usr', 'include'], ['/usr/bin/python3', '-c', imports]:
            print(command[0])
            compare({'plain': command, 'run': [*run, '--', *command]}, 21)

        os.environ['PYTHONMALLOC'] = 'malloc'
        command = ['/usr/bin/python3', '-S', '-c', 'import json; '
                   'text = json.dumps([{"name": f"n{i}", "tags": [i * 0.5, "ab"]} for i in range(1000)]); '
                   '[json.loads(text) and 0 for _ in range(1030)]']
        print('Ten million allocations')
        compare({'plain': command, 'run --memory': [*run, '--memory', '--', *command],
                 'heaptrack': ['heaptrack', '-o', f'{folder}/heap', *command]}, 3)
        print(subprocess.getoutput(f'heaptrack_print -f {folder}/heap.* | tail -6'))
        for rule in 'all', 'temporary', 'peak', 'live':
            rows = ask('report', 'allocations', f'{folder}/trace', f'--rule={rule}', '--by=heap')
            print(f'  --rule {rule}: {rows[0]["count"]} blocks, {rows[0]["bytes"]} bytes')


def record_profile(name, mode, seconds, *scripts, rate=10000):
    """Repeats the scripts side by side."""
    data = BUILD / f'generated-{name}.data'
    if not data.exists():
        loops = [f'timeout {seconds} sh -c {shlex.quote(f"while :; do {script} >/dev/null 2>&1; done")} &'
                 for script in scripts]
        subprocess.run(['perf', 'record', '-q', '-e', 'cpu-clock', '-F', str(rate), '--call-graph', mode, '-o', data,
                        'sh', '-c', f'{" ".join(loops)} wait'], check=True)
        growth.reap_orphans()
    return data


def bench_profile():
    """Tracelathe and Node.js have frame pointers. Python has none, so its chains are mostly random words."""
    own = f'{CLI} report timers {generate(10_000_000)}'
    python = f'-m tabnanny {Path(os.__file__).parent}'
    node = 'node -e "for (;;) JSON.parse(JSON.stringify(Array.from({length: 1e4}, Math.random).map(String).sort()))"'
    for data in (record_profile('runtimes', 'fp', 7, node, f'python3.11d {python}', rate=25000),
                 record_profile('own', 'fp', 20, own, own),
                 record_profile('python', 'fp', 20, *[f'{sys.executable} {python}'] * 2),
                 record_profile('dwarf', 'dwarf', 2, *[f'{sys.executable} {python}'] * 2)):
        peer = ['perf', 'report', '-i', data, '--stdio', '--no-inline']
        print(data.name, count_of(data, 'samples'), 'samples')
        compare({'report profile': [CLI, 'report', 'profile', data],
                 'perf, flat': [*peer, '--no-children', '-g', 'none']}, 7)
        compare({'report call-tree': [CLI, 'report', 'call-tree', data, '--inlines=no'], 'perf, tree': peer}, 3)


def ask(*arguments):
    return json.loads(subprocess.run([CLI, *arguments, '--format=json'], capture_output=True).stdout)


def count_of(trace, key):
    return ask('info', trace)[key]


def generate_json(megabytes):
    """Repeats a real PyTorch trace, with new times and ids."""
    trace = BUILD / f'generated-{megabytes}.json'
    if trace.exists():
        return trace
    text = gzip.decompress((SHARED / 'traces/chrome-json/pytorch-resnet.json.gz').read_bytes()).decode()
    events = text[text.index('[', text.index('"traceEvents"')) + 1:text.rindex(']')]
    parts = re.split(r'(?:(?<="ts": 374)|(?<="correlation": )|(?<="id": )|(?<="Ev Idx": ))(?=\d)', events)
    with trace.open('w') as output:
        for copy in range(100, 100 + -(-megabytes * 10**6 // len(events))):
            output.write((',' if copy > 100 else '{"traceEvents": [') + str(copy).join(parts).replace('"ts": 374',
                                                                                                      '"ts": '))
        output.write(']}')
    return trace


def bench_json():
    small, large = generate_json(200), generate_json(2000)
    print(f'{small.stat().st_size / 1e6:.0f} MB and {large.stat().st_size / 1e6:.0f} MB')
    compare({'info': [CLI, 'info', small], 'info, large': [CLI, 'info', large],
             'json.load': [sys.executable, '-c', 'import json, sys; json.load(open(sys.argv[1]))', small]}, 3)


def bench_ctf():
    trace = SHARED / 'traces/ctf/ust-memory'
    compare({'babeltrace2': ['babeltrace2', '-o', 'dummy', trace], 'info': [CLI, 'info', trace]}, 10)


def record_workload(mode, folder, side, *doubled):
    """Returns the report that suits the mode, and a trace of one run."""
    trace, workload = Path(folder, side), BUILD / 'tests/workload'
    if mode == 'samples':
        subprocess.run(['perf', 'record', '-q', '-N', '-e', 'cpu-clock', '-F', '4000', '-g', '-o', trace, workload,
                        'batch', *doubled], stdout=subprocess.DEVNULL, check=True)
        return 'profile', trace
    script = subprocess.run([workload, mode, *doubled], stdout=subprocess.PIPE, check=True).stdout
    trace.write_bytes(subprocess.run([BUILD / 'tests/tracelathe-script'], input=script, stdout=subprocess.PIPE,
                                     check=True).stdout)
    return 'timers', trace


def bench_alarms():
    """Compares 20 pairs of unchanged runs, and 20 in which a function that takes 5% of the run does twice its work."""
    build('tests/workload')
    alarms = 0
    with tempfile.TemporaryDirectory() as folder:
        traces = [f'{folder}/{side}.utrace' for side in ('base', 'new')]
        for _ in range(20):
            for trace in traces:
                subprocess.run([BUILD / 'tests/tracelathe-demo', trace, ROOT / 'README.md'], check=True)
            alarms += any(row['verdict'] in ('higher', 'lower')
                          for name in ('timers', 'frame-stats') for row in ask('compare', name, *traces))
    print(f'  demo     unchanged: {alarms} of 20 raise an alarm')

    planted = ['read_level', 'build_meshes', 'animate', 'collect_garbage']
    for mode in 'frames', 'batch', 'samples':
        alarms = unsure = caught = 0
        for name in planted * 5:
            with tempfile.TemporaryDirectory() as folder:
                report, base = record_workload(mode, folder, 'base')
                same, slower = record_workload(mode, folder, 'same')[1], record_workload(mode, folder, 'slow', name)[1]
                rows = [row for each in [report] + ['frame-stats'] * (mode == 'frames')
                        for row in ask('compare', each, base, same)]
                alarms += any(row['verdict'] in ('higher', 'lower') for row in rows)
                unsure += any(row['verdict'] == 'cannot tell' and row['metric'] in ('self_ns', 'weight')
                              for row in rows)
                caught += all(ask('compare', report, *pair, f'--match={name}')[0]['verdict'] == verdict
                              for pair, verdict in (((base, slower), 'higher'), ((slower, base), 'lower')))
        print(f'  {mode:8} unchanged: {alarms} of 20 raise an alarm, {unsure} cannot tell; '
              f'doubled: {caught} of 20 caught')


def bench_against(commit, pattern='*'):
    """Runs the same commands with the build of a commit, which is the baseline, and with this one."""
    folders = {commit: compare_builds.build(commit), 'this build': BUILD}
    own = f'{CLI} report timers {generate(10**7)}'
    cases = {SHARED / 'traces/utrace/writer-5.6-large.utrace': ['info', 'report timers'],
             generate(10**7): ['report call-tree', 'report callers', 'report slices --limit=10', 'report frames'],
             generate(10**8): ['info', 'report timers'],
             generate_memory()[0]: ['info', 'report allocations --rule=all --by=asset,function'],
             record_strace(): ['info', 'report findings', 'report files'],
             record_profile('own', 'fp', 20, own, own): ['info', 'report profile', 'report call-tree'],
             generate_json(200): ['info', 'report kernels'],
             SHARED / 'traces/ctf/ust-memory': ['info']}
    for trace, commands in cases.items():
        for command in commands:
            if fnmatch.fnmatch(f'{command} {trace.name}', pattern):
                print(command, trace.name, flush=True)
                compare({name: ['env', f'TRACELATHE_BUILD_DIR={folder}', folder / 'tracelathe-cli', *command.split(),
                                trace] for name, folder in folders.items()}, 7)


def bench_symbols(*binaries):
    for binary in binaries:
        addresses = oracle.pick_addresses(binary, 100000)
        differences = oracle.find_differences(addresses, oracle.ask_tracelathe(CLI, binary, addresses),
                                              oracle.ask_llvm(binary, addresses))
        print(f'{binary}: {len(differences)} of {len(addresses)} differ', *differences[:3], sep='\n')
        for count in (1000, 100000):
            print(f' {count} addresses')
            compare({'llvm-symbolizer': ['llvm-symbolizer', '--inlines', f'--obj={binary}'],
                     'symbolize': [CLI, 'symbolize', binary]}, 3, oracle.to_input(addresses[:count]).encode())


def bench_editor():
    trace = editor.generate(BUILD / 'generated-editor')
    build('tests/bench-window')
    moments = run_window('resolve', trace)
    print(f'  first name after {moments["named"] - moments["launched"]:.2f} s, all after'
          f' {moments["resolved"] - moments["launched"]:.2f} s, in {moments["steps"]:.0f} steps;'
          f' longest stall {moments["resolving"]:.0f} ms')
    compare({'perf': ['perf', 'report', '-i', trace, '--stdio'],
             'report profile': [CLI, 'report', 'profile', trace]}, 2)
    print(f'  {sum(row["status"] == "loaded" for row in ask("report", "modules", trace))} modules are loaded')


if __name__ == '__main__':
    os.environ.pop('DEBUGINFOD_URLS', None)
    growth.adopt_orphans()
    benches = {name: globals()[f'bench_{name}'] for name in re.findall(r'bench.py (\w+)', __doc__)}
    if len(sys.argv) < 2 or sys.argv[1] not in benches:
        sys.exit(__doc__)
    benches[sys.argv[1]](*sys.argv[2:])
