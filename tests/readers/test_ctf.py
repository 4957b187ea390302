"""CTF, against values computed with babeltrace2. build-aux/test-babeltrace runs these on a newer library too."""

import shutil
import struct
from pathlib import Path

from expectations import ROCM, calls_of, check, expected, report
from harness import INPUTS, TRACES, ask, main, need_traces, run, same
from samples import write_ctf


def test_ctf():
    need_traces()
    for folder in ROCM / 'ctf-interval', ROCM / 'ctf-rocprofv2', *(TRACES / 'ctf').glob('*/'):
        if folder.is_dir():
            truth, info = expected(folder), ask('info', folder)
            same({row['name']: row['count'] for row in report('events', folder)}, truth['events_by_name'])
            same(info['events'], truth['events'])
            if folder.parent != ROCM:
                same((int(info['origin_ns']), info['duration_ns']),
                     (truth['first_ns'], truth['last_ns'] - truth['first_ns']))

    folder = ROCM / 'ctf-interval'
    for api in 'hip', 'hsa':
        check(report('slices', folder, '--category', api), expected(folder)[f'{api}_api'])
    same([(op['duration_ns'], op['launched_by'], op['kind']) for op in report('gpu-ops', folder)],
         [(op['duration_ns'], op['launched_by'], op['kind']) for op in report('gpu-ops', ROCM / 'legacy-hip')])
    same({(row['name'], row['status']) for row in report('modules', folder)},
         {('HIP functions', 'loaded'), ('HSA functions', 'loaded')})
    folder = ROCM / 'ctf-rocprofv2'
    check(calls_of(folder), expected(folder)['hip_api'])
    check(report('gpu-ops', folder / 'metadata'), expected(folder)['hip_op'])
    assert ask('info', folder)['duration_ns'] < 10**10


def test_lttng_functions_and_binaries():
    need_traces()
    folder = TRACES / 'ctf/ust-glxgears-cyg-profile'
    check(report('slices', folder, f'--symbol-file={folder}.nm.txt'), expected(folder)['functions_inclusive'])
    folder = TRACES / 'ctf/ust-debuginfo-app3'
    assert any(row['identity'] == '01c605bcf38d068d77a6e0a02cede6a50c5750b5' for row in report('modules', folder))
    assert 'baddr=0x400000, memsz=4194304' in report('marks', folder)[1]['arguments']


def test_ctf_stream_that_is_cut_short():
    """The packets of this trace have 512 bytes."""
    need_traces()
    stream = Path(shutil.copytree(ROCM / 'ctf-interval', 'cut')) / 'strings_association_stream'
    stream.chmod(0o644)
    whole = stream.read_bytes()
    stream.write_bytes(whole[:8704])
    expected_rows = report('slices', 'cut')
    stream.write_bytes(whole[:9000])
    same(report('slices', 'cut'), expected_rows)
    assert b'cut short' in run('info', 'cut', '--strict', status=3).stderr
    same((stream.read_bytes(), list(Path('cache/tracelathe').iterdir())), (whole[:9000], []))

    stream.with_name('metadata').chmod(0o644)
    stream.with_name('metadata').write_text('/* CTF 1.8 */ trace {')
    assert b'damaged or cut short' in run('info', 'cut', status=3).stderr


def test_ctf_packets_that_were_overwritten():
    Path('lossy').mkdir()
    Path('lossy/metadata').write_text("""/* CTF 1.8 */
        typealias integer { size = 64; align = 8; } := u64;
        trace { major = 1; minor = 8; byte_order = le; };
        clock { name = ticks; freq = 1000000000; };
        typealias integer { size = 64; align = 8; map = clock.ticks.value; } := time;
        stream { event.header := struct { time timestamp; }; packet.context := struct {
            time timestamp_begin; time timestamp_end; u64 content_size; u64 packet_size; u64 packet_seq_num; }; };
        event { name = "tick"; fields := struct { u64 x; }; };""")
    Path('lossy/stream').write_bytes(b''.join(struct.pack('<7Q', n, n, 448, 448, n, n, 0) for n in (0, 1, 7)))
    same([(row['kind'], row['count']) for row in ask('info', 'lossy')['diagnostics']], [('discarded-packets', 5)])


def test_traces_at_several_depths():
    same(sum(row['count'] for row in report('events', INPUTS / 'ctf-depth')), 7)


def test_other_files_among_the_streams():
    folder = write_ctf(Path('t'), b'a')
    alone = ask('info', folder)['events']
    (folder / 'stream').rename(folder / 'stream.1')
    (folder / 'README.txt').write_text('Recorded on the build machine.\n')
    same(ask('info', folder, '--strict')['events'], alone)


main(globals())
