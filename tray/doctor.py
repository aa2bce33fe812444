"""What works on this machine. `working` was seen to work just now; `configured` is only set up to."""

import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Literal

from msgspec import Struct

from converters import pipeline
from converters.agents.contract import Agent, Ref, Store
from converters.errors import SegueError
from converters.setup.differences import Workplace
from converters.support import programs
from tray import releases, words
from tray.desktop import autostart, wsl
from tray.desktop.environment import has_desktop
from tray.desktop.terminals import find_terminal
from tray.launchers import preferred_terminal
from watcher.core import Core
from watcher.daemon import heartbeat
from watcher.home import logs, paths
from watcher.hooks import connections
from watcher.settings import settings_file
from watcher.settings.catalog import Catalog


class AgentReport(Struct, frozen=True):
    agent: str
    name: str
    program: str | None
    version: str | None
    tested_version: str | None
    store: str
    sessions: int
    advice: str | None
    tested: str | None = None  # every release that was run, as ranges; "not run" if there is none
    source_only: bool = False
    unknown_records: int = 0  # in its newest session


class Check(Struct, frozen=True):
    name: str
    status: Literal["working", "configured", "off", "fault"]
    detail: str
    advice: str | None = None


class Report(Struct, frozen=True):
    agents: list[AgentReport]
    checks: list[Check]


def examine(core: Core, *, send_test: bool = False) -> Report:
    catalog = core.catalog
    stores = catalog.stores()
    with ThreadPoolExecutor(len(stores) or 1) as pool:
        # An agent takes seconds to tell its version, so all are asked at once, and each program only once.
        asked = {s.agent: s for s in stores if not s.name and not catalog.agent(s.agent).seeded_only}
        versions = {agent: pool.submit(programs.version, store, 30) for agent, store in asked.items()}
        checks = [
            _settings(),
            *_agents_settings(catalog),
            _records(core),
            _watcher(),
            _hooks(core),
            *_desktop(core),
            _autostart(),
            _export(core),
            *_notify(core, send_test=send_test),
        ]
        agents = [
            _agent(catalog, s, versions[s.agent].result() if s.agent in asked else None) for s in stores
        ]
    if not any(report.program for report in agents):
        advice = (
            "Install two of the agents above. For one that is installed but not on the PATH, set "
            "agents.ID.command with `segue settings --edit`. `segue demo` needs no agent."
        )
        checks.insert(0, Check("agents", "off", "none is on the PATH", advice))
    listed = {report.agent for report in agents}
    faults = catalog.broken_plugins | {k: v for k, v in catalog.failures.items() if k not in listed}
    checks += [
        Check(f"plug-in {name}", "fault", why, "Upgrade or uninstall that package.")
        for name, why in faults.items()
    ]
    return Report(agents, checks)


def _agent(catalog: Catalog, store: Store, version: str | None) -> AgentReport:
    agent, program = catalog.agent(store.agent), programs.installed(store)
    refs, source_only = catalog.sessions(store), agent.is_source_only(store)
    ranges, unknown = releases.tested(agent), _unknown_records(agent, refs or [])
    advice = None
    if refs is None:
        advice = f"Its store cannot be read. {catalog.failures[store.label]}"
    elif store.root.exists() and not os.access(store.root, os.R_OK | os.W_OK):
        advice = f"Give yourself permission to read and write {store.root}."
    elif not program and ((refs and not source_only) or agent.id in catalog.settings.agents):
        advice = f"{store.command[0]} is not on the PATH. Install it, or set agents.{agent.id}.command."
    elif program and not version and not agent.seeded_only:
        advice = f"`{store.command[0]} --version` gave no version. Check that it starts by hand."
    elif version and ranges and not releases.is_tested(agent, version):
        advice = f"{version} is outside the range tested, {ranges}."
        if not source_only:
            advice += " If a handoff to it fails, try --fidelity seeded."
    elif refs and not ranges:
        advice = (
            "Segue was never run with it. Check what `segue show` reads of a session before you rely on it."
        )
    if unknown:
        skipped = (
            f"Its newest session has {words.counted(unknown, 'record')} of a kind that Segue does not know"
        )
        advice = f"{advice or ''} {skipped}, and leaves out. Look for a newer Segue.".strip()
    return AgentReport(
        agent=store.label,
        name=catalog.name(store.label),
        program=program,
        version=version,
        tested_version=agent.tested_version or None,
        store=str(store.root),
        sessions=len(refs or ()),
        advice=advice,
        tested=None if agent.seeded_only else ranges or "not run",
        source_only=source_only,
        unknown_records=unknown,
    )


def _unknown_records(agent: Agent, refs: list[Ref]) -> int:
    """Of the newest session, where a new release's records show first."""
    if not refs:
        return 0
    try:
        session = pipeline.read(max(refs, key=lambda ref: ref.modified), agent, pipeline.keep_for(0))
    except Exception:  # one odd session, or a plug-in's fault, must not stop the examination
        return 0
    return sum(loss.count for loss in session.losses if loss.kind == "unknown")


def _settings() -> Check:
    path = paths.settings_file()
    if problem := settings_file.load(remember=False, look_on_disk=True)[1]:
        return Check("settings", "fault", str(path), str(problem))
    return Check("settings", "working", str(path) if path.exists() else "the defaults")


def _agents_settings(catalog: Catalog) -> Iterator[Check]:
    """The person's, and those of the project in which this runs."""
    for store in catalog.stores():
        with suppress(Exception):  # a plug-in's fault must not stop the examination
            if store.root.exists() or programs.installed(store):
                for fault in Workplace(catalog.agent(store.agent), store, Path.cwd()).faults():
                    advice = (
                        f"Mend {fault.path}. Until then, Segue hands nothing to {catalog.name(store.label)}."
                    )
                    yield Check(f"{store.label} settings", "fault", str(fault), advice)


def _records(core: Core) -> Check:
    records = core.records
    try:
        records.check()
        count, set_aside = len(records.handoffs()), records.remembered().set_aside
    except SegueError as error:
        return Check("records", "fault", error.problem, error.advice)
    detail = f"{words.counted(count, 'handoff')} in {records.path}"
    if records.bad_rows:
        advice = "Segue passes over them, so it does not know where those tasks went on."
        return Check("records", "fault", f"{detail}, and {records.bad_rows} that cannot be read", advice)
    kept = [path for path in sorted(set_aside, key=set_aside.__getitem__) if Path(path).exists()]
    advice = (
        f"Damaged records were set aside as {kept[-1]}. Delete that file once you do not need it."
        if kept
        else ""
    )
    return Check("records", "working", detail, advice or None)


def _watcher() -> Check:
    found, answered = heartbeat.ask()
    restart = f"Quit Segue and start it again. Its log is {logs.log_file()}."
    if found is None:
        last = heartbeat.last()
        error = f"; its last error: {last.last_error}" if last and last.last_error else ""
        start = "Run `segue`." if has_desktop() else "Run `segue watch`."
        return Check("watcher", "off", f"not running{error}", start)
    if found.trouble:
        return Check("watcher", "fault", f"pid {found.pid} cannot save its records", found.trouble)
    if not answered:
        return Check("watcher", "fault", f"pid {found.pid} is alive, and does not answer", restart)
    seen = words.age(time.time() - found.last_event_at) if found.last_event_at else "none yet"
    detail = f"pid {found.pid}, {words.counted(found.sessions, 'session')}, last store event: {seen}"
    advice = f"Its last error: {found.last_error}" if found.last_error else None
    if found.polled or not found.poked_by_event:
        polling = (
            "It gets no file events, so it polls. On Linux, raise fs.inotify.max_user_watches and restart it."
        )
        advice = f"{polling} {advice or ''}".strip()
    return Check("watcher", "working", detail, advice)


def _hooks(core: Core) -> Check:
    found = connections.available(core.catalog)
    connected, absent = (
        [c.label for c in found if c.state == state] for state in ("connected", "disconnected")
    )
    steps = [connection.todo for connection in found if connection.state == "pending"]
    offer = [f"Run `segue connect` to have {', '.join(absent)} report to Segue."] if absent else []
    detail = f"connected: {', '.join(connected)}" if connected else "no agent is connected"
    advice = " ".join(dict.fromkeys([*steps, *offer])) or None
    if steps:
        return Check(
            "hooks", "fault", f"{words.counted(len(steps), 'hook')} installed, and not yet run", advice
        )
    return Check("hooks", "configured" if connected else "off", detail, advice)


def _desktop(core: Core) -> Iterator[Check]:
    preferred = preferred_terminal(core.settings)
    if terminal := find_terminal(preferred):
        missing = preferred and terminal.name.lower() not in preferred.lower()
        advice = "The terminal in the settings was not found." if missing else None
        yield Check("terminal", "configured", terminal.name, advice)
    elif has_desktop():
        advice = "Install one, or set `terminal`. Until then, Segue shows the command to run."
        yield Check("terminal", "fault", "none found", advice)
    else:
        yield Check("terminal", "off", "there is no desktop, so `segue resume` uses your own")
    if not has_desktop():
        yield from (Check(name, "off", "there is no desktop") for name in ("tray", "notifications"))
        return
    from tray.desktop.notifier import Notifier
    from tray.desktop.tray import has_tray_host

    if wsl.is_inside():
        yield Check("tray", "off", "WSL has no tray; notifications and commands do the same")
    elif sys.platform != "linux":
        yield Check("tray", "configured", "the system has a place for icons")
    elif has_tray_host():
        yield Check("tray", "working", "a panel takes icons")
    else:
        yield Check(
            "tray",
            "fault",
            "no panel takes icons",
            "Add a status tray; on GNOME, the AppIndicator extension.",
        )
    support = Notifier(balloon=lambda *_: None).support()  # as the tray has one to fall back on
    if not support.present and wsl.is_inside():
        advice = f"Switch them on in Windows' settings, or let WSL start Windows' programs. {wsl.ADVICE}"
        yield Check("notifications", "fault", "Windows does not take them", advice)
    elif support.present and not support.confirmed:
        buttons = "with" if support.buttons else "without"
        yield Check(
            "notifications",
            "configured",
            f"{support.server}, {buttons} buttons",
            "`segue doctor --try` shows one.",
        )
    elif not support.present:
        yield Check(
            "notifications", "fault", "nothing shows them", "Start a notification daemon, or use the menu."
        )
    elif support.buttons:
        yield Check("notifications", "working", f"{support.server}, with buttons")
    else:
        advice = f"{support.click} a notification to take its first offer." if support.click else None
        yield Check(
            "notifications",
            "working",
            f"{support.server}, without buttons",
            advice or "Resume from the tray menu.",
        )


def _notify(core: Core, *, send_test: bool) -> Iterator[Check]:
    wanted = core.settings.notify
    if not (wanted.command or wanted.urls):
        if send_test:
            yield Check(
                "notify", "off", "nothing is set", "Set notify.command or notify.urls in the settings."
            )
        return
    from watcher.daemon import notify

    for way, send in notify.tests(core.catalog):
        try:
            if send_test:
                send()
        except SegueError as error:
            yield Check("notify", "fault", f"{way}: {error.problem}", error.advice)
        else:
            if send_test:
                yield Check("notify", "working", f"{way} took a test")
            else:
                yield Check("notify", "configured", way, "`segue doctor --notify` sends a test.")


def _export(core: Core) -> Check:
    if not core.settings.export.endpoint:
        return Check("export", "off", "no endpoint is set, so no edit is sent")
    from watcher.export import outbox

    try:
        with outbox.opened() as box:
            count, problem = box.waiting()
    except SegueError as error:
        return Check("export", "fault", error.problem, error.advice)
    detail = f"{words.counted(count, 'batch', 'batches')} waiting"
    return Check("export", "fault" if problem else "configured", detail, problem)


def _autostart() -> Check:
    status = autostart.status()
    if status.kind == "xdg" and not has_desktop():
        return Check("autostart", "off", f"{status.location} runs only in a desktop session")
    if status.problem:
        return Check("autostart", "fault", str(status.location), status.problem)
    if status.enabled:
        return Check("autostart", "configured", str(status.location))
    advice = None
    if has_desktop():
        advice = "Run `segue autostart on`."
    elif Path("/run/systemd/system").is_dir():  # how systemd says that it runs this machine
        advice = "Run `segue autostart on --systemd` to keep `segue watch` running."
    return Check("autostart", "off", "Segue does not start at login", advice)
