"""Text from a trace stays text, in every format and every output."""

import csv
import io
import json
import os
import re
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import samples
from harness import ask, main, run, same

NAME = '=1+2 <b>&amp;]]> \x1b[31m\x07\x9b\u202e %n "\'\\ a\r\nb\t,;\uffff'.encode() + b'\xff\xc0 end'
ACTIVE = re.compile('[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e]')


def output_of(*arguments, **options):
    result = run(*arguments, **options)
    text = result.stdout.decode()
    assert not ACTIVE.search(text + result.stderr.decode()), (arguments, text, result.stderr)
    return text


def check_report(*arguments):
    rows = json.loads(output_of(*arguments, '--format=json'))
    cells = list(csv.DictReader(io.StringIO(output_of(*arguments, '--format=csv'), newline='')))
    same(len(cells), len(rows))
    for row, written in zip(rows, cells):
        assert not any(isinstance(row[key], str) and written[key].startswith(tuple('=+-@')) for key in row), written
    text = output_of(*arguments)
    assert '\r' not in text and '\nb\t' not in text and '\nb\\t' not in text, text
    return json.dumps(rows)


def test_every_report_of_every_format():
    for trace in samples.write_all(NAME):
        assert '\r' not in output_of('info', trace)
        shown = ''.join(check_report('report', name, trace) for name in ask('info', trace)['reports'])
        assert '=1+2 <b>&amp;]]>' in shown, trace


def test_comparisons_and_dumps():
    Path('a').write_bytes(samples.utrace(NAME))
    Path('b').write_bytes(samples.utrace(b'Work'))
    assert '<b>' in check_report('compare', 'timers', 'a', 'b')
    assert '<b>' in str([json.loads(line) for line in output_of('dump', 'a').split('\n')[:-1]])


def test_budgets():
    path = os.fsdecode(NAME)
    Path(path).write_bytes(samples.utrace(NAME))
    Path('budgets').write_text('[<a b="c">]\nreport=timers\ncolumn=count\nrows=each\nmax=0\n')
    same(output_of('check', 'budgets', path, status=1).count('\n'), 1)
    case = ElementTree.fromstring(output_of('check', 'budgets', path, '--format=junit', status=1)).find('*/testcase')
    same(case.get('name'), '<a b="c">')
    assert '=1+2 <b>&amp;]]>' in case.find('failure').get('message')


def test_messages_and_symbols():
    same(run('info', os.fsdecode(NAME), status=3).stderr.count(b'\n'), 1)
    output_of('info', os.fsdecode(NAME), status=3)
    Path('names').write_bytes(b'10 20 ' + NAME.replace(b'\r\n', b'') + b'\n')
    assert '<b>' in check_report('symbolize', 'names', '10')


main(globals())
