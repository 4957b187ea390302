"""The command line's promises: exit statuses, inputs and formats."""

import csv
import gzip
import io
import subprocess
from pathlib import Path

from harness import BUILD, DEMO, ask, main, run, same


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
    subprocess.run([BUILD / 'tests/tracelathe-generate', 'scopes', '10'], check=True, capture_output=True)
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


def test_csv_has_the_rows_of_json():
    for name in ask('info', DEMO)['reports']:
        rows = list(csv.DictReader(io.StringIO(run('report', name, DEMO, '--format=csv').stdout.decode())))
        same([list(row) for row in rows], [list(row) for row in ask('report', name, DEMO)])


def test_demo_is_what_its_source_says():
    same(ask('report', 'frame-stats', DEMO, '--match=game')[0]['count'], 60)
    same(ask('report', 'timers', DEMO, '--frame=37', '--match=LoadAsset', '--thread=Game*')[0]['count'], 24)
    same([(row['name'], row['count']) for row in ask('report', 'allocations', DEMO, '--by=function')],
         [('raise_banner', 8), ('decode_asset', 10)])


main(globals())
