"""What Codex may do, and the permission profile that holds it to another agent's guards. As of 0.177.3."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

from msgspec.structs import replace

from converters.agents.codex import settings
from converters.agents.codex.setup import prefix_rules
from converters.agents.contract import Ref
from converters.agents.kit import powers, setups
from converters.agents.kit.configs import Table, json_file, string, table, text_of, value
from converters.agents.kit.models import tables
from converters.agents.kit.powers import ONLINE, last
from converters.agents.kit.unattended import Opening, Restraints
from converters.agents.records import Guard, Level, Options, Powers
from converters.support import jsonl

_SANDBOXES: dict[str, Level] = {"read-only": "read", "workspace-write": "edit"}
_BYPASS, _REVIEW = "--dangerously-bypass-approvals-and-sandbox", "--approve-for-me"
_PROFILE = "segue"
_KEYS = r"(model|model_provider|model_reasoning_effort|web_search|(sandbox|approval|(default_)?permissions)[\w.]*) *="
# Its sandbox has no network, keeps `.git` read-only, and lets no process gain privileges.
_IMPOSSIBLE = "|".join((*ONLINE, "git commit", "sudo"))
_SANDBOXED = Guard("sandbox", "*", "the ban on commands outside a sandbox")


def _found(opening: Opening, options: Options) -> Powers:
    store, folder = opening.store, opening.cwd
    layers = settings.in_folder(
        replace(store, command=("codex", *(w for one in options for w in one))), folder
    )
    setting = partial(settings.strongest, layers)
    turn = _last_turn(opening.ref) if opening.ref else {}
    recorded = string(turn, "sandbox_policy", "type")
    if recorded:
        options = _as_in(turn, options)
    profile = str(setting("default_permissions") or "")
    profile = str(setting("permissions", profile, "extends") or profile)
    usual = "workspace-write" if settings.trust(store, folder) else "read-only"
    chosen = {":read-only": "read-only", ":workspace": "workspace-write"}.get(profile, profile)
    sandbox = recorded or last(options, "--sandbox") or chosen or setting("sandbox_mode") or usual
    level = "all" if last(options, _BYPASS) else _SANDBOXES.get(str(sandbox), "all")
    asks = (
        string(turn, "approval_policy") or last(options, "--ask-for-approval") or setting("approval_policy")
    )
    if level == "edit" and asks == "untrusted":
        level = "ask"

    guards, grants = (
        list(_denied_paths(turn, setting("permissions", setting("default_permissions") or ""), folder)),
        [],
    )
    for decision, pattern in prefix_rules(store, folder):
        if decision == "allow":  # such a command runs outside the sandbox
            grants.append(_SANDBOXED)
        else:
            parts = (
                re.findall(r"""["'](.*?)["']""", one)
                for one in re.findall(r"""\[.*?\]|".*?"|'.*?'""", pattern[1:])
            )
            commands = map(" ".join, product(*parts))
            guards += [Guard("command", f"{one} *", f"the {decision} rule for {one}") for one in commands]
    files = setups.existing([store.root, *(one / ".codex" for one in setups.from_root(folder))], "hooks.json")
    hooks = {file: json_file(file) for file in files} | {file: one for file, one in layers if "hooks" in one}
    guards += powers.hooked(hooks, "PreToolUse")
    if setting("sandbox_workspace_write", "network_access") or value(
        turn, "sandbox_policy", "network_access"
    ):
        grants.append(powers.grant("web"))
    if setting("sandbox_workspace_write", "writable_roots") or last(options, "--add-dir"):
        grants.append(powers.OUTSIDE)
    return Powers(level, tuple(guards), tuple(grants), options, recorded=bool(recorded))


def _last_turn(ref: Ref) -> Table:
    lines = (line for line in jsonl.newest_lines(ref.path) if b'"turn_context"' in line[:200])
    return table(jsonl.intact(next(lines, b""), dict), "payload")


def _as_in(turn: Table, options: Options) -> Options:
    """`/model` and `/permissions` change these, and under the daemon no command line shows them."""
    new = {"--model": string(turn, "model")}
    named = string(turn, "active_permission_profile", "id")
    if named[:1] in ("", ":") or named == _PROFILE:  # a sandbox would replace a profile of the person's
        sandbox, asks = string(turn, "sandbox_policy", "type"), string(turn, "approval_policy")
        if last(options, _REVIEW) and sandbox == "workspace-write":
            return powers.changed(options, new)
        new["--sandbox"] = sandbox if sandbox in (*_SANDBOXES, "danger-full-access") else ""
        new["--ask-for-approval"] = asks if asks in ("on-request", "never") else ""
    return powers.changed(tuple(one for one in options if one[0] not in (_BYPASS, _REVIEW)), new)


def _denied_paths(turn: Table, profile: object, folder: Path) -> Iterator[Guard]:
    listed = table(profile, "filesystem") | table(profile, "filesystem", ":workspace_roots")
    if string(turn, "active_permission_profile", "id") != _PROFILE:
        for entry in tables(turn, "permission_profile", "file_system", "entries"):
            listed[string(entry, "path", "path") or string(entry, "path", "pattern")] = entry.get("access")
    for path, access in listed.items():
        if path and access in ("deny", "none"):
            pattern = path.removeprefix(f"{folder}/")
            yield Guard("read", pattern, f"the ban on reading {pattern}")


def profile(opening: Opening) -> tuple[str, ...]:
    """In place of a sandbox, where that would not do. A profile has no network, and writes only in the project.

    With any path denied, no command leaves the sandbox, whatever the allow rules say.
    """
    store, reads = opening.store, opening.allow != "edit"
    own = _found(replace(opening, ref=None), ())
    guards = [*opening.guards, *(guard for guard in own.guards if guard.kind == "read" and guard.pattern)]
    if not (guards or (reads and _SANDBOXED in own.grants)):
        return ()
    access = {str(store.root / "segue-denied"): "deny"}
    if any(guard.kind == "command" for guard in opening.guards):  # these take a push without a network
        git = text_of(setups.main_checkout(opening.cwd) / ".git/config")
        remotes = re.findall(r"(?m)^[^\S\n]*(?:push)?url = (?:file://)?([./].*)", git)
        access |= {str((opening.cwd / remote).resolve()): "read" for remote in remotes}
    for guard in sorted(guards, key=lambda guard: guard.kind == "read"):
        path = guard.pattern.removesuffix("/**")
        if guard.kind == "read" or (guard.kind == "write" and not reads):
            access[path] = (
                "deny" if guard.kind == "read" or "*" in path else "read"
            )  # only a denial takes a glob
    inside, outside = (
        ",".join(
            f'{json.dumps(path, ensure_ascii=False)}="{how}"'
            for path, how in access.items()
            if path.startswith(("/", "~")) == rooted
        )
        for rooted in (False, True)
    )
    paths = f'glob_scan_max_depth=8,{outside},":workspace_roots"={{{inside}}}'
    keys = [
        f'default_permissions="{_PROFILE}"',
        f'permissions.{_PROFILE}={{extends="{":read-only" if reads else ":workspace"}",filesystem={{{paths}}}}}',
        *(['web_search="disabled"'] if any(guard.kind == "web" for guard in opening.guards) else ()),
    ]
    return tuple(f"--config={key}" for key in keys)


RESTRAINTS = Restraints(
    options=(
        f"--model|-m= --profile|-p= --oss --local-provider= --sandbox|-s= --ask-for-approval|-a= {_REVIEW} "
        f"{_BYPASS}|--yolo --add-dir= --config|-c="
    ),
    found=_found,
    levels=("read", "ask", "edit", "all"),
    holds={
        "read ask edit": rf"(read|write) (?!\*$).+|(web|sandbox|outside) .+|command ({_IMPOSSIBLE})\b.*",
        "read": r"command \*",
    },
    plain=lambda name, given: (
        given if name != "--config" or (re.match(_KEYS, given) and _PROFILE not in given) else None
    ),
)
