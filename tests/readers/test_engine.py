"""Unreal's tasks, asset loading, IoStore requests, screenshots, context switches and stack samples."""

import os
import random
import struct
import subprocess
from pathlib import Path

from harness import BUILD, CLI, ask, cells, list_diagnostics, main, run, same
from samples import scope, write_script

START = 1000
REPORTS = ['tasks', 'task-groups', 'critical-path', 'io-requests', 'io-groups', 'packages', 'load-requests',
           'package-imports', 'waits', 'findings', 'thread-times']


def log(thread, event, *values):
    return f'V {thread} 0 {event} ' + ' '.join(map(str, values))


def at(thread, event, time, *values):
    return log(thread, event, START + time, *values)


def array(code, *numbers):
    return '#' + struct.pack(f'<{len(numbers)}{code}', *numbers).hex()


def task(number, name, start, end, thread=1, launched=0):
    return [at(0, 'TaskTrace.Launched', launched, number, f'={name}'), at(0, 'TaskTrace.Scheduled', launched, number),
            at(thread, 'TaskTrace.Started', start, number), at(thread, 'TaskTrace.Finished', end, number),
            at(thread, 'TaskTrace.Completed', end, number)]


def depends(before, after, time=0):
    return at(0, 'TaskTrace.SubsequentAdded', time, before, after)


def request(package, handle, created, started, ended, size, chunk=7, end='Completed'):
    return [f'W 0 0 Metadata.Asset =A =Mesh ={package}',
            at(0, 'IoStore.RequestCreate', created, handle, chunk, 2, 0, size),
            'w 0 0', *([at(1, 'IoStore.RequestStarted', started, handle, 5)] if started else []),
            *([at(1, f'IoStore.Request{end}', ended, handle, size)] if ended else [])]


def write(*lines):
    write_script('a', ['T 0 0 Game', 'T 1 0 Worker', *lines])
    return 'a'


def record_demo():
    subprocess.run([BUILD / 'tests/tracelathe-demo', 'demo', __file__], check=True,
                   env={**os.environ, 'DEMO_TRUTH': 'truth'})
    lines = [[int(cell) if cell.isdigit() else cell for cell in line.split('\t')]
             for line in Path('truth').read_text().splitlines()]
    return {kind: sorted(line[1:] for line in lines if line[0] == kind) for kind in ('task', 'package', 'request')}


def test_reports_agree_with_the_demo():
    truth = record_demo()
    assert len(truth['task']) > 120 and len(truth['package']) == 3
    same(sorted(cells(ask('report', 'tasks', 'demo'), 'id name queued_ns run_ns')), truth['task'])
    same(sorted(cells(ask('report', 'packages', 'demo'), 'name bytes load_ns')), truth['package'])
    same(sorted(cells(ask('report', 'io-requests', 'demo'), 'name queued_ns duration_ns size')), truth['request'])
    same(cells(ask('report', 'package-imports', 'demo'), 'name imported_by'),
         [['/Game/Village/Well', '/Game/Village/Houses']])
    same(cells(ask('report', 'load-requests', 'demo'), 'name group synchronous packages'),
         [['/Game/Village/Houses', 'Village', False, 2], ['/Game/Castle/Gate', None, True, 1]])
    same(cells(ask('report', 'waits', 'demo', '--frame=20', '--match=WaitUntil*'),
               'waited_for waited_for_thread basis'),
         [['StreamVillage', 'Worker #0', 'recorded']])
    same(cells(ask('report', 'critical-path', 'demo', '--frame=20'), 'name'), [['PlanStreaming'], ['StreamVillage']])
    same(cells(ask('report', 'screenshots', 'demo'), 'name width height'), [['Castle', 160, 90]])
    [finding] = ask('report', 'findings', 'demo', '--kind=synchronous-load')
    assert finding['subject'] == '/Game/Castle/Gate' and 'frame 37' in finding['detail']
    assert not [row for row in ask('report', 'files', 'demo') if row['path'].startswith('/Game/')]


def test_missing_stages_are_supplied_or_left_empty():
    trace = write(at(0, 'TaskTrace.Launched', 10, 1, '=Inline'), at(1, 'TaskTrace.Completed', 30, 1),
                  at(1, 'TaskTrace.Completed', 40, 2), at(1, 'TaskTrace.Destroyed', 41, 2),
                  at(0, 'TaskTrace.Launched', 50, 3, '=Late'), at(1, 'TaskTrace.Started', 60, 3),
                  at(0, 'TaskTrace.Scheduled', 65, 3), at(1, 'TaskTrace.Finished', 70, 3),
                  at(1, 'TaskTrace.Started', 80, 4), at(1, 'TaskTrace.WaitingFinished', 90))
    same(cells(ask('report', 'tasks', trace), 'id name thread start_ns queued_ns run_ns'),
         [[1, 'Inline', 'Game', 30, 0, 0], [2, None, 'Worker', None, None, None], [3, 'Late', 'Worker', 60, 0, 10],
          [4, None, 'Worker', 80, None, None]])
    assert 'task-wait-without-begin' in list_diagnostics(trace)


def test_critical_path_is_the_heaviest_chain():
    for seed in range(8):
        rng = random.Random(seed)
        runs = [rng.randrange(1, 10**6) for _ in range(30)]
        edges = [(a, b) for b in range(30) for a in range(b) if rng.random() < 0.15]
        up, down = {}, {}
        for each in range(30):
            up[each] = runs[each] + max((up[a] for a, b in edges if b == each), default=0)
        for each in reversed(range(30)):
            down[each] = runs[each] + max((down[b] for a, b in edges if a == each), default=0)
        trace = write(*(depends(*edge) for edge in edges),
                      *(line for each in range(30)
                        for line in task(each, 'T', each * 10**6, each * 10**6 + runs[each])))
        path = ask('report', 'critical-path', trace, '--task=15')
        same(sum(row['run_ns'] for row in path), up[15] + down[15] - runs[15])
        assert all((a['id'], b['id']) in edges for a, b in zip(path, path[1:]))


def test_cycles_end():
    trace = write(depends(1, 2), depends(2, 3), depends(3, 1), depends(1, 1),
                  *task(1, 'A', 10, 20), *task(2, 'B', 20, 30), *task(3, 'C', 30, 40))
    same(sorted(row['id'] for row in ask('report', 'critical-path', trace, '--task=2')), [1, 2, 3])
    assert b'cycle' in run('report', 'critical-path', trace, '--task=2').stderr
    assert 'invalid-task-dependency' in list_diagnostics(trace)
    run('report', 'critical-path', trace, '--task=9', status=3)


def wait_for(code, *ids):
    return [at(0, 'TaskTrace.WaitingStarted', 99, array(code, *ids)), 'B 0 100 Tasks::Wait']


def test_a_wait_names_the_task_that_completed_last():
    trace = write(*wait_for('Q', 1, 2), *task(1, 'Early', 110, 200), *task(2, 'Outer', 210, 300)[:4],
                  depends(3, 2, time=250), *task(3, 'Nested', 310, 900), at(1, 'TaskTrace.Completed', 900, 2),
                  'E 0 910', at(0, 'TaskTrace.WaitingFinished', 911))
    same(cells(ask('report', 'waits', trace), 'name waited_for basis'), [['Tasks::Wait', 'Nested', 'recorded']])


def test_oldest_task_declarations():
    narrow = [f'D 0 0 TaskTrace.{name} Timestamp:03 TaskId:02'
              for name in ('Scheduled', 'Started', 'Finished', 'Completed')]
    trace = write(*narrow, 'D 0 0 TaskTrace.Launched Timestamp:03 TaskId:02 DebugName:88 Tracked:00',
                  'D 0 0 TaskTrace.NestedAdded Timestamp:03 TaskId:02 NestedId:02',
                  'D 0 0 TaskTrace.WaitingStarted Timestamp:03 Tasks:82',
                  *wait_for('I', 0xffffffff, 2), *task(2, 'Outer', 210, 300), at(1, 'TaskTrace.NestedAdded', 250, 2, 3),
                  *task(3, 'Nested', 310, 900), *task(0xffffffff, 'Invalid', 901, 902),
                  'E 0 910', at(0, 'TaskTrace.WaitingFinished', 911))
    same(cells(ask('report', 'tasks', trace), 'id name run_ns'), [[2, 'Outer', 90], [3, 'Nested', 590]])
    same(cells(ask('report', 'waits', trace), 'waited_for'), [['Nested']])


def test_requests_pair_by_handles_that_are_used_again():
    trace = write(*request('/Game/A', 1, 10, 20, 50, 100000), *request('/Game/A', 1, 60, 70, 90, 100000),
                  *request('/Game/B', 1, 100, None, 105, 8, end='Unresolved'),
                  *request('/Game/C', 1, 110, 120, None, 8),
                  *request('/Game/D', 1, 130, 20_000_130, 20_000_200, 8, end='Failed'),
                  at(1, 'IoStore.RequestStarted', 20_000_300, 2, 5), log(0, 'IoStore.BackendName', 5, '=Pak'))
    same(cells(ask('report', 'io-requests', trace),
               'name chunk_type start_ns queued_ns duration_ns size failed backend'),
         [['/Game/A', 'BulkData', 20, 10, 30, 100000, False, 'Pak'],
          ['/Game/A', 'BulkData', 70, 10, 20, 100000, False, 'Pak'],
          ['/Game/B', 'BulkData', None, 5, None, 0, True, None],
          ['/Game/C', 'BulkData', 120, 10, None, None, None, 'Pak'],
          ['/Game/D', 'BulkData', 20_000_130, 20_000_000, 70, 0, True, 'Pak']])
    same(cells(ask('report', 'io-groups', trace, '--match=/Game/A'), 'requests bytes reread_bytes'),
         [[2, 200000, 100000]])
    same(sorted(cells(ask('report', 'findings', trace), 'kind subject')),
         [['io-failures', '/Game/B'], ['io-failures', '/Game/D'], ['io-queue', 'Pak'], ['io-reread', '/Game/A']])
    assert {'unknown-io-request', 'io-request-without-end'} <= set(list_diagnostics(trace))


def package(pointer, name, header=10):
    return [log(1, 'LoadTime.NewAsyncPackage', pointer), log(1, 'LoadTime.PackageSummary', pointer, header, f'={name}')]


def export(pointer, start, size, *inner, kind=1):
    return [at(1, 'LoadTime.BeginCreateExport', start, pointer),
            at(1, 'LoadTime.EndCreateExport', start + 10, start, kind),
            at(1, 'LoadTime.BeginSerializeExport', start + 10, start, size), *inner,
            at(1, 'LoadTime.EndSerializeExport', start + 100)]


def test_packages_have_exclusive_time_and_imports_may_form_cycles():
    trace = write(log(0, 'LoadTime.ClassInfo', 1, '=Mesh'), log(0, 'LoadTime.ClassInfo', 2, '=Texture'),
                  at(0, 'LoadTime.BeginRequest', 0, 4), *package(8, '/A'), *package(9, '/B'),
                  log(1, 'LoadTime.AsyncPackageImportDependency', 8, 9),
                  log(1, 'LoadTime.AsyncPackageImportDependency', 9, 8),
                  log(1, 'LoadTime.AsyncPackageRequestAssociation', 8, 4),
                  *export(8, 100, 1000, at(1, 'LoadTime.BeginCreateExport', 120, 9),
                          at(1, 'LoadTime.EndProcessSummary', 125),
                          at(1, 'LoadTime.EndCreateExport', 150, 77, 2)),
                  at(1, 'LoadTime.BeginPostLoadObject', 200, 77), at(1, 'LoadTime.EndPostLoadObject', 210),
                  log(1, 'LoadTime.BeginPostLoad'), at(1, 'LoadTime.BeginPostLoadObject', 220, 77),
                  at(1, 'LoadTime.EndPostLoadObject', 225), log(1, 'LoadTime.EndPostLoad'),
                  at(1, 'LoadTime.EndRequest', 230, 4), log(1, 'LoadTime.DestroyAsyncPackage', 8),
                  *package(8, '/C'), *export(8, 300, 5))
    same(cells(ask('report', 'packages', trace), 'name exports bytes load_ns'),
         [['/C', 1, 15, 100], ['/A', 1, 1010, 70], ['/B', 1, 10, 35]])
    same(cells(ask('report', 'packages', trace, '--by=class'), 'name bytes load_ns'),
         [['Mesh', 1005, 170], ['Texture', 0, 35], [None, 30, 0]])
    same(cells(ask('report', 'load-requests', trace), 'name duration_ns packages'), [['/A', 230, 2]])
    assert 'load-step-without-begin' in list_diagnostics(trace)


def test_older_loading_declarations():
    trace = write('D 0 0 LoadTime.PackageSummary Linker:03 TotalHeaderSize:02 Name:88',
                  'D 0 0 LoadTime.BeginCreateExport Cycle:03 Linker:03 SerialSize:03',
                  'D 0 0 LoadTime.BeginPostLoadExport Cycle:03 Object:03', 'D 0 0 LoadTime.EndPostLoadExport Cycle:03',
                  log(1, 'LoadTime.NewLinker', 8), log(1, 'LoadTime.PackageSummary', 8, 10, '=/Old'),
                  at(1, 'LoadTime.BeginCreateExport', 10, 8, 500), at(1, 'LoadTime.EndCreateExport', 30, 77, 1),
                  at(1, 'LoadTime.BeginPostLoadExport', 40, 77), at(1, 'LoadTime.EndPostLoadExport', 45))
    same(cells(ask('report', 'packages', trace), 'name exports bytes load_ns'), [['/Old', 1, 510, 25]])


def test_only_whole_screenshots_are_kept():
    def header(number, n_chunks, size):
        return log(1, 'Misc.ScreenshotHeader', number, f'=Shot{number}', START + number, 4, 3, n_chunks, size)

    def chunk(number, index):
        return log(1, 'Misc.ScreenshotChunk', number, index, 2, '#abcd')

    trace = write(chunk(9, 0), header(1, 2, 4), chunk(1, 0), chunk(1, 1), header(2, 2, 4), chunk(2, 0),
                  header(3, 1, 2**32 - 1), chunk(3, 0))
    same(cells(ask('report', 'screenshots', trace), 'time_ns name width height'), [[1, 'Shot1', 4, 3]])
    assert {'incomplete-screenshot', 'screenshot-chunk-without-header'} <= set(list_diagnostics(trace))


def test_switches_and_samples_go_by_system_ids():
    trace = write('I 0 0 $Trace.ThreadInfo ThreadId:02 SystemId:02 Name:88',
                  log(0, '$Trace.ThreadInfo', 2, 700, '=Game'),
                  log(0, 'PlatformEvent.Settings', 2), log(0, 'Diagnostics.ModuleInit', '=pdb', 0),
                  log(0, 'Diagnostics.ModuleLoad', '=Game.exe', 0x10000, 0x1000), *scope(0, 0, 10000, 'Tick'),
                  log(1, 'PlatformEvent.ThreadName', 800, 80, '=C:\\Apps\\Other.exe'),
                  *(at(1, 'PlatformEvent.ContextSwitch', start, START + end, thread, 3)
                    for start, end, thread in [(0, 3000, 700), (3000, 7000, 800), (8000, 10000, 700)]),
                  at(1, 'PlatformEvent.StackSample', 1000, 700, array('Q', 2**63 + 5, 0x10010)),
                  at(1, 'PlatformEvent.StackSample', 9000, 700, array('Q', 0x10020, 0x10010)))
    same(cells(ask('report', 'thread-times', trace), 'name running_ns'), [['Game', 5000], ['Other.exe', 4000]])
    same(ask('report', 'thread-times', trace, '--thread=Game')[0]['off_cpu_ns'], 5000)
    same(cells(ask('report', 'samples', trace), 'time_ns thread module weight'),
         [[1000, 'Game', '[kernel]', 2000], [9000, 'Game', 'Game.exe', 2000]])


def test_every_prefix_opens():
    whole = Path(write(*wait_for('Q', 1), depends(1, 2), *task(1, 'A', 110, 200), *task(2, 'B', 210, 300), 'E 0 910',
                       at(0, 'TaskTrace.WaitingFinished', 911), *request('/A', 1, 10, 20, 50, 9),
                       at(0, 'LoadTime.BeginRequest', 0, 0), *package(8, '/A'),
                       log(1, 'LoadTime.AsyncPackageRequestAssociation', 8, 0), *export(8, 100, 1000),
                       at(0, 'LoadTime.EndRequest', 300, 0))).read_bytes()
    for size in range(len(Path(write()).read_bytes()), len(whole) + 1):
        name = REPORTS[size % len(REPORTS)]
        result = subprocess.run([CLI, 'report', name, '-'], input=whole[:size], capture_output=True, timeout=60)
        assert result.returncode == 0 or (result.returncode == 3 and b'no data' in result.stderr), (size, result.stderr)


main(globals())
