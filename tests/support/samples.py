"""A small trace of each format. Each function takes a name, which it puts wherever the format has text."""

import json
import sqlite3
import struct
import subprocess
import sys
import zlib
from pathlib import Path

from harness import BUILD

COUNT = 4
PID = 4_100_000
UPTIME = 10**14


def as_text(name):
    return name.decode(errors='surrogateescape')


def as_json(document):
    return json.dumps(document, ensure_ascii=False).encode(errors='surrogateescape')


def generate_scopes(path, count):
    """Writes a .utrace of that many scopes, and returns the figures that the generator gives for each timer."""
    lines = subprocess.run([BUILD / 'tests/tracelathe-generate', path, str(count)], check=True, capture_output=True,
                           text=True).stdout.splitlines()
    return {name: tuple(map(int, figures)) for name, *figures in (line.split(',') for line in lines)}


def utrace(name, depth=2):
    return subprocess.run([BUILD / 'tests/tracelathe-sample', name, str(depth)], check=True,
                          stdout=subprocess.PIPE).stdout


def write_script(path, lines):
    """The lines are those of script.c."""
    Path(path).write_bytes(subprocess.run([BUILD / 'tests/tracelathe-script'], input='\n'.join(lines).encode(),
                                          check=True, stdout=subprocess.PIPE).stdout)


def scope(thread, start, duration, name, *inner):
    return [f'B {thread} {start} {name}', *inner, f'E {thread} {start + duration}']


def write_game(path, frames, before=(), gap=0):
    """Each frame is a dictionary of the nanoseconds of the timers that run in it, one after the other. The timers
    in `before` run before the first frame."""
    lines, time = ['T 0 0 Game'], 0
    for number, timers in enumerate([dict(before), *frames]):
        lines += [f'F 0 {time}'] * (number > 0)
        for name, duration in timers.items():
            lines += scope(0, time, round(duration), name)
            time += round(duration)
        lines += [f'f 0 {time}'] * (number > 0)
        time += gap
    write_script(path, lines)


def strace(name):
    path = ''.join(chr(byte) if chr(byte).isalnum() and byte < 128 else f'\\{byte:03o}' for byte in name)
    calls = [(7, 'execve("/bin/game", ["game"], 0x7ffc /* 2 vars */) = 0 <0.000100>'),
             (7, 'chdir("/work") = 0 <0.000010>'),
             (7, 'clone(child_stack=NULL, flags=CLONE_VM|CLONE_FILES|CLONE_THREAD) = 8 <0.000010>')]
    for _ in range(COUNT):
        calls += [(7, f'openat(AT_FDCWD</work>, "{path}", O_RDONLY|O_CLOEXEC) = 3</work/{path}> <0.000020>'),
                  (7, f'read(3</work/{path}>,  <unfinished ...>'),
                  (8, 'openat(AT_FDCWD</work>, "no", O_RDONLY) = -1 ENOENT (No such file or directory) <0.000011>'),
                  (7, '<... read resumed>"ab"..., 4096) = 4096 <0.000345>\n > /bin/game(main+0x10) [0x1130]'),
                  (7, f'lseek(3</work/{path}>, 0, SEEK_SET) = 0 <0.000012>'),
                  (8, f'dup2(3</work/{path}>, 5) = 5</work/{path}> <0.000012>'),
                  (8, f'sendfile(1<pipe:[9]>, 5</work/{path}>, NULL, 64) = 64 <0.000012>'),
                  (7, f'close(3</work/{path}>) = 0 <0.000013>')]
    calls += [(7, '--- SIGCHLD {si_signo=SIGCHLD} ---'), (7, '+++ exited with 0 +++')]
    return ''.join(f'{pid} 1700000000.{200 * i:06} {call}\n' for i, (pid, call) in enumerate(calls)).encode()


def perf_record(kind, body):
    body += bytes(-len(body) % 8)
    return struct.pack('<IHH', kind, 2, 8 + len(body)) + body


def perf_stream(records, fields=0x107):
    """A sample has its address, process, thread, time and period, unless fields says otherwise."""
    attribute = struct.pack('<IIQQQ', 1, 64, 0, 1000, fields).ljust(64, b'\0')
    return b'PERFILE2' + struct.pack('<Q', 16) + b''.join(perf_record(*each) for each in [(64, attribute), *records])


def perf(name):
    return perf_stream([(3, struct.pack('<II', PID, PID) + name + b'\0'),
                        (1, struct.pack('<IIQQQ', PID, PID, 0x10000, 0x10000, 0) + name + b'\0'),
                        *((9, struct.pack('<QIIQQQQQ', 0x10010 + i, PID, PID, 10**6 * i, 1000, 2, 0x10010 + i, 0x10100))
                          for i in range(COUNT)), (68, b'')], fields=0x127)


def symbian_number(value):
    return bytes([value | 0x80]) if value < 0x40 else bytes([value & 0x7f]) + symbian_number(value >> 7)


def symbian(name):
    number, text = symbian_number, bytes([len(name)]) + name
    load = number(0) * 2 + number(0x8000) + number(0x1000) + text
    first = number(0x8010 | 1) + number(1) + number(1) + text + text
    return b'\x07profile' + number(2) + load + first + number(4) * (COUNT - 1) + number(0) * 6


def chrome(name):
    text = as_text(name)
    events = [{'ph': 'M', 'name': f'{kind}_name', 'args': {'name': text}} for kind in ('process', 'thread')]
    for i in range(COUNT):
        events += [{'ph': 'X', 'ts': 100 * i, 'dur': 12.5, 'cat': 'cuda_runtime', 'args': {'correlation': i + 1}},
                   {'ph': 'X', 'ts': 100 * i + 20, 'dur': 55, 'cat': 'kernel', 'pid': 0,
                    'args': {'correlation': i + 1, 'device': 0, 'stream': 3, text: [text, {'deep': None}]}},
                   *({'ph': phase, 'ts': 100 * i + 30 + step, 'cat': text, 'id': '0x1', 'args': {text: step}}
                     for step, phase in enumerate('BbsiCfeE'))]
    return as_json({'host_name': text, 'traceEvents': [{'name': text, 'pid': 1, 'tid': 1, **each} for each in events]})


def rocprof_csv(name):
    cell = b'"' + name.replace(b'"', b'""') + b'"'
    return (b'"Kind","Agent_Id","Queue_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp"\n'
            + b''.join(b'"KERNEL_DISPATCH",1,1,%s,%d,%d,%d\n' % (cell, i + 1, start, start + 55000)
                       for i, start in enumerate(range(UPTIME, UPTIME + 100000 * COUNT, 100000))))


def rocprof_json(name):
    def record(i, kind, start, **more):
        return {'kind': kind, 'operation': 0, 'thread_id': 1, 'correlation_id': {'internal': i + 1},
                'start_timestamp': 100000 * i + start, 'end_timestamp': 100000 * i + start + 15000, **more}

    text, agent = as_text(name), {'handle': 9}
    dispatch = {'agent_id': agent, 'queue_id': {'handle': 1}, 'kernel_id': 1}
    return as_json({'rocprofiler-sdk-tool': [{
        'metadata': {'pid': 1, 'node': {'hostname': text}},
        'agents': [{'type': 2, 'id': agent, 'gpu_index': 0}],
        'strings': {'buffer_records': [{'kind': kind, 'operations': ['launch']} for kind in ('HIP', 'MARKER', 'GPU')],
                    'marker_api': [{'key': 1, 'value': text}]},
        'kernel_symbols': [{'kernel_id': 1, 'kernel_name': text}],
        'buffer_records': {'hip_api': [record(i, 0, 0) for i in range(COUNT)], 'marker_api': [record(0, 1, 0)],
                           'kernel_dispatch': [record(i, 2, 20000, dispatch_info=dispatch) for i in range(COUNT)],
                           'memory_copy': [record(COUNT, 2, 0, dst_agent_id=agent, bytes=64)]}}]})


def rocpd(name):
    database = sqlite3.connect(':memory:')
    database.executescript("""
        PRAGMA page_size = 512;
        CREATE TABLE rocpd_region (guid, id, name, category, pid, tid, start, end, stack_id, extdata);
        CREATE VIEW regions AS SELECT * FROM rocpd_region;
        CREATE TABLE region_args (guid, id, name, value);
        CREATE TABLE kernels (guid, id, name, pid, agent_type_index, queue_id, start, end, stack_id);
        CREATE TABLE processes (hostname, command)""")
    database.execute('INSERT INTO processes VALUES (?1, ?1)', [name])
    for i in range(COUNT):
        row = [name, i + 1, 100000 * i]
        database.execute("INSERT INTO rocpd_region VALUES (1, ?2, ?1, 'HIP', 1, 1, ?3, ?3 + 12500, ?2, '{}')", row)
        database.execute('INSERT INTO region_args VALUES (1, ?2, ?1, ?1)', row[:2])
        database.execute('INSERT INTO kernels VALUES (1, ?2, ?1, 1, 0, 1, ?3 + 20000, ?3 + 75000, ?2)', row)
    database.commit()
    return database.serialize()


def write_ctf(folder, name):
    """It has events of each dialect. A field is text if its value is bytes, and otherwise of 64 bits."""
    events = [('lttng_ust_statedump:bin_info', {'vpid': 1, 'baddr': 0x1000, 'memsz': 0x1000, 'path': name}),
              ('lttng_ust_statedump:build_id', {'vpid': 1, 'baddr': 0x1000, 'build_id': b'0123abcd'}),
              ('lttng_ust_cyg_profile:func_entry', {'vpid': 1, 'vtid': 1, 'procname': name, 'addr': 0x1010}),
              ('lttng_ust_cyg_profile:func_exit', {'vpid': 1, 'vtid': 1}),
              ('hip_function_name', {'correlation_id': 5, 'name': name}),
              ('hip_api', {'cid': 5, 'tid': 1, 'pid': 1, 'end': 5500, 'args': b'{1, 2}, kernel, 7'}),
              ('hip_activity', {'name': name, 'end': 9000, 'device_id': 0, 'queue_id': 1, 'correlation_id': 7}),
              ('roctx', {'tid': 1, 'message': name}),
              ('hsa_handle_type', {'handle': 9, 'type': 1}),
              ('hip_op_begin', {'agent_id': 9, 'queue_id': 1, 'correlation_id': 8, 'kernel_name': name}),
              ('hip_op_end', {'agent_id': 9, 'queue_id': 1, 'correlation_id': 8}),
              ('hip:hipMalloc_entry', {'vtid': 1}), ('hip:hipMalloc_exit', {'vtid': 1}), ('other', {'text': name})]
    metadata = """/* CTF 1.8 */
        typealias integer { size = 64; align = 8; } := u64;
        trace { major = 1; minor = 8; byte_order = le; };
        clock { name = ticks; freq = 1000000000; };
        stream { event.header := struct {
            u64 id; integer { size = 64; align = 8; map = clock.ticks.value; } timestamp; }; };
        """
    stream = b''
    for number, (event, fields) in enumerate(events):
        members = ''.join(f"{'string' if isinstance(value, bytes) else 'u64'} {key}; " for key, value in fields.items())
        metadata += f'event {{ name = "{event}"; id = {number}; fields := struct {{ {members} }}; }};\n'
        stream += b''.join(value + b'\0' if isinstance(value, bytes) else struct.pack('<Q', value)
                           for value in [number, 1000 * number, *fields.values()])
    folder.mkdir()
    (folder / 'metadata').write_text(metadata)
    (folder / 'stream').write_bytes(stream)
    return folder


def leb(*numbers):
    out = bytearray()
    for number in numbers:
        while number > 127:
            out.append(number & 127 | 128)
            number >>= 7
        out.append(number)
    return bytes(out)


def signed(*numbers):
    return leb(*(number << 1 ^ number >> 63 for number in numbers))


def tltrace(name):
    """Follows docs/tltrace.md, with each record in a stored chunk of its own."""
    def text(value):
        return leb(len(value)) + value

    def call(number, kind, result, size, descriptor, path=b''):
        return (leb(18, number, kind, 0) + signed(1000, 2000, result, size) + leb(2) + signed(descriptor, -1)
                + text(path) + signed(-1, -1) + text(b'') + text(b''))

    def annotation(kind, value=0):
        return leb(21, kind) + signed(1000) + leb(value) + text(name) + text(name)

    records = [leb(3) + text(b'Host') + text(name), leb(6, PID) + signed(UPTIME), leb(8, PID, 0, 9, 0),
               leb(17) + signed(10) + text(name) + leb(1) + text(name), leb(14) + text(name),
               leb(10) + text(b'/' + name) + text(b'0123abcd'), leb(11, 1, 1, 0x1000, 1, 11, 1, 1, 0x2000, 0),
               leb(12, 0) + text(b'read') + leb(12, 1) + text(name), leb(13) + text(b'cpu-clock') + leb(10**6)]
    for _ in range(COUNT):
        records += [annotation(3), annotation(1), annotation(6), leb(23) + signed(10) + leb(1),
                    call(1, 2, 3, -1, -100, b'/' + name), call(0, 6, 4096, 4096, 3), call(1, 4, 0, -1, 3),
                    leb(19) + signed(64) + leb(100, 2), leb(20) + signed(0), leb(19) + signed(64) + leb(7, 1),
                    leb(22) + signed(10) + leb(2, 0), leb(23) + signed(10) + leb(0),
                    annotation(7), annotation(2), annotation(4), annotation(5, 0x4000 << 48)]
    records += [leb(7, 0) + signed(10) + leb(0, 0), leb(2)]
    return b'\x89TLTRACE\1\0\0\0' + b''.join(struct.pack('<II', len(each), len(each)) + each for each in records)


def proto(*fields):
    """A field is a number and a value: an integer, a float, bytes, or a list of fields."""
    out = b''
    for number, value in fields:
        if isinstance(value, float):
            out += leb(number << 3 | 1) + struct.pack('<d', value)
        elif isinstance(value, int):
            out += leb(number << 3, value % 2**64)
        else:
            body = value if isinstance(value, bytes) else proto(*value)
            out += leb(number << 3 | 2, len(body)) + body
    return out


def packets(*contents):
    return proto(*((1, [(10, 1), *content]) for content in contents))


def perfetto(name):
    def ftrace(time, number, payload):
        return 2, [(1, time), (2, 2), (number, payload)]

    clocks = [(1, [(1, 6), (2, UPTIME)]), (1, [(1, 3), (2, 5000)]), (1, [(1, 64), (2, 5), (3, 1), (4, 1000)])]
    contents = [[(13, 1), (6, clocks), (59, [(58, 64), (11, [(11, 2), (31, 4)])]),
                 (12, [(table, [(1, 1), (2, name)]) for table in (1, 2, 3, 29)])],
                [(60, [(1, 1), (3, [(1, 1), (2, name), (6, name)])])],
                [(60, [(1, 2), (5, 1), (4, [(1, 1), (2, 2), (5, name)])])], [(60, [(1, 3), (5, 1), (2, name)])],
                [(60, [(1, 4), (5, 2), (2, name), (8, [(4, 1000), (5, 1)])])],
                [(2, [(1, [(1, 1), (3, name)]), (2, [(1, 2), (3, 1)])])]]
    nested = [(10, name), (11, [(1, 1), (12, [(17, 1)]), (12, [(8, [(1, 1), (2, name), (3, [(6, 1.5)])])])])]
    for i in range(COUNT):
        start, label = UPTIME + 100000 * (i + 1), [(10, 1), (3, 1)]
        correlation = (4, [(10, b'corr_id'), (3, i + 1)])
        events = [[(9, 1), *label, (12, 3), (4, nested), (36, i)], [(9, 3), *label, (42, i)], [(9, 2)],
                  [(9, 1), *label, correlation], [(9, 2)],
                  [(9, 1), (11, 3), (23, name), (22, b'kernel_dispatch'), correlation], [(9, 2), (11, 3)],
                  *([*label, (6, [(2, phase), (6, i)]), (4, [(1, 1), (4, -i)])] for phase in b'beCXP')]
        contents += [[(13, 2), (8, 5), (11, event)] for event in events]
        contents.append([(1, [(1, 0), *(ftrace(start + step, 3, [(2, text)]) for step, text in enumerate(
            [b'B|1|' + name, b'C|1|c|5', b'S|1|a|1', b'F|1|a|1', b'E'])),
            ftrace(start + 9, 4, [(1, name), (2, 2), (4, 1), (5, name), (6, 3)]),
            (4, [(5, name), (1, leb(start + 50)), (2, 0), (3, 2), (6, 0), (7, start + 20), (8, 2), (11, 0)])])])
    return packets(*contents[:-1], [(50, zlib.compress(packets(contents[-1])))])


def pprof(name):
    return proto((1, [(1, 1), (2, 2)]), (1, [(1, 3), (2, 4)]), (11, [(1, 3), (2, 4)]), (12, 1000),
                 *((2, [(1, leb(10 + i % 2, 10)), (2, leb(i + 1, 1000 * i + 1000))]) for i in range(COUNT)),
                 (3, [(1, 7), (2, 0x1000), (3, 0x2000), (5, 5), (6, 6)]), (5, [(1, 9), (2, 5), (4, 5)]),
                 (4, [(1, 10), (2, 7), (3, 0x1010), (4, [(1, 9), (2, 3)])]), (4, [(1, 11), (2, 7), (3, 0x1020)]),
                 *((6, text) for text in (b'', b'samples', b'count', b'cpu', b'nanoseconds', name, b'0123abcd')))


def one_line(name):
    return name.replace(b'\n', b' ').replace(b'\r', b' ')


def gperftools(name, word='Q'):
    words = [0, 3, 0, 1000, 0, *(each for i in range(COUNT) for each in (i + 1, 2, 0x1010 + i, 0x1100)), 0, 1, 0]
    return struct.pack(f'<{len(words)}{word}', *words) + b'1000-2000 r-xp 00000000 00:00 1   /%s\n' % one_line(name)


def folded(name):
    return b''.join(b'main;%s;f%d %d\n' % (one_line(name), i, i + 1) for i in range(COUNT))


def perf_script(name):
    return b''.join(b'app 1/2 [000] 5.00%d000: 1000 cpu-clock: \n\t10 f+0x1 (inlined)\n\t10 %s+0x1 (/%s)\n\n'
                    % (i, one_line(name), one_line(name)) for i in range(COUNT))


def cpuprofile(name):
    text = as_text(name)
    return as_json({'nodes': [{'id': 1, 'callFrame': {'functionName': '(root)'}, 'children': [2]},
                              {'id': 2, 'callFrame': {'functionName': text, 'url': text, 'lineNumber': 1}}],
                    'startTime': 100, 'samples': [2] * COUNT, 'timeDeltas': [10] * COUNT})


def heaptrack(name):
    return (b'v 10400 3\nX %s\nI 1000 1\ns %x %s\ni 10 1 1 1 2\nt 1 0\na 40 1\n' % (one_line(name), len(name),
                                                                                    one_line(name))
            + b''.join(b'+ 0\n+ 0\n- 0\nc %x\nR 5\n' % (i + 1) for i in range(COUNT)))


STREAMS = {'utrace': utrace, 'strace': strace, 'perf': perf, 'symbian': symbian, 'chrome': chrome,
           'rocprof-csv': rocprof_csv, 'rocprof-json': rocprof_json, 'tltrace': tltrace, 'perfetto': perfetto,
           'pprof': pprof, 'gperftools': gperftools, 'folded': folded, 'perf-script': perf_script,
           'cpuprofile': cpuprofile, 'heaptrack': heaptrack}
FILES = {**STREAMS, 'rocpd': rocpd}


def write_all(name=b'Work', folder=Path()):
    """Returns the traces, each named after its format."""
    for kind, make in FILES.items():
        (folder / kind).write_bytes(make(name))
    return [*(folder / kind for kind in FILES), write_ctf(folder / 'ctf', name)]


if __name__ == '__main__':
    for path in sys.argv[1:]:
        Path(path).write_bytes(STREAMS[Path(path).stem](b'Work'))
