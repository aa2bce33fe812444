"""org.freedesktop.Notifications, spoken directly.

desktop-notifier 6.2 keeps a daemon's ids after that daemon has gone, when they may name another program's
notifications.
"""

import html
from collections.abc import Callable

from dbus_fast import Message, Variant
from dbus_fast.aio import MessageBus
from msgspec import Struct

from tray.ui import icon

from . import COMMAND, NAME, bus
from .notices import Notice, Support
from .threads import Action, start_action

_DAEMON = bus.Service(
    "org.freedesktop.Notifications", "/org/freedesktop/Notifications", "org.freedesktop.Notifications"
)
_NO_BUTTONS = {"dunst", "mako"}  # they accept actions, and draw none
# What runs the default action, where a plain click does not. Xfce would draw it as an empty button.
_OTHER_CLICKS = {"dunst": "Middle-click", "Xfce Notify Daemon": ""}
# GNOME hides all but a critical banner within seconds. Elsewhere that level only breaks into Do Not Disturb.
_IGNORE_TIMEOUTS = {"gnome-shell"}
_CRITICAL = 2
_BODY_CLICK = "default"
_UNTIL_ANSWERED, _DAEMONS_CHOICE = 0, -1
_ICON_SIZE = 48
_REMEMBERED = 200  # notices


class _Shown(Struct, frozen=True):
    id: int
    actions: dict[str, Action]


class BusChannel:
    def __init__(self, on_daemon: Callable[[], object]) -> None:
        self._on_daemon = on_daemon
        self._bus: MessageBus | None = None
        self._shown: dict[str, _Shown] = {}
        self._on_screen: set[str] = set()
        self._server, self._markup = "", True

    async def support(self) -> Support:
        if not self._bus and (connection := await bus.connect()):
            self._bus = connection
            await bus.on_signal(connection, _DAEMON, self._receive)
            await bus.on_owner_change(connection, _DAEMON, self._daemon_changed)
        information = await self._call("GetServerInformation")
        capabilities = information and await self._call("GetCapabilities")
        if not (information and capabilities):
            return Support()
        self._server, self._markup = information.body[0], "body-markup" in capabilities.body[0]
        if "actions" not in capabilities.body[0]:
            return Support(True, False, self._server)
        click = _OTHER_CLICKS.get(self._server, "Click")
        return Support(True, self._server not in _NO_BUTTONS, self._server, click)

    async def show(self, notice: Notice) -> bool:
        if notice.amends and notice.key not in self._on_screen:
            await self.withdraw(notice.key)  # from the desktop's list of old ones
            return True
        # A replacement gets an id of its own, so that a click that crosses with it cannot take its offer.
        await self.withdraw(notice.key)
        buttons = {str(number): button for number, button in enumerate(notice.buttons)}
        actions = {name: button.action for name, button in buttons.items()}
        labels = [word for name, button in buttons.items() for word in (name, button.label)]
        if notice.on_click and _OTHER_CLICKS.get(self._server) != "":
            actions[_BODY_CLICK] = notice.on_click
            labels += [_BODY_CLICK, ""]
        reply = await self._call(
            "Notify",
            "susssasa{sv}i",
            NAME,
            0,
            "",
            notice.title,
            html.escape(notice.body, quote=False) if self._markup else notice.body,
            labels,
            self._hints(notice),
            _UNTIL_ANSWERED if actions or notice.trouble else _DAEMONS_CHOICE,
        )
        if reply:
            self._shown[notice.key] = _Shown(reply.body[0], actions)
            self._on_screen.add(notice.key)
        if len(self._shown) > _REMEMBERED:
            await self.withdraw(next(iter(self._shown)))
        return reply is not None

    def _hints(self, notice: Notice) -> dict[str, Variant]:
        pixels = icon.draw("attention" if notice.trouble else "calm", _ICON_SIZE).tobytes()
        image = (_ICON_SIZE, _ICON_SIZE, _ICON_SIZE * 4, True, 8, 4, pixels)
        hints = {"image-data": Variant("(iiibiiay)", image), "desktop-entry": Variant("s", COMMAND)}
        if notice.trouble and self._server in _IGNORE_TIMEOUTS:
            hints["urgency"] = Variant("y", _CRITICAL)
        return hints

    async def withdraw(self, key: str) -> None:
        self._on_screen.discard(key)
        if shown := self._shown.pop(key, None):
            await self._call("CloseNotification", "u", shown.id)

    async def close(self) -> None:
        for key in [key for key, shown in self._shown.items() if shown.actions]:
            await self.withdraw(key)
        if self._bus:
            self._bus.disconnect()
            self._bus = None

    async def _call(self, method: str, signature: str = "", *body: object) -> Message | None:
        return await bus.call(self._bus, _DAEMON, method, signature, *body) if self._bus else None

    def _daemon_changed(self, present: bool) -> None:
        self._shown.clear()
        if present:
            self._on_daemon()

    def _receive(self, signal: Message) -> None:
        """A closed notice is not forgotten: Plasma reports it closed just before a click in its list."""
        if signal.member == "NotificationClosed":
            self._on_screen -= {key for key, shown in self._shown.items() if shown.id == signal.body[0]}
        if signal.member != "ActionInvoked":
            return
        for shown in self._shown.values():
            if signal.body[0] == shown.id and (action := shown.actions.get(signal.body[1])):
                shown.actions.clear()  # a double click acts once
                start_action(action)
