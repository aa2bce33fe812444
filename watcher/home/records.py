"""What Segue must not forget: the handoffs, what the person has been told, and observed edits.

One SQLite file. Each call has a connection of its own, so any thread may make it.
"""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from converters.errors import SegueError
from converters.ir import Loss
from converters.support import files
from converters.support.paths import sqlite_uri
from watcher.home import paths

FORMAT = 2
# Each statement leaves what exists alone, so this also brings format 1, which had no journal, up to date.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS handoffs (id TEXT PRIMARY KEY, created REAL NOT NULL, record TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value REAL NOT NULL, at REAL NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS states (session TEXT PRIMARY KEY, signature TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS observed (
    session TEXT, path TEXT, call_id TEXT NOT NULL, hashes BLOB NOT NULL, at REAL NOT NULL,
    PRIMARY KEY (session, path)
);
CREATE TABLE IF NOT EXISTS journal (
    number INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE NOT NULL, at REAL NOT NULL, task TEXT NOT NULL,
    entry TEXT NOT NULL
);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_FORGET_AFTER = 90 * 86400
_ABOUT_ONE_ENDING = ("told", "hushed", "stopped", "left-open")  # how the notes that are forgotten then begin
_SET_ASIDE = "set-aside:"  # a note, followed by the path that a damaged file was given


class Side(Struct, frozen=True):
    """One end of a handoff."""

    label: str
    root: str
    id: str | None  # None until a seeded target has made its session
    path: str | None
    point: float | None = None  # the time of its last message at the handoff
    digest: str = ""  # of a source's own turns as they were handed over; older records have none

    @property
    def key(self) -> str:
        return f"{self.label}:{self.id}"


class Handoff(Struct, frozen=True, kw_only=True):
    id: str
    created: float
    source: Side
    target: Side
    cwd: str
    title: str
    fidelity: str
    handshake: str
    losses: tuple[Loss, ...] = ()
    source_mark: str = ""  # how the source ended, and how long it was
    options: str = ""  # those that shaped the placement; a repeat with others places anew
    prompted: bool = False  # whether its launch should submit a first prompt
    undone: bool = False
    pending: bool = False  # about to be placed: written first, so that a crash leaves no unknown session
    forked: bool = False  # into a worktree of its own, to go on beside its source
    reason: str = ""  # why the source stopped, or else its state
    unattended: bool = False  # made on a standing order, or under `segue run`

    @property
    def ending(self) -> str:
        """The `Status.mark` of the source at the time."""
        return self.source_mark.rpartition("/")[0]


class DamagedRecordsError(SegueError):
    """SQLite cannot make sense of the file."""


def set_aside_files(notes: dict[str, float]) -> list[str]:
    """Where damaged files of records were put, the latest last."""
    names = sorted((name for name in notes if name.startswith(_SET_ASIDE)), key=notes.__getitem__)
    return [name.removeprefix(_SET_ASIDE) for name in names]


class Records:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or paths.data_folder() / "records.sqlite"
        self.bad_rows = 0  # handoffs that the last reading had to pass over

    @contextmanager
    def _connected(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        try:
            if write and not self.path.exists():
                with files.private_folder(self.path.parent), files.writing_to(self.path):
                    os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            with closing(sqlite3.connect(self.path, timeout=15)) as db:
                db.text_factory = lambda data: data.decode(
                    errors="replace"
                )  # one bad row must not end a query
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT:
                    raise SegueError(f"{self.path} was written by a newer Segue.", "Upgrade Segue.")
                if version < FORMAT and (write or version == 0):
                    db.executescript(_SCHEMA)
                with db:
                    yield db
        except sqlite3.Error as error:
            problem = f"Cannot use Segue's records at {self.path}: {error}."
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                advice = "The watcher, or the next handoff, sets the file aside and starts a new one."
                raise DamagedRecordsError(problem, advice) from error
            raise SegueError(problem, "Check its folder and the free space.") from error

    def _rows(self, query: str, *values: object) -> list[tuple]:  # type: ignore[type-arg]
        if not self.path.exists():
            return []
        with self._connected(write=False) as db:
            return db.execute(query, values).fetchall()

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._connected(write=True) as db:
            db.executemany(statement, rows)

    def handoffs(self) -> list[Handoff]:
        """Oldest first, without those undone. A row that cannot be read stays in the file."""
        found, self.bad_rows = [], 0
        for (record,) in self._rows("SELECT record FROM handoffs ORDER BY created"):
            try:
                found.append(msgspec.json.decode(record, type=Handoff))
            except (msgspec.DecodeError, TypeError, UnicodeError):
                self.bad_rows += 1
        return [handoff for handoff in found if not handoff.undone]

    def save(self, *handoffs: Handoff) -> None:
        rows = [(h.id, h.created, msgspec.json.encode(h).decode()) for h in handoffs]
        self._write("REPLACE INTO handoffs VALUES (?, ?, ?)", rows)

    def delete(self, handoff_id: str) -> None:
        """For a handoff that never came about."""
        self._write("DELETE FROM handoffs WHERE id = ?", [(handoff_id,)])

    def notes(self) -> dict[str, float]:
        """Small facts by name, most of them a time: `told:…`, `hushed:…`, `paused`."""
        query = "SELECT name, value FROM notes WHERE typeof(name) = 'text' AND typeof(value) = 'real'"
        return dict(self._rows(query))

    def note(self, notes: dict[str, float]) -> None:
        self._write("REPLACE INTO notes VALUES (?, ?, ?)", [(*pair, time.time()) for pair in notes.items()])

    def forget(self, names: Iterable[str]) -> None:
        self._write("DELETE FROM notes WHERE name = ?", [(name,) for name in names])

    def states(self) -> dict[int, int]:
        """The last state seen of each session, as hashes: there may be tens of thousands."""
        return {hash(key): hash(state) for key, state in self._rows("SELECT session, signature FROM states")}

    def save_states(self, states: dict[str, str]) -> None:
        self._write("REPLACE INTO states VALUES (?, ?)", states.items())

    def observe(self, *files: tuple[str, str, str, bytes]) -> None:
        """Each is a session, a path, the call that edited it, and its line hashes."""
        self._write("REPLACE INTO observed VALUES (?, ?, ?, ?, ?)", [(*file, time.time()) for file in files])

    def observed(self, sessions: Iterable[str]) -> dict[tuple[str, str], bytes]:
        """Line hashes by call id and path."""
        query = "SELECT call_id, path, hashes FROM observed WHERE session = ?"
        return {
            (call_id, path): hashes for key in sessions for call_id, path, hashes in self._rows(query, key)
        }

    def append(self, name: str, at: float, task: str, entry: str) -> bool:
        """To the journal, unless it has an entry of that name."""
        with self._connected(write=True) as db:
            statement = "INSERT OR IGNORE INTO journal (name, at, task, entry) VALUES (?, ?, ?, ?)"
            return db.execute(statement, (name, at, task, entry)).rowcount == 1

    def journal(self, after: int, since: float, task: str | None) -> list[tuple[int, str]]:
        if not self._rows("SELECT 1 FROM sqlite_master WHERE name = 'journal'"):
            return []
        query = "SELECT number, entry FROM journal WHERE number > ? AND at >= ? AND task = coalesce(?, task)"
        return self._rows(f"{query} ORDER BY number", after, since, task)

    def tidy(self) -> None:
        old = [(time.time() - _FORGET_AFTER,)]
        self._write("DELETE FROM observed WHERE at < ?", old)
        self._write("DELETE FROM journal WHERE at < ?", old)
        for prefix in _ABOUT_ONE_ENDING:
            self._write(f"DELETE FROM notes WHERE at < ? AND name GLOB '{prefix}:*'", old)

    def check(self) -> None:
        """Raises unless the whole file can be read, and written to."""
        if self._rows("PRAGMA quick_check(1)") not in ([], [("ok",)]):
            raise DamagedRecordsError(
                f"Segue's records at {self.path} are damaged.",
                "Move the file away, and Segue starts a new one.",
            )
        self.note({"checked": time.time()})

    def set_aside(self) -> Path:
        """Rename a damaged file, and start a new one with whatever can still be read from it."""
        kept = self.path.with_name(f"records-damaged-{time.strftime('%Y%m%d')}-{os.urandom(3).hex()}.sqlite")
        with files.writing_to(kept):
            for suffix in ("", "-journal"):
                with suppress(FileNotFoundError):
                    Path(f"{self.path}{suffix}").rename(f"{kept}{suffix}")
        self.note({f"{_SET_ASIDE}{kept}": time.time()})
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{sqlite_uri(kept)}?immutable=1", uri=True)) as old,
        ):
            for table, columns in (("handoffs", 3), ("notes", 3), ("journal", 5)):
                rows = []
                with suppress(sqlite3.Error):
                    for row in old.execute(f"SELECT * FROM {table}"):
                        rows.append(row)  # noqa: PERF402 (those before the damage count)
                self._write(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * columns)})", rows)
        return kept
