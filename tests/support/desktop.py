"""What the tests of an installed program share: running commands, and waiting for windows."""

import subprocess
import time


def call(*command, **options):
    result = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=900, **options)
    assert result.returncode == 0, (command, result.stdout[-2000:], result.stderr[-2000:])
    return result.stdout


def launch(*command, **options):
    """The program that this starts outlives it, so there must be no pipe to wait for."""
    subprocess.run([*map(str, command)], stdout=subprocess.DEVNULL, check=True, timeout=60, **options)


def find_windows(title):
    return subprocess.run(['xdotool', 'search', '--onlyvisible', '--name', f'^{title}$'], capture_output=True,
                          text=True).stdout.split()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline, 'timed out'
        time.sleep(0.2)
    return result


def wait_for_window(title):
    window = wait_until(lambda: find_windows(title))[0]
    time.sleep(2)
    call('xdotool', 'windowfocus', window)
    return window


def quit_window(title):
    wait_for_window(title)
    call('xdotool', 'key', 'ctrl+q')
    wait_until(lambda: not find_windows(title))
