"""What the agents that worked on a conversation had, and its next agent lacks."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from converters.agents.contract import Agent, Store
from converters.agents.kit import configs, setups
from converters.agents.kit.servers import Server, is_of
from converters.agents.kit.setups import Loan, Setup
from converters.ir import Edit, Patch, Read, Session, Write
from converters.setup import instructions, note, skills
from converters.setup.instructions import Standing
from converters.setup.skills import Skill
from converters.support import files, paths
from converters.walk import rewritten

_PART = "[You load this file, but cut short. This is the part that you lack.]"
_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")


class Workplace(Struct, frozen=True):
    """An agent, with the account and the folder that decide what it loads."""

    agent: Agent
    store: Store
    folder: Path

    def setup(self) -> Setup:
        if self.agent.setup:
            return self.agent.setup(self.store, self.folder)
        found = setups.existing(setups.from_root(self.folder), *self.agent.instruction_files)
        return Setup(instructions=setups.plain(found))

    def faults(self) -> list[configs.Fault]:
        """The settings that the agent would load here, and that cannot be read."""
        with configs.noting() as found:
            self.setup()
            self.agent.model(self.store, self.folder)
            if self.agent.unattended:
                self.agent.unattended().would_ask_trust(self.store, self.folder)
        return found

    def standing(self, setup: Setup, worked_on: Sequence[str]) -> list[Standing]:
        return instructions.loaded(setup, self.folder, [self.folder / path for path in worked_on])


class Lacking(Struct, frozen=True):
    instructions: tuple[Standing, ...] = ()
    in_project: tuple[str, ...] = ()  # the paths of those that are the project's own
    private: tuple[str, ...] = ()  # files that the earlier agents loaded, and that go no further
    skills: tuple[Skill, ...] = ()
    servers: tuple[str, ...] = ()  # that stay behind
    lendable: tuple[str, ...] = ()  # those of them that could have been lent
    lent: tuple[str, ...] = ()
    deny_rules: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()  # the earlier agents' settings, which may hold more


class Comparison(Struct, frozen=True):
    lacking: Lacking = Lacking()
    reachable: tuple[str, ...] = ()  # the servers that the target will have


def compare(session: Session, sources: Sequence[Workplace], target: Workplace, *, lend: bool) -> Comparison:
    """`sources` are the newest first."""
    with configs.insisting():
        own = target.setup()
    with configs.noting() as faults:
        theirs = [(source, source.setup()) for source in sources]
    worked_on = _worked_on(session)
    standing = [one for source, setup in theirs for one in source.standing(setup, worked_on)]
    # An earlier note stands in for what can no longer be found, as when Segue's records are gone.
    fresh = {one.path for one in standing}
    standing += [
        replace(one, private=instructions.is_secret(Path(one.path)))
        for one in note.carried_in(session)
        if one.path not in fresh and files.fingerprint(one.path)
    ]
    named = {skill.name for skill in skills.read(own.skills)}
    offered = {
        skill.name: skill
        for _, setup in reversed(theirs)
        for skill in skills.read(setup.skills)
        if not {skill.name, Path(skill.path).parent.name} & set(setup.skills_off)
    }
    rules = dict.fromkeys(rule for _, setup in theirs for rule in setup.deny_rules)
    missing, lendable = _servers([setup for _, setup in theirs], own, target.store.env)
    lent = lendable if lend else []
    heard = target.standing(own, worked_on)
    unheard = tuple(_unheard([one for one in standing if not one.private], heard))
    private = {one.path for one in standing if one.private} - {one.path for one in heard}
    project = setups.from_root(sources[0].folder)[0]
    lacking = Lacking(
        instructions=unheard,
        in_project=tuple(one.path for one in unheard if Path(one.path).is_relative_to(project)),
        private=tuple(sorted(private)),
        skills=tuple(skill for name, skill in offered.items() if name not in named),
        servers=tuple(server.name for server in missing if server not in lent),
        lendable=tuple(server.name for server in lendable if server not in lent),
        lent=tuple(server.name for server in lent),
        deny_rules=tuple(rule for rule in rules if rule not in own.deny_rules),
        unreadable=tuple(str(fault.path) for fault in faults),
    )
    reachable = [server.name for server in (*own.servers, *lent) if server.enabled]
    return Comparison(lacking, tuple(reachable))


def loan(sources: Sequence[Workplace], target: Workplace, folder: Path) -> Loan | None:
    """Of the servers that `compare` would lend. `folder` is where the caller will put the private file."""
    own = target.setup()
    _, lendable = _servers([source.setup() for source in sources], own, target.store.env)
    return own.lending.loan(lendable, folder) if own.lending and lendable else None


def compare_files(source: Agent, target: Workplace) -> Comparison:
    """For a session from another machine, whose set-up is not here: only the project's own files are known."""
    named = setups.existing(setups.from_root(target.folder), *source.instruction_files)
    found = instructions.loaded(Setup(instructions=setups.plain(named)), target.folder)
    with configs.insisting():
        loaded = {os.path.realpath(one.path) for one in target.standing(target.setup(), ())}
    unheard = tuple(one for one in found if not one.private and os.path.realpath(one.path) not in loaded)
    return Comparison(Lacking(unheard, tuple(one.path for one in unheard)))


def _worked_on(session: Session) -> list[str]:
    """The files below the session's folder that were read or changed."""
    named = set()
    for message in session.messages:
        for call in message.calls:
            if isinstance(call.action, (Read, Write, Edit)):
                named.add(call.action.path)
            elif isinstance(call.action, Patch):
                named.update(change.path for change in call.action.changes)
    inside = filter(None, (paths.inside(paths.absolute(path, session.cwd), session.cwd) for path in named))
    return sorted(inside)


def _unheard(wanted: Sequence[Standing], loaded: Sequence[Standing]) -> Iterator[Standing]:
    """A copy or a link under another name is the same instruction."""
    cut = {instructions.normalised(one.text): one.omitted for one in loaded if one.omitted}
    cut |= {one.path: one.omitted for one in loaded if one.omitted}
    heard = [instructions.normalised(one.text.replace(one.omitted, "")) for one in loaded]
    paths_heard = {one.path for one in loaded if not one.omitted}
    for one in wanted:
        lines = instructions.normalised(one.text)
        part = cut.get(one.path) or cut.get(lines)
        if part and part in one.omitted:  # the earlier agent left it out as well
            continue
        lines = instructions.normalised(part) if part else lines
        if one.path not in paths_heard and not any(lines in other for other in heard):
            heard.append(lines)
            paths_heard.add(one.path)
            yield Standing(one.path, f"{_PART}\n{part}" if part else one.text, one.memory)


def _servers(
    theirs: Sequence[Setup], own: Setup, env: Mapping[str, str]
) -> tuple[list[Server], list[Server]]:
    """Those that the target lacks, and those of them that may be lent to it."""
    expand = bool(own.lending and not own.lending.expands)
    found = {server.name: server for setup in reversed(theirs) for server in setup.servers}
    has = [server for server in {server.name: server for server in own.servers}.values() if server.enabled]
    missing = [
        _settled(server, env, expand=expand)
        for server in found.values()
        if server.enabled and not any(_same(server, one) for one in has)
    ]
    rules = [rule for setup in (*theirs, own) for rule in setup.deny_rules]
    return missing, [server for server in missing if _may_lend(server, own, rules)]


def _same(server: Server, other: Server) -> bool:
    address = (server.command, server.url)
    return server.name == other.name or (any(address) and address == (other.command, other.url))


def _settled(server: Server, env: Mapping[str, str], *, expand: bool) -> Server:
    """Few agents know `${NAME:-default}`. Unless `expand`, a variable stays a name, and its value off the disk."""

    def settled(found: re.Match[str]) -> str:
        name, default = found.groups()
        if env.get(name):
            return env[name] if expand else f"${{{name}}}"
        return found[0] if default is None else default

    return rewritten(server, lambda text: _VARIABLE.sub(settled, text))


def _may_lend(server: Server, own: Setup, deny_rules: Sequence[str]) -> bool:
    """Never one that the person switched off in the target, or whose tools a deny rule limits."""
    lending = own.lending
    return (
        lending is not None
        and server.approved
        and server.portable
        and re.fullmatch(r"\w[\w-]{0,63}", server.name, re.ASCII) is not None
        and lending.takes(server)
        and not any(_same(server, other) for other in own.servers)
        and not any(is_of(rule, server.name) or re.match(r"mcp_+\*", rule) for rule in deny_rules)
    )
