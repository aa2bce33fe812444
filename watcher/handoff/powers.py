"""The rule that a task gains no power by itself: what the stopped agent could do, and so what the next one may."""

import re
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.contract import Agent, Store
from converters.agents.kit.powers import LEVELS, exceeds, lowest
from converters.agents.kit.unattended import Opening, Restraints, among
from converters.agents.records import Allow, Guard, Level, Options, Powers, Wanted, level_of
from converters.text import one_line
from watcher.handoff import environments, started
from watcher.handoff.context import Context
from watcher.sessions.evidence import is_stray
from watcher.sessions.state import Status

_MATCHING = ("least", "same")
# The highest level at which a target loses what its allow rules grant it, if the stopped agent had no such rule.
_REVOKED_AT: dict[str, Level] = {"write": "ask", "web": "edit"}
# Whoever names a level wants these tools, even if the stopped agent lacked them altogether.
_NAMED_FOR = {"edit": ("write",), "all": ("write", "command")}
_NEEDS = {"edit": "edit files", "auto": "edit files", "all": "run any command"}


def _restraints(agent: Agent) -> Restraints | None:
    way = agent.unattended().restraints if agent.unattended else None
    return way() if way else None


def _level_options(agent: Agent) -> frozenset[str]:
    return agent.unattended().level_options if agent.unattended else frozenset()


def of_agent(agent: Agent, opening: Opening, options: Options = (), unknown: Level = "all") -> Powers:
    """By its settings, its configured command and these options. It is at `unknown` if it cannot tell."""
    command, way = opening.store.command, _restraints(agent)
    if way is None:
        return Powers(unknown, started.sandbox_in(command))
    standing = way.among(command[1:])
    found = way.found(opening, (*standing, *(one for one in options if one not in standing)))
    cannot_write = any((guard.kind, guard.pattern) == ("write", "*") for guard in found.guards)
    cannot_run = any((guard.kind, guard.pattern) == ("command", "*") for guard in found.guards)
    # Codex, for one, refuses an option that is given twice.
    taken = {one[0] for one in standing} | (
        _level_options(agent) if among(command, _level_options(agent)) else set()
    )
    return replace(
        found,
        level=lowest(found.level, "read" if cannot_write else "edit" if cannot_run else "all"),
        guards=(*found.guards, *started.sandbox_in(command)),
        options=tuple(
            one for one in found.options if one not in standing and (one in options or one[0] not in taken)
        ),
    )


def of_session(context: Context, status: Status, cwd: str) -> Powers:
    """With the limits that it took over from the agents before it."""
    agent, task = context.catalog.agent(status.label), context.lineage.task(status.key)
    argv = context.child.argv_of(status) if context.child else ()
    seen = started.observed(agent, replace(status, owner=status.owner or context.owner(status)), argv)
    if seen and not context.read_only:  # its process may be gone by the next look
        started.note(task, status.key, seen)
    seen = seen or started.recalled(task, status.key)
    # A transcript from elsewhere must not choose a mode here.
    ref = None if is_stray(status.ref, agent) else status.ref
    ran_in = status.cwd if status.cwd and Path(status.cwd).is_dir() else cwd
    store = environments.as_seen(context, status, status.ref.store)
    found = of_agent(agent, Opening(store=store, cwd=Path(ran_in), ref=ref), seen.options, "edit")
    found = replace(found, guards=(*found.guards, *seen.guards))
    into = context.lineage.into(status.key)
    if not (into and (given := into.given)):
        return found
    if given.level != "all":  # whole tools that it lacks are then Segue's doing, and no rule of the person's
        found = replace(
            found,
            level=found.level if found.recorded else lowest(found.level, given.level),
            guards=tuple(
                guard for guard in found.guards if guard.key not in (("command", "*"), ("write", "*"))
            ),
            grants=tuple(grant for grant in found.grants if grant in given.grants),
        )
    return replace(found, guards=tuple(dict.fromkeys((*given.guards, *found.guards))))


def level_in(agent: Agent, opening: Opening) -> Level:
    """At which an agent that is opened so would run."""
    if opening.allow != "own":
        return opening.allow
    return of_agent(agent, opening, started.given_in(agent, ["", *opening.arguments])).level


def stops_to_ask(agent: Agent, level: str) -> bool:
    way = _restraints(agent)
    return level == "ask" or (level == "edit" and way is not None and way.asks_for_commands)


def before(context: Context, status: Status, had: Powers, store: Store) -> Powers | None:
    """What an account could do when it last had the task; None if it never had it."""
    earlier = (h.powers for h in context.lineage.ancestry(status.key) if h.source.label == store.label)
    return had if status.label == store.label else next(earlier, None)


class Granted(Struct, frozen=True):
    opening: Opening  # it still lacks the session and the prompt
    given: Powers  # the limits that the target takes over
    unkept: tuple[str, ...]  # the names of those that it is not held to


def granted(
    agent: Agent, plain: Opening, wanted: Wanted, limits: Powers, *, returning: bool, there: bool = False
) -> Granted:
    """An agent that is `returning` is given the options of `limits`, which are its own. The person may be `there`."""
    fixed = _restraints(agent) is None or bool(among(plain.store.command[1:], _level_options(agent)))
    # A variable comes back with the environment.
    options = tuple(one for one in limits.options if returning and not one[0].startswith("$"))
    options = _without_mode(agent, options) if fixed else options
    own = of_agent(agent, plain, options)
    at = _Target(agent, plain, options, own, wanted, limits, enforcing=there or wanted != "own").at

    if wanted not in _MATCHING or (returning and _restraints(agent) is None):
        return at(level_of(wanted))
    raising = wanted == "same" and not returning and not fixed
    if exceeds(own.level, limits.level) or (raising and own.level != limits.level):
        return at(limits.level)
    # Its own settings are within the limit. A level may still hold a guard that they do not.
    as_it_is = at("own")
    reading = own.level == limits.level == "read" and not returning
    return at(own.level) if (as_it_is.unkept or reading) and own.level != "all" and not fixed else as_it_is


class _Target(Struct, frozen=True):
    agent: Agent
    plain: Opening
    options: Options  # that it gets back
    own: Powers  # with those, and no level
    wanted: Wanted
    limits: Powers
    enforcing: bool

    def at(self, allow: Allow) -> Granted:
        """At that level, or the next below that it has."""
        way, options, own, limits = _restraints(self.agent), self.options, self.own, self.limits
        if allow != "own" and way:
            allow = next((one for one in LEVELS[LEVELS.index(allow) :: -1] if one in way.levels), allow)
        if allow != "own" and options:
            options = _without_mode(self.agent, options)
            own = of_agent(self.agent, self.plain, options)
        kept, level = {guard.key for guard in own.guards}, own.level if allow == "own" else allow
        guards = [
            one for one in (*limits.guards, *self._revoked()) if one.key not in kept and _matters(one, level)
        ]
        held = [one for one in guards if way and self._enforces(one) and _holds(way, one, allow)]
        loose = [one_line(guard.name, 200) for guard in guards if guard not in held]
        opening = replace(
            self.plain,
            allow=allow,
            arguments=tuple(word for option in options for word in option),
            # One that has no pattern is held by taking the whole tool away.
            guards=tuple(replace(guard, pattern=guard.pattern or "*") for guard in held),
        )
        given = Powers("all" if allow == "own" else allow, limits.guards, limits.grants)
        gained = _gained(level, limits) if allow == "own" else []
        return Granted(opening, given, tuple(dict.fromkeys([*gained, *loose])))

    def _revoked(self) -> list[Guard]:
        """What its allow rules grant, and the stopped agent's did not."""
        return [
            grant
            for grant in (self.own.grants if self.wanted in _MATCHING else ())
            if grant not in self.limits.grants
            and not exceeds(self.limits.level, _REVOKED_AT.get(grant.kind, "auto"))
        ]

    def _enforces(self, guard: Guard) -> bool:
        return self.enforcing and not (guard.pattern == "*" and guard.kind in _NAMED_FOR.get(self.wanted, ()))


def _without_mode(agent: Agent, options: Options) -> Options:
    return tuple(one for one in options if one[0] not in _level_options(agent))


def _gained(level: Level, limits: Powers) -> list[str]:
    """The name of the limit that a higher level lifts."""
    need = _NEEDS.get(level)
    if not (limits.is_known and exceeds(level, limits.level)) or need in (None, _NEEDS.get(limits.level)):
        return []
    return ["read-only mode" if limits.level == "read" else f"the need for approval to {need}"]


def _matters(guard: Guard, level: Level) -> bool:
    return guard.kind not in ("write", "outside") or level != "read"


def _holds(way: Restraints, guard: Guard, allow: str) -> bool:
    subject = f"{guard.kind} {guard.pattern}"
    return any(allow in key.split() and re.fullmatch(kinds, subject) for key, kinds in way.holds.items())
