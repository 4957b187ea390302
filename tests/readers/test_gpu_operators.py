"""GPU time by operator, compute against communication, and the GPU events of PyTorch, JAX and ONNX Runtime."""

import collections
import gzip
import json
from decimal import Decimal
from pathlib import Path

from harness import TRACES, ask, cells, main, need_traces, same

BERT = TRACES / 'chrome-json/pytorch-mi300-bert.json.gz'
RESNET = TRACES / 'chrome-json/pytorch-resnet.json.gz'
GPU_CATEGORIES = ('kernel', 'gpu_memcpy', 'gpu_memset')


def read_events(path):
    need_traces()
    return json.load(gzip.open(path), parse_float=Decimal)['traceEvents']


def write(events):
    Path('a.json').write_text(json.dumps([{'ph': 'X', 'pid': 1, 'tid': 1, **each} for each in events]))
    return 'a.json'


def test_operators_agree_with_external_ids():
    """PyTorch gives each launch the id of its operator, which the reader does not use."""
    for path in (BERT, RESNET):
        events = read_events(path)
        operators = {each['args']['External id']: each['name'] for each in events if each.get('cat') == 'cpu_op'}
        launches = {each['args']['correlation']: each['args'].get('External id')
                    for each in events if each.get('cat') == 'cuda_runtime'}
        sums = collections.Counter()
        for each in events:
            if each.get('cat') in GPU_CATEGORIES:
                sums[operators.get(launches.get(each['args']['correlation']))] += int(each['dur'] * 1000)
        same(dict(cells(ask('report', 'gpu-operators', path), 'name gpu_ns')), dict(sums))
    same(round(ask('report', 'gpu-operators', BERT, '--match=aten::addmm')[0]['gpu_ns'], -1), 174130)


def measure_union(events):
    total, end = 0, 0
    for start, stop in sorted((int(each['ts'] * 1000), int((each['ts'] + each['dur']) * 1000)) for each in events):
        total += max(stop - max(start, end), 0)
        end = max(end, stop)
    return total


def test_compute_and_communication():
    operations = [each for each in read_events(RESNET) if each.get('cat') in GPU_CATEGORIES]
    compute, communication = (measure_union(each for each in operations if each['name'].startswith('nccl') == wanted)
                              for wanted in (False, True))
    [usage] = ask('report', 'gpu-usage', RESNET)
    same(cells([usage], 'compute_ns communication_ns overlap_ns'),
         [[compute, communication, compute + communication - measure_union(operations)]])
    same(round(100 * compute / usage['span_ns']), 33)
    same(cells(ask('report', 'findings', RESNET, '--limit=1'), 'kind cost_ns'),
         [['gpu-communication', measure_union(operations) - compute]])


def test_memory_events_are_graphs():
    totals = [each['args']['Total Allocated'] for each in read_events(BERT)
              if each['name'] == '[memory]' and each['args']['Device Type'] != 0]
    [graph] = ask('report', 'memory-graphs', BERT, '--match=GPU 0 allocated')
    assert max(totals) in graph.values(), graph


def test_the_backward_pass_counts_for_the_module_of_its_forward_operator():
    def launch(thread, time, number, duration):
        return [{'cat': 'cuda_runtime', 'name': 'launch', 'tid': thread, 'ts': time, 'dur': 1,
                 'args': {'correlation': number}},
                {'cat': 'kernel', 'name': 'gemm', 'pid': 0, 'ts': time + 200, 'dur': duration,
                 'args': {'correlation': number, 'device': 0, 'stream': 1}}]

    trace = write([{'cat': 'user_annotation', 'name': 'Step', 'ts': 0, 'dur': 100},
                   {'cat': 'python_function', 'name': 'nn.Module: Linear_0', 'ts': 1, 'dur': 20},
                   {'cat': 'cpu_op', 'name': 'aten::mm', 'ts': 2, 'dur': 10}, *launch(1, 3, 1, 5),
                   {'cat': 'cpu_op', 'name': 'MmBackward', 'tid': 2, 'ts': 50, 'dur': 10}, *launch(2, 51, 2, 7),
                   {'ph': 's', 'cat': 'fwdbwd', 'name': 'fwdbwd', 'id': 1, 'ts': 2},
                   {'ph': 'f', 'cat': 'fwdbwd', 'name': 'fwdbwd', 'id': 1, 'tid': 2, 'ts': 50, 'bp': 'e'},
                   *launch(1, 150, 3, 1)])
    same(cells(ask('report', 'stacks', trace, '--source=gpu'), 'stack weight'),
         [['Step;nn.Module: Linear_0;MmBackward;gemm', 7000], ['Step;nn.Module: Linear_0;aten::mm;gemm', 5000],
          ['gemm', 1000]])
    same(cells(ask('report', 'gpu-operators', trace, '--by=module'), 'name count gpu_ns'),
         [['nn.Module: Linear_0', 2, 12000], [None, 1, 1000]])
    same(cells(ask('report', 'timers', trace, '--on=gpu'), 'name total_ns'), [['gemm', 13000]])
    assert 'gemm' not in [row['name'] for row in ask('report', 'timers', trace, '--on=cpu')]


def test_jax():
    trace = write([{'name': 'launch', 'pid': 701, 'ts': 0, 'dur': 2, 'args': {'correlation_id': '5'}},
                   {'name': 'fusion_1', 'tid': 13, 'ts': 10, 'dur': 4,
                    'args': {'correlation_id': '5', 'kernel_details': 'regs:16', 'hlo_op': 'dot.1',
                             'hlo_module': 'jit_f'}},
                   {'name': 'MemcpyH2D', 'pid': 2, 'tid': 14, 'ts': 20, 'dur': 1,
                    'args': {'memcpy_details': 'kind_src:pinned kind_dst:device size:64 dest:0 async:1'}}])
    same(cells(ask('report', 'gpu-ops', trace), 'name kind device queue bytes launched_by'),
         [['fusion_1', 'kernel', 0, 13, None, 'launch'], ['MemcpyH2D', 'copy', 1, 14, 64, None]])
    same(ask('report', 'stacks', trace, '--source=gpu')[0], {'stack': 'jit_f;dot.1;fusion_1', 'weight': 4000})


def test_onnx_runtime():
    def node(name, operator, time, kernel):
        return [{'cat': 'Node', 'name': f'{name}_kernel_time', 'ts': time, 'dur': 5, 'args': {'op_name': operator}},
                {'cat': 'Kernel', 'name': kernel, 'pid': -1, 'tid': -1, 'ts': time + 8, 'dur': 3,
                 'args': {'op_name': operator, 'stream': '7', 'grid_x': '1'}}]

    trace = write([*node('Add_1', 'Add', 0, '_Z3addPf'), *node('Add_2', 'Add', 6, 'MemcpyDeviceToHost')])
    same(cells(ask('report', 'gpu-ops', trace), 'kind queue launched_by'),
         [['kernel', 7, 'Add_1_kernel_time'], ['copy', 7, 'Add_2_kernel_time']])
    same(cells(ask('report', 'gpu-operators', trace), 'name count gpu_ns'), [['Add', 2, 6000]])


main(globals())
