"""Reading many sessions for the index, on every core where that is safe."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence

from converters.agents.contract import Agent, Ref
from watcher.search.documents import document
from watcher.search.search_words import Document
from watcher.sessions.listing import why_unreadable
from watcher.settings.catalog import Catalog

Outcome = Document | str  # or why it could not be read

_Task = list[tuple[Ref, Agent]]  # the session to read, and then the others of its task

_BATCH = 25  # sessions
_MOST_WORKERS = 8
_work: list[_Task] = []  # a worker's, which it inherits: a plug-in's functions may not pickle


def batches(
    refs: Sequence[Ref], catalog: Catalog, others: Callable[[Ref], list[Ref]]
) -> Iterator[list[tuple[Ref, Outcome]]]:
    work = [[(one, catalog.agent(one.store.agent)) for one in (ref, *others(ref))] for ref in refs]
    done = 0
    for outcomes in _in_workers(work):
        yield list(zip(refs[done : done + _BATCH], outcomes, strict=True))
        done += len(outcomes)
    for start in range(done, len(work), _BATCH):
        yield [(task[0][0], _read(task)) for task in work[start : start + _BATCH]]


def _read(task: _Task) -> Outcome:
    try:
        return document(*task[0], task[1:])
    except Exception as error:  # one odd file must not hide the others
        return why_unreadable(error)


def _worker_count(sessions: int) -> int:
    if sys.platform == "linux" and threading.active_count() == 1:  # nowhere else is a fork safe
        return min(len(os.sched_getaffinity(0)), sessions // (2 * _BATCH), _MOST_WORKERS)
    return 0


def _in_workers(work: list[_Task]) -> Iterator[list[Outcome]]:
    """In order. It stops early, and leaves the rest to its caller, if workers cannot be had or one dies."""
    count = _worker_count(len(work))
    if count < 2:
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    try:
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _start_worker, (work,))
        try:
            yield from pool.map(_read_batch, range(0, len(work), _BATCH))
        finally:
            pool.shutdown(cancel_futures=True)
    except (OSError, NotImplementedError, BrokenExecutor):
        return


def _start_worker(work: list[_Task]) -> None:
    _work.extend(work)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _read_batch(start: int) -> list[Outcome]:
    return [_read(task) for task in _work[start : start + _BATCH]]
