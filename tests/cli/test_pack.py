"""Packed files: whole, cut, damaged, and of each version."""

import random
import resource
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import packs
from harness import CLI, DEMO, GAME, SMOKE, SYMBOLS, TRACES, ask, cells, list_diagnostics, main, need_traces, run, same
from samples import scope, write_all, write_game, write_script

VERSION_1 = Path(__file__).resolve().parent / 'packed-version-1.tltrace'


def pack(trace, *options):
    run('pack', trace, '-o', 'a.tltrace', *options)
    return 'a.tltrace'


def unpack(path):
    return b''.join(packs.list_chunks(Path(path).read_bytes()))


def test_every_format_gives_the_same_reports():
    for trace in DEMO, *write_all('Wörk'.encode()):
        packs.check_round_trip(trace)
    packs.check_round_trip('utrace', '--with=perf', '--with=strace', '--offset=1ms', '--with=chrome')
    assert b'several recordings' in run('info', 'packed/a.tltrace', '--with=perf', status=3).stderr


def test_real_traces_give_the_same_reports():
    need_traces()
    packs.check_round_trip(GAME, '--symbol-path', SYMBOLS)
    for name in ('utrace/writer-5.6-late.utrace', 'perf/chromeos-forkexit.data', 'rocm/rpd-matmul.rpd',
                 'chrome-json/pytorch-mi300-bert.json.gz', 'perfetto/android13-startup.perfetto-trace'):
        packs.check_round_trip(TRACES / name)


def test_symbols_can_be_located_later():
    need_traces()
    same(ask('report', 'addresses', pack(GAME), '--symbol-path', SYMBOLS),
         ask('report', 'addresses', GAME, '--symbol-path', SYMBOLS))


def test_environment_is_left_out():
    need_traces()
    trace = TRACES / 'rocm/rocpd-bmm.db'
    secret = ask('report', 'environment', trace)[0]['value']
    run('report', 'environment', pack(trace), status=3)
    assert secret.encode() not in unpack('a.tltrace')


def test_a_part_has_what_the_range_has():
    generator = random.Random(1)
    for threads in [], [], ['--thread=GameThread'], ['--thread=Render*']:
        start = generator.randrange(50, 400)
        end = f'{start + generator.randrange(80, 250)}ms'
        span = [f'--from={start}ms', f'--to={end}']
        part = pack(DEMO, *span, *threads)
        same(list_diagnostics(part), ['part-of-a-trace', *['some-threads'] * len(threads)])
        of_all_threads = [] if threads else ['slices', 'file-ops', 'counter-stats', 'memory-graphs', 'frame-stats']
        for report in 'timers', 'call-tree', *of_all_threads:
            same(ask('report', report, part, *threads), ask('report', report, DEMO, *span, *threads))
        if not threads:
            same(*(cells(blocks, 'address size start_ns function asset')
                   for blocks in (ask('report', 'blocks', part), ask('report', 'blocks', DEMO, '--at', end))))


def test_scopes_at_the_ends_of_a_cut():
    write_script('a', ['T 0 0 Game', 'T 1 0 Secret', *scope(1, 0, 900, 'Hidden'),
                       *scope(0, 0, 1000, 'Across', *scope(0, 10, 20, 'Before'), *scope(0, 50, 50, 'Touches'),
                              *scope(0, 150, 100, 'Leaves'), *scope(0, 300, 5, 'After'))])
    part = pack('a', '--from=100ns', '--to=200ns', '--thread=Game')
    same(cells(ask('report', 'slices', part), 'name depth start_ns duration_ns'),
         [['Across', 0, 0, 1000], ['Leaves', 1, 150, 100]])
    assert not any(name in unpack(part) for name in (b'Secret', b'Hidden', b'Before', b'Touches', b'After'))


def test_a_tenth_of_a_second_is_small():
    need_traces()
    assert Path(pack(SMOKE, '--from=12s', '--to=12.1s')).stat().st_size < SMOKE.stat().st_size / 4


def test_a_trace_that_repeats_itself():
    """It spans several chunks, and shrinks more than a reader lets a chunk expand."""
    write_game('a', [{f'T{number}': 10 for number in range(50)}] * 12000)
    same(ask('report', 'timers', pack('a'), '--strict'), ask('report', 'timers', 'a'))

    data = Path('a.tltrace').read_bytes()
    Path('cut').write_bytes(data[:-10])
    Path('flipped').write_bytes(data[:60] + bytes([data[60] ^ 1]) + data[61:])
    same(list_diagnostics('cut'), ['truncated'])
    assert 0 < ask('report', 'timers', 'cut')[0]['count'] < 12000
    assert b'damaged' in run('info', 'flipped', status=3).stderr


def test_changed_bytes_never_crash():
    content, generator = unpack(VERSION_1), random.Random(2)
    for _ in range(60):
        mutant = bytearray(content)
        mutant[generator.randrange(len(mutant))] = generator.choice([0, 1, 2, 0x7f, 0xff])
        Path('a').write_bytes(packs.store([mutant]))
        result = subprocess.run([CLI, 'export', 'a', '-o', 'a.db'], capture_output=True, timeout=60)
        assert result.returncode in (0, 3) and b'Sanitizer' not in result.stderr, result.stderr


def test_later_versions_and_unknown_sections():
    Path('later').write_bytes(packs.store([unpack(VERSION_1)], version=2))
    assert b'version 2' in run('info', 'later', status=3).stderr
    Path('more').write_bytes(packs.store([unpack(VERSION_1).removesuffix(b'end\0\0'), b'novelty\0\2ab', b'end\0\0']))
    assert 'unknown-part' in list_diagnostics('more')
    same(ask('report', 'slices', 'more'), ask('report', 'slices', VERSION_1))


def test_file_of_version_1():
    """Every row that the file stores is in the model, and no column or section of it has become unknown."""
    stored = Counter()
    for name, body in packs.list_sections(VERSION_1.read_bytes()):
        if name == b'rows':
            table, rest = body.split(b'\0', 1)
            stored[table.decode()] += packs.take_number(rest)[0]
    sql = ' UNION ALL '.join(f"SELECT '{table}' AS name, count(*) AS count FROM model_{table}" for table in stored)
    same(dict(cells(ask('query', sql, VERSION_1, '--strict'), 'name count')), dict(stored))
    assert 'unknown-part' not in list_diagnostics(VERSION_1)
    same(cells(ask('report', 'tasks', VERSION_1), 'name run_ns'), [['First', 100], ['Second', 250]])


def test_a_full_disk_leaves_the_old_file():
    shutil.copy(VERSION_1, 'a.tltrace')
    result = subprocess.run([CLI, 'pack', DEMO, '-o', 'a.tltrace'], capture_output=True, restore_signals=False,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert result.returncode == 3 and b'a.tltrace' in result.stderr, result
    same([path.read_bytes() for path in Path().iterdir() if path.is_file()], [VERSION_1.read_bytes()])


main(globals())
