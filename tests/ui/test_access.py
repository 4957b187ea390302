"""The window as a screen reader has it, through AT-SPI, and worked by keyboard alone."""

import contextlib
import subprocess
import time

import pyatspi
from gi.repository import GLib

import samples
from harness import BUILD, DEMO, main, same

CONTROLS = {'push button', 'toggle button', 'check box', 'radio button', 'combo box', 'entry', 'text', 'spin button',
            'page tab', 'list item', 'table row', 'tree table', 'menu item', 'image'}
ROWS_VISITED = 6


def wait_for(find):
    deadline = time.monotonic() + 20
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def walk(node):
    """Skips most rows of a table."""
    role = node.getRoleName()
    yield node, node.name or '', role, node.getState()
    for index in range(min(node.childCount, ROWS_VISITED) if role == 'list' else node.childCount):
        child = node.getChildAtIndex(index)
        if child is not None:
            yield from walk(child)


class Window:
    def __init__(self, process):
        self.application = wait_for(lambda: next(
            (each for each in pyatspi.Registry.getDesktop(0) if each and each.get_process_id() == process.pid), None))

    def nodes(self):
        """Starts again if a widget goes away meanwhile."""
        while True:
            with contextlib.suppress(GLib.Error, AttributeError, IndexError):
                return list(walk(self.application))

    def find(self, text, role=None):
        return wait_for(lambda: next((node for node, name, its_role, _ in self.nodes()
                                      if text in name and role in (None, its_role)), None))

    def focus(self):
        """A notebook has the focus for its current tab."""
        return ' '.join(name for _, name, role, state in self.nodes()
                        if state.contains(pyatspi.STATE_SELECTED if role == 'page tab' else pyatspi.STATE_FOCUSED))

    def press(self, *keys):
        subprocess.run(['xdotool', 'key', '--delay', '100', *keys], check=True)
        time.sleep(0.2)

    def press_until(self, key, text):
        for _ in range(20):
            if text in self.focus():
                return
            self.press(key)
        raise AssertionError(f'{key} never reaches {text}')

    def check_names(self, *expected):
        """Widgets that were never in view have no size."""
        controls = [(role, name) for node, name, role, state in self.nodes()
                    if role in CONTROLS and state.contains(pyatspi.STATE_FOCUSABLE)
                    and node.queryComponent().getExtents(pyatspi.WINDOW_COORDS).width > 0]
        same([each for each in controls if not each[1].strip() or 'Gtk' in each[1] or 'Adw' in each[1]], [])
        same([text for text in expected if not any(text in name for _, name in controls)], [])

    def wait_for_timeline(self, text):
        timeline = self.find('Timeline', 'image')
        wait_for(lambda: timeline.clear_cache() or text in timeline.description)


@contextlib.contextmanager
def opened(*traces):
    with subprocess.Popen([BUILD / 'tracelathe', *traces]) as process:
        try:
            yield Window(process)
        finally:
            process.kill()


def test_a_slow_frame_is_explained_by_keyboard():
    with opened(DEMO) as window:
        window.find('Frame 37', 'list item')
        window.press_until('Tab', 'Frame 37')
        window.press('Return')
        window.find('Frame 37 took')
        window.wait_for_timeline('Frame 37')
        window.press('alt+c')
        window.find('Copied to the clipboard')

        window.press('ctrl+f', *'Blocking', 'Return')
        window.wait_for_timeline('BlockingLoad')
        window.press('Escape', 'ctrl+t', 'Down')
        window.wait_for_timeline('LoadAsset')
        window.press('Return')
        window.wait_for_timeline('The panels cover')

        window.press_until('Tab', 'Reports')
        window.press_until('Right', 'Modules')
        window.press_until('Tab', 'Locate')


def check_every_tab(trace, first_view, *expected):
    """GTK keeps a page in the tree once it has been shown."""
    with opened(trace) as window:
        window.find(first_view)
        window.press_until('Tab', 'Reports')
        for _ in range(sum(role == 'page tab' for _, _, role, _ in window.nodes()) - 1):
            window.press('Right')
        window.press('ctrl+f')
        window.check_names('Locate', 'Next Match', *expected)


def test_every_control_of_a_trace_has_a_name():
    samples.write_all()
    check_every_tab('utrace', 'Contents', 'Lifetime', 'Copy Finding')
    check_every_tab('perf', 'Flame Graph')


def test_every_control_of_a_dialog_has_a_name():
    with opened() as window:
        for keys, text in (('ctrl+comma', 'Add a folder'), ('ctrl+r', 'Port')):
            window.find('Demo')
            window.press(keys)
            window.find(text)
            window.check_names('Demo')
            window.press('Escape')


main(globals())
