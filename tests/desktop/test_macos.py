"""Our macOS code and pystray's, over a stand-in for Cocoa. None of this has met a real Mac."""

import queue
import sys
import threading
from types import SimpleNamespace
from unittest import mock

import pytest

from tests.lab import wait_until
from tray.desktop import pystray_base
from tray.desktop.menu import MenuItem
from tray.desktop.tray import make_tray


@pytest.fixture
def cocoa(monkeypatch):
    """Notes each menu item's tag, and the threads that made menus."""
    appkit, helpers, main_queue = mock.MagicMock(), mock.MagicMock(), queue.Queue()
    seen = SimpleNamespace(tags={}, threads=set(), delegate=None)

    class NSObject:
        alloc = classmethod(lambda cls: cls())

        def init(self):
            seen.delegate = self
            return self

    def menu_item(title, *_):
        seen.threads.add(threading.current_thread())
        return mock.Mock(setTag_=lambda tag: seen.tags.update({title: tag}))

    def main_loop():
        for call in iter(lambda: main_queue.get(timeout=30), None):
            call()

    appkit.NSMenuItem.alloc().initWithTitle_action_keyEquivalent_ = menu_item
    appkit.NSStatusBar.systemStatusBar().thickness.return_value = 22
    application = appkit.NSApplication.sharedApplication()
    application.run, application.stop_ = main_loop, lambda _: main_queue.put(None)
    helpers.AppHelper.callAfter = main_queue.put
    modules = {
        "AppKit": appkit,
        "Foundation": mock.MagicMock(NSObject=NSObject),
        "objc": SimpleNamespace(namedSelector=lambda _: lambda method: method),
        "PyObjCTools": helpers,
        "PyObjCTools.MachSignals": helpers.MachSignals,
    }
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)
    from pystray import _darwin

    monkeypatch.setattr(pystray_base.pystray, "Icon", _darwin.Icon)
    monkeypatch.setattr(sys, "platform", "darwin")
    seen.click = lambda tag: seen.delegate.activate_menu_item(SimpleNamespace(tag=lambda: tag))
    return seen


def test_menus_change_on_the_main_thread_and_a_stale_click_stays_true(cocoa):
    tray, chosen = make_tray(), []

    def show(*keys):
        tray.show("calm", "", [MenuItem(key, key, lambda key=key: chosen.append(key)) for key in keys])
        wait_until(lambda: keys[-1] in cocoa.tags, 10)

    def person():
        try:
            show("gone", "moved")
            stale = dict(cocoa.tags)
            show("moved", "new")
            tray._backend.dispatch(lambda: [cocoa.click(stale[key]) for key in ("gone", "moved")])
            wait_until(lambda: chosen, 10)
        finally:
            tray.stop()

    tray.run(person)
    assert chosen == ["moved"]
    assert cocoa.threads == {threading.main_thread()}
