"""Placing a session that came from another machine."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from converters import pipeline
from converters.agents.contract import Agent, Store
from converters.agents.custom import custom_agent
from converters.bundles import apply_changes, conversation, patches
from converters.bundles.records import Bundle, Change, Work
from converters.bundles.repository import Repository, around, moved
from converters.edits import disk
from converters.edits.ledger import ledger
from converters.errors import SegueError
from converters.handshake.wording import Occasion
from converters.ir import Session
from converters.secrets import Masker
from converters.support import files
from converters.support.files import reading
from converters.support.paths import inside
from converters.text import fenced, one_line
from watcher.handoff import budgets, collisions, recording
from watcher.handoff.cautions import Caution, Remark
from watcher.handoff.context import Context
from watcher.handoff.packing import is_here, omissions
from watcher.handoff.plan import choose_store, project_folder, rendered, target_cautions
from watcher.handoff.refusals import Refusal
from watcher.handoff.steps import Draft, Placement, Plan, Terms
from watcher.home import paths
from watcher.home.records import Side

_STRANGER = custom_agent("", "another agent", ("",), "")
_NAMED = 6  # files in one sentence
_ARRIVED = (
    "This conversation came in a bundle, perhaps from another machine. Paths were moved to this folder."
)


class Unpacking(Struct, frozen=True):
    plan: Plan
    applied: list[str]  # the files that carrying out the plan changes
    patch: Path | None  # where it keeps the changes that it does not apply


def plan_unpacking(context: Context, bundle: Bundle, terms: Terms, *, apply: bool) -> Unpacking | Refusal:
    """Carried out, the plan applies and places, or does neither."""
    work = bundle.work or Work(None, None)
    store = choose_store(context, None, terms)
    if not isinstance(store, Store):
        return store
    chosen = project_folder(terms.cwd or ".", None)
    if not isinstance(chosen, str):
        return chosen
    source, session = _conversation(context, bundle)
    cwd = os.path.realpath(str(session.cwd)) if not terms.cwd and is_here(session.cwd) else chosen
    repository = _repository(context, cwd, needed=apply) if bundle.work else None
    if repository:
        apply_changes.refuse_escapes(repository, work)
    changes = apply_changes.outstanding(repository, work) if repository else list(work.changes)
    differences = list(_differences(repository, work)) if bundle.work else []
    with reading(Path("the bundle")):
        session = moved(session, work.folder, _subfolder(repository, work) or cwd)
    patch = _patch_file(changes, work) if changes and not apply else None
    target = context.catalog.agent(store.agent)
    model = target.model(store, Path(cwd))
    request = pipeline.Request(
        source=source,
        target=target,
        store=store,
        occasion=Occasion(source.name, bundle.stop, None),
        budget=budgets.wanted(context, store, model, terms),
        model=model,
        fidelity=terms.content.fidelity,
        masker=Masker() if context.masks(terms.content.mask) else None,
        observed=_as_packed(bundle, repository, changes if patch else ()),
    )

    def prepare(stack: ExitStack) -> Draft:
        if patch:
            _keep_patch(changes, work, stack)
        elif changes:
            ready = _ready_for(changes, repository, work, chosen, differences)
            stack.enter_context(apply_changes.applied(ready, changes))
        found = [*differences, *_lost_edits(bundle, session)]
        occasion = replace(request.occasion, notes=tuple(_notes(work, found, changes, patch)))
        remarks = [*found, *omissions(work), *_not_applied(changes, patch)]
        return Draft(session, replace(request, occasion=occasion), tuple(map(Remark, remarks)))

    # Never the source's own name and path, by which a bundle could claim a session of this machine's.
    handoff = recording.blank(Side("bundle", "", os.urandom(5).hex(), None), request, str(session.cwd))
    cautions = (*target_cautions(context, store, None), *collisions.in_folder(context, handoff.cwd))
    plan = Plan(
        terms=replace(terms, to=store.label),
        source=None,
        draft=Draft(session, request),
        handoff=handoff,
        cautions=cautions,
        prepare=prepare,
    )
    applied = [] if patch else [change.path for change in changes]
    return Unpacking(rendered(plan), applied, patch)


def _conversation(context: Context, bundle: Bundle) -> tuple[Agent, Session]:
    known = conversation.agents_of(bundle.conversation) & {*context.catalog.ids}
    agents = {name: context.catalog.agent(name) for name in known}
    with reading(Path("the bundle")):
        session = conversation.unpacked(bundle.conversation, {name: a.tools for name, a in agents.items()})
    if not session.messages:
        raise SegueError("The bundle holds no conversation.", "Pack another session.")
    return agents.get(bundle.conversation.agent, _STRANGER), session


def _not_applied(changes: Sequence[Change], patch: Path | None) -> Iterator[str]:
    if patch:
        yield (
            f"The uncommitted changes to {_some(change.path for change in changes)} were not applied. "
            f"Unpack with --apply, or use `git apply` at the repository's root on {patch}"
        )


def _repository(context: Context, cwd: str, *, needed: bool) -> Repository | None:
    try:
        repository = around(cwd, context.catalog.env)
    except SegueError as error:
        if needed:
            raise
        context.warnings.append(error.problem)
        return None
    if repository and repository.recovered:
        context.warnings.append(repository.recovered)
    return repository


def _subfolder(repository: Repository | None, work: Work) -> str | None:
    """Given a repository's root, a session goes on in the folder below it where it ran."""
    if repository is None or repository.folder:
        return None
    below = repository.root / work.folder
    return str(below) if below.is_dir() and below.resolve() == below else None


def _some(paths: Iterable[str]) -> str:
    names = list(paths)
    shown = ", ".join(one_line(name, 60) for name in names[:_NAMED])
    return f"{shown} and {len(names) - _NAMED} more" if len(names) > _NAMED else shown


def _differences(repository: Repository | None, work: Work) -> Iterator[str]:
    if repository is None:
        yield "The session was packed in a git repository, and git shows none here."
        return
    if repository.head != work.head:
        here, there = ((head or "no commit")[:12] for head in (repository.head, work.head))
        yield f"The head differs: {here} here, and {there} when packed."
    if repository.branch != work.branch:
        here, there = (one_line(branch or "(detached)", 60) for branch in (repository.branch, work.branch))
        yield f"The branch differs: {here} here, and {there} when packed."


def _ready_for(
    changes: Sequence[Change], repository: Repository | None, work: Work, chosen: str, differences: list[str]
) -> Repository:
    """The repository, if the changes apply cleanly to it."""
    problem: str | None = "it needs a git repository"
    if repository:
        problem = apply_changes.obstacle(repository, changes)
        # A bundle picks its own folder and paths. Beyond what the person chose, only the same commit vouches.
        beyond = not all(_lies_in(repository, change, chosen) for change in changes)
        if not problem and beyond and not (work.head and work.head == repository.head):
            problem = (
                f"it reaches beyond the folder that you chose. To allow that, give --cwd {repository.root}"
            )
        if not problem:
            return repository
    raise SegueError(
        " ".join([f"The bundle's work does not apply cleanly: {problem}.", *differences]),
        "Nothing was applied or placed. Check out the packed head, or unpack without --apply. "
        f"The patch is {_keep_patch(changes, work, ExitStack())}",
    )


def _lies_in(repository: Repository, change: Change, chosen: str) -> bool:
    return Path(chosen).is_relative_to(repository.root) and (repository.root / change.path).is_relative_to(
        chosen
    )


def _patch_file(changes: Sequence[Change], work: Work) -> Path:
    name = hashlib.sha256(patches.render(changes, work.head)).hexdigest()[:12]
    return paths.data_folder() / "patches" / f"{name}.patch"


def _keep_patch(changes: Sequence[Change], work: Work, stack: ExitStack) -> Path:
    """If `stack` ends in a failure, a patch that is new goes again."""
    path = _patch_file(changes, work)
    if not path.exists():
        stack.enter_context(files.private_folder(path.parent))
        stack.push(lambda failure, *_: files.delete(path) if failure else None)
    files.publish(path, [patches.render(changes, work.head)], overwrite=True)
    return path


def _lost_edits(bundle: Bundle, session: Session) -> Iterator[str]:
    present = {edit.call_id for edit in bundle.ledger if edit.on_disk == "present"}
    absent = {edit.call_id for edit in bundle.ledger if edit.on_disk != "present"}
    lost = [
        inside(checked.entry.path, session.cwd) or checked.entry.path
        for checked in disk.check(ledger(session))
        if checked.entry.call_id in present - absent and checked.on_disk != "present"
    ]
    if lost:
        yield f"Edits that were on disk when packed are not here: {_some(dict.fromkeys(lost))}."


def _as_packed(bundle: Bundle, repository: Repository | None, missing: Sequence[Change]) -> disk.Observed:
    """Applying a change gives its file a new time, which must not pass for somebody else's edit."""
    untouched = {edit.call_id for edit in bundle.ledger if edit.untouched}
    arrived = {change.path for change in bundle.work.changes} if bundle.work else set()
    arrived -= {change.path for change in missing}

    def observed(call_id: str, path: str) -> bytes | None:
        if repository and call_id in untouched and inside(path, str(repository.root)) in arrived:
            return disk.line_hashes(disk.text_of(path) or "")
        return None

    return observed


def _notes(
    work: Work, differences: list[str], changes: Sequence[Change], patch: Path | None
) -> Iterator[str]:
    """Whatever a bundle supplied is fenced."""
    yield _ARRIVED
    if patch:
        named = fenced(f"{_some(change.path for change in changes)}\n{patch}")
        yield f"Its uncommitted work was NOT applied here. Ask before applying it. The files, and the patch:\n{named}"
    elif changes:
        yield "Its uncommitted work was applied here."
    if differences:
        yield "What differs from where it was packed:\n" + fenced("\n".join(differences))
    if omitted := [one.path for one in work.left_out]:
        yield f"These were left out of the bundle:\n{fenced(_some(omitted))}"


def reasons_to_wait(unpacking: Unpacking, placement: Placement) -> list[Caution]:
    """Why the target should be left for the person to start."""
    name = placement.agent.name
    reasons = list(_configuring(placement.agent, unpacking.applied))
    if placement.handoff.fidelity == "seeded":
        reasons.insert(0, f"Starting {name} on a brief submits a prompt, so that is left to you.")
    return [Remark(reason) for reason in reasons]


def _configuring(target: Agent, applied: list[str]) -> Iterator[str]:
    # Agents take hooks, permissions and models from hidden files in a project, or from one named after them.
    settings = [
        path
        for path in applied
        if any(part.casefold().startswith((".", f"{target.id}.")) for part in path.split("/"))
        if path.rpartition("/")[2] not in (".gitignore", ".gitkeep")
    ]
    if settings:
        yield f"The bundle changed files that may configure an agent. Read them first: {_some(settings)}."
