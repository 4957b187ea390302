"""compare and check, on runs of the demo and on traces with known numbers."""

import json
import os
import random
import re
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from harness import BUILD, DEMO, TRACES, ask, main, need_traces, read_json, run, same

MANUAL = Path(__file__).resolve().parents[2] / 'docs/budgets.md'


def run_demo(name, **variables):
    for asset in 'a', 'b':
        Path(asset).write_bytes(asset.encode() * 20000)
    subprocess.run([BUILD / 'tests/tracelathe-demo', name, 'a', 'b'], env={**os.environ, **variables}, check=True)


def quote(language):
    return re.search(f'```{language}\n(.*?)```', MANUAL.read_text(encoding='utf-8'), re.S)[1]


def write_trace(name, durations):
    """Each name runs once in each of 200 steps, for as many microseconds as its function says."""
    events = [{'ph': 'X', 'pid': 1, 'tid': thread, 'name': timer, 'ts': step * 1000, 'dur': duration(step)}
              for thread, (timer, duration) in enumerate(durations.items()) for step in range(200)]
    Path(name).write_text(json.dumps(events))


def check(text, *arguments, status=0):
    Path('budgets.ini').write_text(text, encoding='utf-8', newline='')
    return run('check', 'budgets.ini', *arguments, status=status)


def test_planted_regressions_and_the_recipe():
    run_demo('base.utrace')
    run_demo('new.utrace', DEMO_REGRESSIONS='1')
    timer, file, leak = (ask('compare', *question, 'base.utrace', 'new.utrace')[0]
                         for question in (['timers'], ['files'], ['allocations', '--by=function']))
    same((timer['name'], timer['verdict']), ('Physics', 'higher'))
    same((file['path'], file['metric'], file['change'] % 20000), ('a', 'read_bytes', 0))
    same((leak['name'], leak['verdict']), ('spawn_particles', 'new'))

    Path('budgets.ini').write_text(quote('ini'))
    result = subprocess.run(['sh', '-ec', quote('sh')], env={**os.environ, 'PATH': f'{BUILD}:{os.environ["PATH"]}'},
                            capture_output=True)
    failed = {case.get('name') for case in ElementTree.parse('budgets.xml').iter('testcase') if len(case)}
    same((result.returncode, failed - {'95th percentile frame', 'No hitch in play'}),
         (1, {'Time in physics', 'Bytes read', 'Memory that is never freed'}))


def test_budget_file_of_version_1():
    rows = ask('check', Path(__file__).with_name('budgets-version-1.ini'), DEMO, '--base', DEMO)
    same([row['status'] for row in rows], ['passed'] * 5)


def test_rows_and_arithmetic():
    write_trace('base.json', {'same': lambda step: 100, 'grows': lambda step: 200, 'goes': lambda step: 10})
    write_trace('new.json', {'comes': lambda step: 30, 'grows': lambda step: 300, 'same': lambda step: 100})
    same([[row[key] for key in ('name', 'base', 'new', 'change', 'change_percent', 'verdict')]
          for row in ask('compare', 'timers', 'base.json', 'new.json', '--metric=total_ns')],
         [['grows', 40_000_000, 60_000_000, 20_000_000, 50, 'higher'], ['comes', 0, 6_000_000, 6_000_000, None, 'new'],
          ['goes', 2_000_000, 0, -2_000_000, -100, 'vanished'], ['same', 20_000_000, 20_000_000, 0, 0, 'noise']])
    rows = {row['metric']: row
            for row in ask('compare', 'timers', 'base.json', 'new.json', '--per=second', '--match=grows')}
    same((round(rows['count']['base'], 3), rows['max_ns']['base']), (round(200 / 0.1992, 3), 200_000))
    run('compare', 'timers', 'base.json', 'new.json', '--per=frame', status=3)
    run('compare', 'slices', 'base.json', 'new.json', status=2)


def test_drift_is_no_alarm():
    """Steps that follow each other are alike, which fools a test that takes each for a measurement."""
    alarms = 0
    for seed in range(20):
        generator = random.Random(seed)
        for name in 'base.json', 'new.json':
            level = [generator.gauss(0, 100)]
            for _ in range(200):
                level.append(0.9 * level[-1] + generator.gauss(0, 44))
            write_trace(name, {'work': lambda step: max(400 + round(level[step]), 1)})
        alarms += ask('compare', 'timers', 'base.json', 'new.json')[0]['verdict'] != 'noise'
    assert alarms <= 1, alarms


def test_limits():
    write_trace('t.json', {'a': lambda step: 100, '<b>\x1b': lambda step: step})
    for keys, status, outcome in (('column=max_ns\nmax=199us', 0, 'passed'), ('column=max_ns\nmax=198us', 1, 'failed'),
                                  ('column=count\nmax=399', 1, 'failed'),
                                  ('column=count\nmax=200\nrows=each', 0, 'passed'),
                                  ('column=count\nmin=201\nmatch=a', 1, 'failed'),
                                  ('column=count\nmax=9\nmatch=c', 1, 'absent'),
                                  ('column=count\nmax=20\nfrom=0ms\nto=10ms', 0, 'passed'),
                                  ('column=count\nmax=20\nfrom=10s', 1, 'absent'),
                                  ('column=count\nmin=400\nto=end', 0, 'passed'),
                                  ('column=count\nmax=20\nregion=none', 1, 'absent')):
        text = f'\ufeff[é]\nreport=timers\n{keys}\n'.replace('\n', '\r\n')
        same((keys, json.loads(check(text, 't.json', '--format=json', status=status).stdout)[0]['status']),
             (keys, outcome))
    report = check('[x]\nreport=timers\ncolumn=max_ns\nmax=1ns\n[y]\nreport=files\ncolumn=opens\nmax=0', 't.json',
                   '--format=junit', status=1).stdout
    same([failure.get('type') for failure in ElementTree.fromstring(report).iter('failure')], ['exceeded', 'absent'])


def test_limits_on_chosen_functions_and_findings():
    need_traces()
    trace = TRACES / 'symbian/xip.dat'
    truth = read_json(trace.with_suffix('.expected.json'))['generator_truth']['active_by_module']
    module = max(truth.keys() - {'<other>'}, key=truth.get)
    budget = f'report=profile\ncolumn=samples\nby=module\nmodule={module}\nmin=1\n'
    result = check(f'[a]\n{budget}[b]\n{budget}', trace, f'--symbol-file={trace.parent}/core.symbol', '--format=json')
    same(([row['value'] for row in json.loads(result.stdout)], result.stderr), ([truth[module]] * 2, b''))

    Path('log').write_text('1.0 open("/a", O_RDONLY) = -1 ENOENT (No such file or directory) <0.1>\n')
    for kind, status in ('reread', 0), ('failed-opens', 1), ('rereads', 2):
        check(f'[x]\nreport=findings\nkind={kind}\ncolumn=count\nmax=0', 'log', status=status)


def test_a_long_frame_is_named_by_its_number():
    need_traces()
    trace = TRACES / 'utrace/writer-5.6-game.utrace'
    lengths = [end - start for kind, start, end in read_json(trace.with_suffix('.truth.json'))['frames'] if kind == 0]
    result = check('[x]\nreport=frames\nmatch=game\ncolumn=duration_ns\nmax=1ms', trace, '--format=json', status=1)
    same(json.loads(result.stdout)[0]['row'], f'frame {lengths.index(max(lengths))}: game')


def test_mistakes_name_their_key():
    good = '[x]\nreport=timers\ncolumn=max_ns\n'
    for text, cause in (('[x]\nreport=timer', '“report”'), ('[x]\nreport=timers\ncolumn=name', '“column”'),
                        (good, '“max”'), (good + 'max=16.6', '“max”'), (good + 'max=1s\nmax=2s', 'twice'),
                        (good + 'mxa=1s', 'Did you mean “max”'), (good + 'max=1s\nfrom=soon', '“from”'),
                        (good + 'max-increase=5%', '--base'), (2 * (good + 'max=1s\n'), 'same name'),
                        ('', 'no budgets')):
        message = check(text, 'unread.json', status=2).stderr.decode()
        assert cause in message, message


if __name__ == '__main__':
    main(globals())
