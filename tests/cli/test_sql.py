"""`query`, and budgets that hold a query."""

import json
import re
from collections import Counter
from pathlib import Path

from harness import DEMO, GAME, TRACES, ask, cells, main, need_traces, run, same
from samples import scope, write_all, write_game, write_script

ROOT = Path(__file__).resolve().parents[2]


def select(sql, trace=DEMO, *options):
    return [list(row.values()) for row in ask('query', sql, trace, *options)]


def refuse(sql):
    """The trace is missing, since a mistake must show before any is loaded."""
    return run('query', sql, 'missing', status=2).stderr.decode()


def test_reports_are_tables():
    for name in 'timers', 'frames', 'file-ops', 'allocations', 'logs', 'tasks', 'counter-stats':
        same(ask('query', f'SELECT * FROM {name.replace("-", "_")}', DEMO), ask('report', name, DEMO))
    same(ask('query', "SELECT * FROM allocations('--by=function --rule all')", DEMO),
         ask('report', 'allocations', DEMO, '--by=function', '--rule=all'))
    same(select('SELECT count(*) FROM kernels'), [[0]])


def test_sums_of_slices_are_the_timers():
    for trace in DEMO, *(path for path in write_all() if path.name in ('utrace', 'chrome', 'perfetto', 'rocpd')):
        same(sorted(select('SELECT name, count(*), sum(duration_ns) FROM slices GROUP BY name, category', trace)),
             sorted(cells(ask('report', 'timers', trace), 'name count total_ns')))


def test_conditions_that_are_pushed_down_change_no_result():
    """A unary plus hides a column from the virtual table, so SQLite tests every row itself."""
    [[start, end, identifier]] = select("SELECT start_ns, end_ns, id FROM slices WHERE name = 'World' LIMIT 1 OFFSET 9")
    for condition in ('~start_ns >= S AND ~start_ns < E', '~start_ns > S AND ~start_ns <= E', '~start_ns = S',
                      '~end_ns > S AND ~start_ns < E', '~end_ns = E', '~start_ns BETWEEN S - 0.5 AND E + 0.5',
                      "~name = 'Actor'", "~name = 'actor' COLLATE NOCASE", "~name IN ('Render', 'Physics', 'None')",
                      "~track = 'RenderThread'", '~track_id = 3 AND ~depth = 1', '~id = I', '~parent_id = I',
                      '~id = -1', '~start_ns < 1e300 AND ~depth = 2', "~start_ns > 'text'", '~name = NULL'):
        for word, value in ('S', start), ('E', end), ('I', identifier):
            condition = re.sub(rf'\b{word}\b', str(value), condition)
        pushed, plain = (select(f'SELECT id FROM slices WHERE {condition.replace("~", mark)} ORDER BY id')
                         for mark in ('', '+'))
        assert pushed == plain, condition
    join = ('SELECT count(*), sum(o.size) FROM frames f JOIN file_ops o '
            'ON ~o.start_ns BETWEEN f.start_ns AND f.start_ns + 1e7')
    same(select(join.replace('~', '')), select(join.replace('~', '+')))


def test_parents_and_arguments():
    write_script('a', ['T 0 0 Game', *scope(0, 0, 100, 'A', *scope(0, 10, 20, 'B', *scope(0, 15, 5, 'C')))])
    same(select('SELECT c.name, p.name FROM slices c LEFT JOIN slices p ON p.id = c.parent_id ORDER BY 1', 'a'),
         [['A', None], ['B', 'A'], ['C', 'B']])
    Path('b').write_text(json.dumps([{'ph': 'X', 'name': 'N', 'ts': 1, 'dur': 2, 'args': {'n': 7, 'path': 'é'}}]))
    same(select('SELECT name, key, value FROM slices JOIN args ON slice_id = id', 'b'),
         [['N', 'n', 7], ['N', 'path', 'é']])


def test_range_and_threads():
    options = ['--frame=20', '--thread=GameThread']
    same(sorted(select('SELECT name, start_ns FROM slices', DEMO, *options)),
         sorted(cells(ask('report', 'slices', DEMO, *options), 'name start_ns')))


def test_mistakes_have_a_position():
    assert 'near "FORM": syntax error, at line 2, column 5' in refuse('SELECT *\n    FORM slices')
    assert 'no such column: nmae, at line 1, column 13' in refuse("SELECT 'é', nmae FROM slices")
    assert 'no such table: slice, at line 1, column 15' in refuse('SELECT * FROM slice')


def test_only_the_trace_can_be_read():
    for sql in ("ATTACH 'other.db' AS other", "VACUUM INTO 'other.db'", 'PRAGMA database_list', 'CREATE TABLE t (a)',
                "SELECT load_extension('libm.so.6')", 'DELETE FROM slices', "SELECT 1; ATTACH 'other.db' AS o", '',
                "SELECT readfile('a')", "SELECT writefile('other.db', 'a')"):
        refuse(sql)
    assert b'not an option' in run('query', "SELECT * FROM timers('--symbol-path=.')", DEMO, status=2).stderr
    assert not Path('other.db').exists()


def test_budgets_hold_queries():
    write_game('a', [{'Tick': 5e6 if number % 4 == 0 else 1e6} for number in range(20)])
    for limit, status in (5, 0), (4, 1):
        Path('budgets').write_text('[Slow ticks]\nquery=SELECT count(*) FROM slices WHERE duration_ns > 4e6\n'
                                   f'max={limit}\n')
        run('check', 'budgets', 'a', status=status)
    Path('budgets').write_text("[Escape]\nquery=ATTACH 'other.db' AS other\nmax=1\n")
    run('check', 'budgets', 'a', status=2)


def test_questions_of_the_manual():
    need_traces()
    answers = [select(sql, GAME) for sql in re.findall(r'```sql\n(.*?)```', (ROOT / 'docs/sql.md').read_text(), re.S)]
    frames = [row for row in ask('report', 'frames', GAME) if row['kind'] == 'game']
    ticks = ask('report', 'slices', GAME, '--match=Actor::Tick')
    assert len(answers) == 5 and all(answers)
    same(answers[0], [[sum(sum(tick['duration_ns'] for tick in ticks
                               if 0 <= tick['start_ns'] - frame['start_ns'] < frame['duration_ns']) > 4e6
                           for frame in frames)]])
    same(dict(answers[1]), Counter(row['path'] for row in ask('report', 'file-ops', GAME) if row['failed']))


def test_examples_of_the_window():
    need_traces()
    traces = {'profile': TRACES / 'profiles/perf6-callchain.txt', 'gpu-ops': TRACES / 'rocm/rocpd-bmm.db'}
    examples = re.findall(r'N_ \(.*?\),\s*"(.*?)",(.*?") }', (ROOT / 'src/sql/tl-sql-examples.c').read_text(), re.S)
    assert examples
    for report, literals in examples:
        sql = ''.join(map(json.loads, re.findall(r'"(?:[^"\\]|\\.)*"', literals)))
        assert select(sql, traces.get(report, GAME)), sql


def test_a_table_without_data_passes_no_budget():
    write_game('a', [{'Tick': 1e6}] * 3)
    Path('budgets').write_text('[Reads]\nquery=SELECT count(*) FROM file_ops\nmax=10\n')
    assert 'file_ops' in ask('check', 'budgets', 'a', status=1)[0]['message']


def test_a_limit_has_the_unit_of_the_last_column():
    write_game('a', [{'Tick': 5e6}] * 3)
    for limit, status in ('6ms', 0), ('4ms', 1):
        Path('budgets').write_text(f'[Tick]\nquery=SELECT name, duration_ns FROM slices\nmax={limit}\n')
        run('check', 'budgets', 'a', status=status)


def test_a_statement_may_start_with_a_comment():
    same(select('-- A sum\nSELECT 1 + 1'), [[2]])


main(globals())
