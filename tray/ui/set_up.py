"""The submenu for all that is set once."""

from collections.abc import Iterator

from tray.desktop.menu import MenuItem
from tray.ui.items import paragraph
from tray.ui.offers import Offers
from watcher.hooks import connections
from watcher.settings import mutes


def menu_entry(offers: Offers, at_login: bool | None) -> MenuItem:
    paused = offers.mutes.paused(offers.view.now)
    label = "Set up (notifications are paused)" if paused else "Set up"
    return MenuItem("set-up", label, children=tuple(_entries(offers, at_login, paused=paused)))


def _entries(offers: Offers, at_login: bool | None, *, paused: bool) -> Iterator[MenuItem]:
    clicks, chosen = offers.clicks, offers.view.catalog.settings.ignore
    toggle = clicks.action("pause", mutes.unpause if paused else mutes.pause)
    yield MenuItem("pause", "Pause notifications", toggle, checked=paused)
    ignored = [
        MenuItem(f"heed/{name}", name, clicks.action("ignore", undo, name, ignored=False))
        for names, undo in ((chosen.agents, mutes.ignore_agent), (chosen.projects, mutes.ignore_project))
        for name in names
    ]
    if ignored:
        yield MenuItem("ignored", "Stop ignoring", children=tuple(ignored))
    if hooks := tuple(_hook(offers, found) for found in connections.available(offers.view.catalog)):
        yield MenuItem("hooks", "Connect agents", children=hooks)
    if at_login is not None:
        toggle = clicks.action("login", clicks.start_at_login, wanted=not at_login)
        yield MenuItem("login", "Start at login", toggle, checked=at_login)
    yield MenuItem("settings", "Settings…", clicks.action("settings", clicks.open_settings))


def _hook(offers: Offers, found: connections.Connection) -> MenuItem:
    """Each opens on what the person must know, and then the step."""
    clicks, label, name = offers.clicks, found.label, offers.name(found.label)
    if found.state == "disconnected":
        told, standing = found.notice, "not connected"
        step = MenuItem(f"connect/{label}", f"Connect {name}", clicks.action("hook", clicks.connect, label))
    else:
        told, standing = found.todo, "one step is left" if found.todo else "connected"
        step = MenuItem(
            f"disconnect/{label}", f"Disconnect {name}", clicks.action("hook", clicks.disconnect, label)
        )
    return MenuItem(f"hook/{label}", f"{name}: {standing}", children=(*paragraph(told), step))
