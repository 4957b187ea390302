"""What Unreal writes only on Windows."""

from harness import INPUTS, ask, cells, main, same
from samples import write_script


def test_read_ahead_held_up_nothing():
    trace = INPUTS / 'windows-readahead.utrace'
    same(ask('report', 'findings', trace), [])
    same([row['upper_bound'] for row in ask('report', 'file-ops', trace) if row['op'] == 'read'], [False, True])


def test_released_reservation():
    same(cells(ask('report', 'memory-graphs', INPUTS / 'windows-virtual.utrace'), 'name peak_bytes'),
         [['System memory', 1 << 20]])


def test_read_at_the_end_of_a_file():
    _, read, close, _ = ask('report', 'file-ops', INPUTS / 'windows-eof.utrace')
    assert read['start_ns'] + read['duration_ns'] <= close['start_ns'] + close['duration_ns'], read


def test_spellings_of_a_path():
    opens = [f'O 0 {100 * i} {path}' for i,
             path in enumerate(['D:/Game/a.ini', r'd:\game\A.INI', 'D:/Game/Bin/../a.ini'])]
    for platform, counts in ('Win64', [3]), ('Linux', [1, 1, 1]):
        write_script('t', [f'P 0 0 {platform}', *opens])
        same([row['opens'] for row in ask('report', 'files', 't')], counts)


main(globals())
