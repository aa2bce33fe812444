"""GNOME, Plasma and sway: each a Wayland compositor in a window that fills the virtual X screen.

So the pointer is real, and a screenshot shows everything. Places on the screen are those of Debian 12.
"""

import shutil
import time

from tests.lab import needs, wait_until

from .base import PROBE, BaseDesktop, menu_item, pick
from .screen import PATIENCE, SIZE

NOTIFICATIONS, WATCHER = "org.freedesktop.Notifications", "org.kde.StatusNotifierWatcher"
STILL = 1  # seconds without a change of the screen, after which drawing is taken to be over
COMMON = {
    "XDG_SESSION_TYPE": "wayland",
    "WAYLAND_DISPLAY": "wayland-1",
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "NO_AT_BRIDGE": "1",
    "GTK_A11Y": "none",
    "GIO_USE_VFS": "local",
    "GSETTINGS_BACKEND": "keyfile",
}


class WaylandDesktop(BaseDesktop):
    """It shares the lab's home, where it looks for Segue's desktop entry, and ends with the lab."""

    OPENS_ON_HOVER = True  # of a submenu, which a click would then close

    def __init__(self, lab, programs, variables, services=()):
        needs.programs(*programs)
        lab.env |= COMMON | variables
        folder = lab.scratch / "desktop"
        folder.mkdir()
        super().__init__(lab, folder, services)
        self._start_bus("system-bus")

    def _configure(self, name, text):
        path = self.lab.home / ".config" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def _start_compositor(self, *argv, **variables):
        return self.lab.spawn(argv, env={"DISPLAY": self.display, "WAYLAND_DISPLAY": None, **variables})

    def _wait_for(self, condition, process):
        wait_until(lambda: process.poll() is not None or condition(), explain=process.describe)
        assert process.poll() is None, process.describe()

    def wait_for_icon(self):
        wait_until(lambda: self.lab.run([*PROBE, "tray"]).returncode == 0, PATIENCE)

    def settled(self):
        """The screen, once it has stopped changing."""

        def still():
            before = self.image()
            time.sleep(STILL)
            return before if before == self.image() else None

        return wait_until(still, PATIENCE)

    def point(self, x, y):
        """In steps, since Qt takes no notice of the first few."""
        self.xdotool(
            *(word for left in range(9, -1, -1) for word in ("mousemove", x - left, y, "sleep", 0.03))
        )

    def click(self, x, y, button=1):
        self.point(x, y)
        self.xdotool("sleep", 0.4, "mousedown", button, "sleep", 0.08, "mouseup", button)

    def stay_busy(self, seconds):
        """Move the pointer in a corner, since a banner times out only while someone is there."""
        for _ in range(seconds):
            self.point(20, 600)
            time.sleep(1)

    def close_notification(self, notification):
        target = [f"--dest={NOTIFICATIONS}", "/org/freedesktop/Notifications"]
        method = [f"{NOTIFICATIONS}.CloseNotification", f"uint32:{notification.id}"]
        self.lab.run(["dbus-send", "--print-reply", *target, *method], check=True)

    def click_banner(self, notification):
        self.settled()
        self._click_action(notification, "default", self.BANNER)

    def click_menu(self, *path):
        """Go to each label in turn with the mouse, and click the last."""
        self.wait_for_entry(*path)
        self.settled()
        point, item, taken = self.ICON, menu_item(self.tray()["layout"]), range(0)
        for depth, label in enumerate(path):
            before = self.image()
            if depth and self.OPENS_ON_HOVER:
                self.point(*point)
                time.sleep(STILL)
            else:
                self.click(*point)
            after = self.settled()
            index = pick([one.label for one in item.children], label)
            heights = [self.SEPARATOR if one.label is None else self.ROW for one in item.children]
            y = self._first_row(point[1] if depth else None, sum(heights)) + sum(heights[:index])
            taken = self._menu_columns(before, after, y, taken)
            point, item = (taken[len(taken) // 2], y), item.children[index]
        self._click_item(item, point)

    def _menu_columns(self, before, after, y, parent):
        """Where a menu has appeared beside its parent, on the line `y`."""
        changed = [x for x in range(SIZE[0]) if before.getpixel((x, y)) != after.getpixel((x, y))]
        beside = [x for x in changed if x not in parent] if parent else changed
        assert len(beside) > 50, "The menu is not on the screen."
        return range(beside[0], beside[-1] + 1)


class Gnome(WaylandDesktop):
    ICON, BANNER = (1210, 16), (640, 80)
    ROW, SEPARATOR, OPENS_ON_HOVER = 37, 13, False

    def __init__(self, lab):
        services = ["org.gnome.Shell.Notifications", "org.gnome.Terminal"]
        super().__init__(lab, ["gnome-shell"], {"XDG_CURRENT_DESKTOP": "GNOME"}, services)
        extensions = "['ubuntu-appindicators@ubuntu.com']"
        self._configure(
            "glib-2.0/settings/keyfile",
            f"[org/gnome/shell]\nwelcome-dialog-last-shown-version='999'\nenabled-extensions={extensions}\n"
            "[org/gnome/desktop/interface]\nenable-animations=false\ncursor-blink=false\n",
        )
        # The shell gives up if this folder promises a login manager that the private bus lacks.
        lab.run(["sh", "-c", "[ ! -d /run/systemd ] || mount -t tmpfs tmpfs /run/systemd"], check=True)
        options = ["--nested", "--wayland", "--no-x11", "--wayland-display", COMMON["WAYLAND_DISPLAY"]]
        shell = self._start_compositor("gnome-shell", *options, MUTTER_DEBUG_DUMMY_MODE_SPECS="1280x800")
        self._wait_for(lambda: "GNOME Shell started" in shell.stderr, shell)
        target = ["--dest=org.gnome.Shell", "/org/gnome/Shell", "org.freedesktop.DBus.Properties.Set"]
        leave_overview = ["string:org.gnome.Shell", "string:OverviewActive", "variant:boolean:false"]
        lab.run(["dbus-send", "--print-reply", *target, *leave_overview], check=True)
        self.settled()
        self.click(*self.BANNER)  # it greets root with a banner that holds up all others
        self.point(20, 780)

    def _first_row(self, parent_row, height):
        """A submenu unfolds under its entry."""
        return parent_row + self.ROW if parent_row else 64

    def _menu_columns(self, *_):
        return range(1100, 1250)

    def shows_banner(self):
        image = self.image()
        return image.getpixel((640, 46)) != image.getpixel((200, 46))

    def click_in_list(self, notification):
        """The first entry. The list has no buttons."""
        self.click(640, 16)
        self.settled()
        self._click_action(notification, "default", (500, 100))


class Plasma(WaylandDesktop):
    ICON, BANNER = (1064, 778), (1000, 635)
    ROW, SEPARATOR = 26, 7

    def __init__(self, lab):
        variables = {"XDG_CURRENT_DESKTOP": "KDE", "KDE_FULL_SESSION": "true", "KDE_SESSION_VERSION": "5"}
        variables |= {"QT_QPA_PLATFORM": "wayland", "QT_QUICK_BACKEND": "software"}
        services = ["org.kde.ActivityManager", "org.kde.kglobalaccel", "org.gnome.Terminal"]
        super().__init__(lab, ["plasmashell"], variables, services)
        socket = COMMON["WAYLAND_DISPLAY"]
        options = ["--x11-display", self.display, "--width", 1280, "--height", 800, "--no-lockscreen"]
        # The installed file asks for a capability that containers lack. A copy runs without it.
        shutil.copyfile("/usr/bin/kwin_wayland", lab.bin / "kwin_wayland")
        (lab.bin / "kwin_wayland").chmod(0o755)
        kwin = self._start_compositor(
            "kwin_wayland", *options, "--socket", socket, QT_QPA_PLATFORM=None, KWIN_COMPOSE="Q"
        )
        self._wait_for((lab.scratch / "run" / socket).exists, kwin)
        self._wait_for_name("org.kde.kded5", lab.spawn(["kded5"]))
        load = ["--dest=org.kde.kded5", "/kded", "org.kde.kded5.loadModule", "string:statusnotifierwatcher"]
        wait_until(lambda: "true" in lab.run(["dbus-send", "--print-reply", *load]).stdout)
        shell = lab.spawn(["plasmashell"])
        self._wait_for(lambda: self._is_owned(NOTIFICATIONS), shell)
        self._wait_for(lambda: min(self.image().getpixel((640, 778))) > 200, shell)  # the panel

    def _first_row(self, parent_row, height):
        """The menu stands on the panel, and a submenu moves up if it would cover the panel."""
        lowest = 752 - height + self.ROW // 2
        return min(parent_row or lowest, lowest)

    def click_in_list(self, notification, label):
        """The last button but one of the only entry. The list has buttons, and takes no other click."""
        for point in ((1122, 778), (898, 400)):
            self.click(*point)
            self.settled()
        image = self.image()
        lower_edge = max(y for y in range(400, 700) if min(image.getpixel((1140, y))) > 245)
        self._click_action(notification, notification.actions[label], (1140, lower_edge - 12))


class Sway(WaylandDesktop):
    ICON, BANNER = (16, 16), (1120, 70)
    ROW, SEPARATOR = 27, 1
    TIMEOUT = 3  # seconds for which mako shows a notification that leaves the choice to it

    def __init__(self, lab):
        variables = {"XDG_CURRENT_DESKTOP": "sway", "SWAYSOCK": str(lab.scratch / "run/sway")}
        super().__init__(lab, ["sway", "waybar", "mako"], variables)
        self._configure("sway/config", "xwayland disable\nswaybg_command -\noutput X11-1 mode 1280x800\n")
        bar = '{"layer": "top", "height": 32, "modules-left": ["tray"], "tray": {"icon-size": 22}}'
        self._configure("waybar/config", bar)
        self._configure(
            "waybar/style.css", "window#waybar { background: #202020; } #tray { padding: 0 5px; }"
        )
        self._configure("mako/config", f"default-timeout={self.TIMEOUT * 1000}\n")
        as_nobody = ["unshare", "--map-user=65534", "--map-group=65534"]  # it will not run as root
        sway = self._start_compositor(*as_nobody, "sway", WLR_BACKENDS="x11", WLR_RENDERER="pixman")
        self._wait_for(lambda: lab.run(["swaymsg", "-t", "get_outputs"]).returncode == 0, sway)
        self._wait_for_name(WATCHER, lab.spawn(["waybar"]))
        self._wait_for_name(NOTIFICATIONS, lab.spawn(["mako"]))

    def _first_row(self, parent_row, height):
        return parent_row or 35
