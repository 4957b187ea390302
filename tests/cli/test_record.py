"""record, with this script as the game."""

import random
import resource
import signal
import socket
import subprocess
import time
from pathlib import Path

from harness import CLI, DEMO, TRACES, ask, main, need_traces, run, same


def start(**options):
    recorder = subprocess.Popen([CLI, 'record', 'live.utrace', '--port=0'], stdout=subprocess.PIPE,
                                stderr=subprocess.PIPE, **options)
    host, port = recorder.stdout.readline().decode().split(':')
    same(host, '127.0.0.1')
    return recorder, (host, int(port))


def test_random_pieces():
    need_traces()
    original = TRACES / 'utrace/engine-5.8-win64-smoke.utrace'
    data, generator, sent = original.read_bytes(), random.Random(9), 0
    recorder, address = start()
    socket.create_connection(address).close()
    with socket.create_connection(address) as game:
        game.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while sent < len(data):
            sent += game.send(data[sent:sent + generator.choice((1, 7, 300, 20000))])
    same(recorder.wait(60), 0)
    assert Path('live.utrace').read_bytes() == data
    for name in 'timers', 'frames', 'logs':
        same(ask('report', name, 'live.utrace'), ask('report', name, original))


def test_killed():
    data = DEMO.read_bytes()[:60000]
    recorder, address = start()
    with socket.create_connection(address) as game:
        game.sendall(data)
        deadline = time.monotonic() + 60
        while Path('live.utrace').stat().st_size < len(data) and time.monotonic() < deadline:
            time.sleep(0.01)
        recorder.kill()
        recorder.wait()
    assert Path('live.utrace').read_bytes() == data and ask('info', 'live.utrace')['slices'] > 0


def test_no_room():
    recorder, address = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000)))
    with socket.create_connection(address) as game:
        game.sendall(DEMO.read_bytes()[:40000])
    same(recorder.wait(60), 3)
    assert b'can be opened' in recorder.stderr.read() and ask('info', 'live.utrace')['slices'] > 0


def test_what_is_no_trace():
    recorder, address = start()
    with socket.create_connection(address) as browser:
        browser.sendall(b'GET / HTTP/1.1\r\n\r\n')
    same(recorder.wait(60), 3)


def test_refusals():
    recorder, (_, port) = start()
    assert b'is in use' in run('record', 'other.utrace', '--port', port, status=3).stderr
    recorder.send_signal(signal.SIGINT)
    same((recorder.wait(60), list(Path().glob('*.utrace'))), (0, []))
    Path('old.utrace').write_text('old')
    assert b'never overwrites' in run('record', 'old.utrace', '--port=0', status=3).stderr
    same(Path('old.utrace').read_text(), 'old')


if __name__ == '__main__':
    main(globals())
