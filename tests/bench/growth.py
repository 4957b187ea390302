"""Grows each format along each dimension from N to 10 N, and fails where a command's time or memory grows over 15
times. Time is that of the processors, with the workers' included, so two cases can run side by side."""

import contextlib
import ctypes
import fnmatch
import json
import os
import random
import struct
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import samples
from samples import leb, packets, proto, signed

PR_SET_CHILD_SUBREAPER = 36
MOST_GROWTH = 15
# Less than this is mostly the start of the program.
LEAST_SECONDS = 0.01

# The kinds of ../shared/tools/grow-trace, each with its N.
SHARED_KINDS = {
    'u_names': 10000, 'u_threads': 400, 'u_deep': 400, 'u_frames': 10000, 'u_marks': 10000, 'u_regions': 5000,
    'u_regions_unclosed': 10000, 'u_counters': 2000, 'u_logs': 10000, 'u_modules': 200, 'u_stacks': 3000,
    'u_live': 50000, 'u_assets': 10000, 'u_tags': 2000, 'u_files': 10000, 'u_inflight': 5000, 's_files': 5000,
    's_failed': 10000, 's_fds': 5000, 's_procs': 2000, 's_fdfork': 1000, 's_reread': 10000, 's_rw': 10000,
    's_stacks': 2000, 's_threads': 1000, 's_blocked': 10000, 'j_names': 10000, 'j_threads': 2000, 'j_procs': 2000,
    'j_deep': 400, 'j_async': 5000, 'j_overlap': 5000, 'j_flows': 3000, 'j_counters': 3000, 'j_args': 5000,
    'j_long': 5000, 'j_plain': 20000, 'c_names': 5000, 'c_queues': 500, 'c_ranks': 50, 'd_names': 1000,
    'p_procs': 1000, 'p_maps': 500, 'p_remap': 2000, 'p_stacks': 5000, 'p_deep': 100}
PACKED_KINDS = ('u_names', 'u_threads', 'u_deep', 'u_assets', 's_files', 'j_flows', 'j_args', 'p_stacks')


def make_paths(dimension, count):
    """Returns stacks, outermost first, of numbered functions."""
    rng = random.Random(1)
    if dimension == 'names':
        return [(0, i + 1) for i in range(count)]
    if dimension == 'depth':
        return [(*range(count // 25), i) for i in range(100)]
    return [tuple(rng.randrange(1 + (1 << level)) for level in range(10)) for _ in range(count // 2)]


def count_functions(paths):
    return 1 + max(map(max, paths))


def list_nodes(paths):
    """Returns the number of each (parent, function), from 2, and the node that each path ends in. The root is 1."""
    nodes, leaves = {}, []
    for path in paths:
        node = 1
        for function in path:
            node = nodes.setdefault((node, function), len(nodes) + 2)
        leaves.append(node)
    return nodes, leaves


def folded(paths):
    return b''.join(b';'.join(b'f%d' % each for each in path) + b' 3\n' for path in paths)


def perf_script(paths):
    return b''.join(b'app 1/2 [000] 5.%06d: 1000 cpu-clock: \n' % i
                    + b''.join(b'\t%x f%d+0x1 (/app)\n' % (16 * each + 16, each) for each in reversed(path)) + b'\n'
                    for i, path in enumerate(paths))


def pprof(paths):
    functions = range(1, count_functions(paths) + 1)
    return b''.join([proto((1, [(1, 1), (2, 2)]), (6, b''), (6, b'samples'), (6, b'count')),
                     *(proto((2, [(1, leb(*(each + 1 for each in reversed(path)))), (2, leb(3))])) for path in paths),
                     *(proto((4, [(1, i), (4, [(1, i)])]), (5, [(1, i), (2, i + 2)]), (6, b'f%d' % i))
                       for i in functions)])


def gperftools(paths):
    words = [0, 3, 0, 1000, 0]
    for path in paths:
        words += [3, len(path), *(0x1000 + 16 * each for each in reversed(path))]
    return struct.pack(f'<{len(words) + 3}Q', *words, 0, 1, 0) + b'1000-90000000 r-xp 00000000 00:00 1   /app\n'


def cpuprofile(paths):
    nodes, leaves = list_nodes(paths)
    rows = {1: {'id': 1, 'callFrame': {'functionName': '(root)'}, 'children': []}}
    for (parent, function), node in nodes.items():
        rows[node] = {'id': node, 'callFrame': {'functionName': f'f{function}', 'url': 'app.js'}, 'children': []}
        rows[parent]['children'].append(node)
    return json.dumps({'nodes': [*rows.values()], 'startTime': 100, 'samples': leaves,
                       'timeDeltas': [10] * len(leaves)}).encode()


def heaptrack(paths):
    nodes, leaves = list_nodes(paths)
    names = [b'f%d' % i for i in range(count_functions(paths))]
    return b''.join([b'v 10400 3\nX app\ns 3 app\n', *(b's %x %s\n' % (len(name), name) for name in names),
                     *(b'i %x 1 %x\n' % (16 * i + 16, i + 2) for i in range(len(names))),
                     *(b't %x %x\n' % (function + 1, parent - 1) for parent, function in nodes),
                     *(b'a 40 %x\n+ %x\nc %x\n' % (leaf - 1, i, i + 1) for i, leaf in enumerate(leaves))])


def perfetto(paths, tracks=1):
    events = [each for number, path in enumerate(paths) for each in
              [[(9, 1), (11, number % tracks + 1), (23, b'f%d' % function)] for function in path]
              + [[(9, 2), (11, number % tracks + 1)]] * len(path)]
    return b''.join([*(packets([(60, [(1, i + 1), (4, [(1, 1), (2, i + 1)])])]) for i in range(tracks)),
                     *(packets([(8, 1000 + time), (11, event)]) for time, event in enumerate(events))])


def recording(count, make_records):
    """A recording of `run`, in stored chunks."""
    records = [leb(6, samples.PID) + signed(samples.UPTIME), leb(8, samples.PID, 0, 9, 0),
               leb(12, 0, 4) + b'read' + leb(12, 1, 4) + b'open', *map(make_records, range(count)), leb(2)]
    return b'\x89TLTRACE\1\0\0\0' + b''.join(struct.pack('<II', len(each), len(each)) + each for each in records)


def open_file(number):
    path = b'/data/d%d/f%d' % (number % 97, number)
    return (leb(18, 1, 2, 0) + signed(1000, 500, number + 3, -1) + leb(0) + signed(-100, -1) + leb(len(path)) + path
            + signed(-1, -1) + leb(0, 0))


def allocate(number):
    return leb(19) + signed(64) + leb(number % 500 + 1, 0)


def symbian(count):
    return samples.symbian(b'app')[:-6] + samples.symbian_number(4) * count + samples.symbian_number(0) * 6


OWN_KINDS = {
    **{f'{write.__name__}_{dimension}': (5000, lambda count, write=write, dimension=dimension:
                                         write(make_paths(dimension, count)))
       for write in (folded, perf_script, pprof, gperftools, cpuprofile, heaptrack, perfetto)
       for dimension in ('names', 'depth', 'stacks')},
    'perfetto_threads': (2000, lambda count: perfetto([(0, 1)] * count, count)),
    'run_files': (5000, lambda count: recording(count, open_file)),
    'run_blocks': (20000, lambda count: recording(count, allocate)),
    'symbian_samples': (50000, symbian)}


def adopt_orphans():
    """Workers may outlive the program, and this lets their costs be collected."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def reap_orphans():
    usages = []
    with contextlib.suppress(ChildProcessError):
        while True:
            usages.append(os.wait3(0)[2])
    return usages


class Case:
    def __init__(self, cli, grow_trace, kind, folder):
        self.cli, self.kind = cli, kind
        self.traces = [Path(folder, side, 'trace') for side in ('small', 'large')]
        plain = kind.removeprefix('packed_')
        for trace, factor in zip(self.traces, (1, 10)):
            trace.parent.mkdir()
            if plain in OWN_KINDS:
                trace.write_bytes(OWN_KINDS[plain][1](OWN_KINDS[plain][0] * factor))
            else:
                subprocess.run([grow_trace, plain, str(SHARED_KINDS[plain] * factor), trace], check=True)
            if plain != kind:
                subprocess.run([cli, 'pack', trace, '-o', f'{trace}.tltrace'], check=True, capture_output=True)
                os.replace(f'{trace}.tltrace', trace)
            # As `perf inject --jit` leaves them, every module has a file beside the recording.
            for number in range(SHARED_KINDS[plain] * factor if plain == 'p_maps' else 0):
                (trace.parent / f'jitted-9-{number}.so').touch()

    def list_commands(self):
        info = json.loads(subprocess.run([self.cli, 'info', self.traces[0], '--format=json'], check=True,
                                         capture_output=True).stdout)
        return [['info'], *(['report', name, '--limit=10'] for name in info['reports']),
                *(['compare', name, '--limit=10'] for name in ('timers', 'profile', 'files', 'allocations')
                  if name in info['reports'])]

    def measure(self, command, trace):
        """Returns the seconds and the peak KiB. """
        with tempfile.NamedTemporaryFile('r') as peak:
            process = subprocess.Popen(['/usr/bin/time', '-qf%M', '-o', peak.name, self.cli, *command,
                                        *[trace] * (2 if command[0] == 'compare' else 1)],
                                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            assert process.returncode <= 3, f'{self.kind}: {command} crashed'
            seconds = sum(each.ru_utime + each.ru_stime for each in [usage, *reap_orphans()])
            return max(seconds, LEAST_SECONDS), int(peak.read())

    def find_growth(self, command):
        """Growth past the limit is measured again, in case the machine was disturbed."""
        reap_orphans()
        runs = []
        while len(runs) < 3:
            runs.append([self.measure(command, trace) for trace in self.traces])
            small, large = ([*map(min, zip(*side))] for side in zip(*runs))
            if large[0] / small[0] <= MOST_GROWTH:
                break
        return large[0] / small[0], large[1] / small[1], large[0], ' '.join(command[:2])


def check_kind(cli, grow_trace, kind):
    with tempfile.TemporaryDirectory() as folder:
        case = Case(cli, grow_trace, kind, folder)
        results = [case.find_growth(command) for command in case.list_commands()]
    failures = [each for each in results if max(each[:2]) > MOST_GROWTH]
    for time, memory, seconds, command in failures or [max(results)]:
        print(f'  {kind:22} {command:26} {seconds:6.2f} s {time:5.1f}x the time {memory:5.1f}x the memory'
              + '  TOO FAST' * bool(failures), flush=True)
    return not failures


def check(cli, grow_trace, patterns):
    kinds = [kind for kind in [*SHARED_KINDS, *OWN_KINDS, *(f'packed_{each}' for each in PACKED_KINDS)]
             if any(fnmatch.fnmatch(kind, pattern) for pattern in patterns)]
    with ProcessPoolExecutor(2, initializer=adopt_orphans) as pool:
        return all([*pool.map(partial(check_kind, cli, grow_trace), kinds)])
