"""Codex with nobody at the keyboard."""

from pathlib import Path

from converters.agents.codex import settings
from converters.agents.contract import Launch, Store
from converters.agents.kit.unattended import (
    Opening,
    Unattended,
    after_dashes,
    among,
    restraints_of,
    words,
)
from converters.edits.git import root_of
from converters.support import files, processes

_LEVELS = {
    "own": (),
    "read": ("--sandbox=read-only",),
    "ask": ("--sandbox=read-only",),
    "edit": ("--sandbox=workspace-write",),
    "all": ("--dangerously-bypass-approvals-and-sandbox",),
}
_NO_DAEMON = "--no-daemon"


def unattended() -> Unattended:
    return Unattended(
        launch=_launch,
        would_ask_trust=_would_ask_trust,
        restraints=restraints_of("codex"),
        level_options=words(
            "-s --sandbox -a --ask-for-approval --approve-for-me --full-auto --yolo "
            "--dangerously-bypass-approvals-and-sandbox"
        ),
        errands=words(
            "-h --help -V --version --remote --cloud agents exec e review login logout mcp mcp-server plugin "
            "app app-server remote-control completion update doctor sandbox debug apply cloud queue archive "
            "delete migrate-rollouts migrate-nfs-db unarchive exec-server features help"
        ),
        held=_held,
        announces=r"^(?:\x1b\[\d+m)?session id:(?:\x1b\[\d+m)? ([\w-]+)$",
        denial=r"patch rejected: |(?s:.*approval request failed)|(?s:Exit code [1-9].*Read-only file system)",
    )


def _launch(opening: Opening) -> Launch:
    options, arguments = list(_LEVELS[opening.allow]), list(opening.arguments)
    if opening.allow not in ("own", "all"):
        from converters.agents.codex.powers import profile

        options = list(profile(opening) or options)
    if opening.headless:
        if "--ask-for-approval" in arguments:  # its own from before, which `exec` does not take
            del arguments[(at := arguments.index("--ask-for-approval")) : at + 2]
        options = ["exec", "--skip-git-repo-check", *options]
    else:
        if opening.allow in ("read", "edit"):  # so that nothing can be approved past the sandbox
            options.append("--ask-for-approval=never")
        elif opening.allow == "ask":
            options.append("--ask-for-approval=on-request")
        # The daemon outlives its terminal, and serves other sessions too.
        if opening.unattended and not among((*opening.store.command, *opening.arguments), words(_NO_DAEMON)):
            options.append(_NO_DAEMON)
    # A brief needs no option: every sandbox mode may read outside the project.
    session = ("resume", opening.ref.id) if opening.ref else ()
    return Launch((*options, *arguments, *session, *after_dashes(opening.prompt)), bool(opening.prompt))


def _would_ask_trust(store: Store, folder: Path) -> bool:
    """It asks only in a repository."""
    answer = settings.trust(store, folder)
    return answer != "trusted" if answer else root_of(folder) is not None


def _held(store: Store, pid: int, _notes: Path) -> list[str]:
    locks = [Path(e) for e in files.entries(store.root / "thread-writer-locks") if e.name.endswith(".lock")]
    return [lock.stem for lock in locks if processes.lock_holder(lock, "codex") == pid]
