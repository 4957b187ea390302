"""The command line's promises: exit statuses, inputs and formats."""

import csv
import gzip
import io
import json
from pathlib import Path

import samples
from harness import DEMO, ask, cells, main, run, same


def test_unreadable_input_gets_one_sentence():
    Path('empty').touch()
    Path('foreign').write_text('<html></html>')
    for name, cause in (('missing', 'does not exist'), ('empty', 'is empty'), ('foreign', 'not an Unreal trace')):
        lines = run('info', name, status=3).stderr.decode().splitlines()
        assert len(lines) == 1 and name in lines[0] and cause in lines[0], lines


def test_wrong_usage_suggests_a_name():
    for arguments, nearest in ((['reprot'], 'report'), (['report', 'timer', DEMO], 'timers'),
                               (['report', 'timers', DEMO, '--sort=cuont'], 'count'),
                               (['info', DEMO, '--fromat=csv'], '--format')):
        assert f'“{nearest}”' in run(*arguments, status=2).stderr.decode()


def test_absent_data_is_status_3():
    samples.generate_scopes('scopes', 10)
    assert b'counters' in run('report', 'counters', 'scopes', status=3).stderr
    assert b'nobody' in run('report', 'timers', DEMO, '--thread=nobody', status=3).stderr


def test_gzip_pipes_and_accents_change_nothing():
    data = DEMO.read_bytes()
    Path('Forêt.UTRACE.gz').write_bytes(gzip.compress(data[:999]) + gzip.compress(data[999:]))
    expected = ask('report', 'slices', DEMO)
    same(ask('report', 'slices', 'Forêt.UTRACE.gz', env={'LC_ALL': 'C'}), expected)
    same(ask('report', 'slices', '-', stdin=data), expected)
    same(ask('report', 'slices', DEMO, '--memory-budget=1K'), expected)


def test_cut_trace_warns_or_fails():
    Path('cut').write_bytes(DEMO.read_bytes()[:-3])
    assert b'cut short' in run('info', 'cut').stderr
    assert b'cut short' in run('info', 'cut', '--strict', status=3).stderr


def is_same_cell(text, value):
    if isinstance(value, float):
        return float(text) == value
    return text == ('' if value is None else json.dumps(value) if isinstance(value, (bool, int)) else value)


def test_csv_has_the_rows_of_json():
    for name in ask('info', DEMO)['reports']:
        texts = list(csv.DictReader(io.StringIO(run('report', name, DEMO, '--format=csv').stdout.decode())))
        rows = ask('report', name, DEMO)
        same([list(row) for row in texts], [list(row) for row in rows])
        same([(name, key, text[key], value) for text, row in zip(texts, rows) for key, value in row.items()
              if not is_same_cell(text[key], value)], [])


def test_sort():
    rows = ask('report', 'timers', DEMO)
    for option, column, descends in ('self', 'self_ns', True), ('count:asc', 'count', False), ('name', 'name', False):
        same([row[column] for row in ask('report', 'timers', DEMO, '--sort', option)],
             sorted((row[column] for row in rows), reverse=descends))


def test_help_has_only_the_options_of_its_command():
    text = run('dump', '--help').stdout.decode()
    assert '--strict' in text and '--heap' not in text and '--symbol-path' not in text, text
    text = run('report', 'allocations', '--help').stdout.decode()
    assert '--heap' in text and '--period' not in text, text


def test_skip_frames():
    """In demo.c, load_asset calls decode_asset, which allocates."""
    same(cells(ask('report', 'allocations', DEMO, '--by=function', '--skip-frames=decode_*', '--match=*_asset*'),
               'name count'), [['load_asset', 10]])


def test_demo_is_what_its_source_says():
    same(ask('report', 'frame-stats', DEMO, '--match=game')[0]['count'], 60)
    same(ask('report', 'timers', DEMO, '--frame=37', '--match=LoadAsset', '--thread=Game*')[0]['count'], 24)
    same([(row['name'], row['count']) for row in ask('report', 'allocations', DEMO, '--by=function')],
         [('raise_banner', 8), ('decode_asset', 10)])


main(globals())
