"""What Segue must not forget: the handoffs, what the person has been told, and observed edits.

One SQLite file. Each call has a connection of its own, so any thread may make it.

`handoffs` has one JSON `Handoff` a row, and `journal` one `journal.Entry`. `states` has each session's last
state, to tell after a restart what has changed. `observed` has an 8-byte BLAKE2b hash of each line of each edited
file. `Remembered` explains the other tables.
"""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec import Struct

from converters.agents.records import Powers
from converters.errors import SegueError
from converters.ir import Loss
from converters.support import files
from converters.support.paths import sqlite_uri
from watcher.home import databases, paths

FORMAT = 3
# Each statement leaves what exists alone, so this also gives an earlier format the tables that it lacks.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS handoffs (id TEXT PRIMARY KEY, created REAL NOT NULL, record TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS states (session TEXT PRIMARY KEY, signature TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS observed (
    session TEXT, path TEXT, call_id TEXT NOT NULL, hashes BLOB NOT NULL, at REAL NOT NULL,
    PRIMARY KEY (session, path)
);
CREATE TABLE IF NOT EXISTS journal (
    number INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE NOT NULL, at REAL NOT NULL, task TEXT NOT NULL,
    entry TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS told (cause TEXT PRIMARY KEY, at REAL, saved REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS sent (cause TEXT PRIMARY KEY, at REAL, saved REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS shown (notice TEXT PRIMARY KEY, at REAL, saved REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS hushed (mark TEXT PRIMARY KEY, until REAL, saved REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS wishes (session TEXT PRIMARY KEY, target TEXT, at REAL, saved REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS orders (covers TEXT PRIMARY KEY, since REAL, saved REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS indexed (store TEXT PRIMARY KEY, at REAL, saved REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS choices (choice TEXT PRIMARY KEY, at REAL, saved REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS set_aside (path TEXT PRIMARY KEY, at REAL, saved REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS moments (
    id INTEGER PRIMARY KEY, first_run REAL, paused_until REAL, export_since REAL, journal_told INTEGER
);
INSERT OR IGNORE INTO moments (id) VALUES (1);
"""
_FORGET_AFTER = 90 * 86400
_PAGE = 2000  # entries of the journal
_MOMENTS = ("first_run", "paused_until", "export_since", "journal_told")
_TABLES = ("told", "sent", "shown", "hushed", "wishes", "orders", "indexed", "choices", "set_aside")


class Remembered(Struct, kw_only=True):
    """The small tables, and the one row of `moments`. A change to them is one of these too, with the rest unset."""

    told: dict[str, float] = {}  # when each alert's cause was told on the desktop
    sent: dict[str, float] = {}  # and when it was put in the journal
    shown: dict[str, float] = {}  # when each notice that comes only once was shown
    hushed: dict[str, float] = {}  # until when each ending is snoozed or dismissed
    wishes: dict[str, tuple[str, float]] = {}  # to whom each session is to be handed off, and since when
    orders: dict[str, float] = {}  # since when a standing order is in force, by a digest of what it covers
    indexed: dict[str, float] = {}  # when each store was first read through
    choices: dict[str, float] = {}  # those that an earlier release left here, until the settings take them
    set_aside: dict[str, float] = {}  # when a damaged file of records was given each path
    first_run: float | None = None
    paused_until: float | None = None
    export_since: float | None = None  # 0 while the export is off
    journal_told: int | None = None  # the number of the last entry that a leading watcher has passed on

    def update(self, *changes: "Remembered") -> Self:
        for change in changes:
            for table in _TABLES:
                getattr(self, table).update(getattr(change, table))
            for name in _MOMENTS:
                if getattr(change, name) is not None:
                    setattr(self, name, getattr(change, name))
        return self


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
    powers: Powers | None = None  # the source's, with its own options. Older records have none
    given: Powers | None = None  # the limits that the target took over; at `all` if Segue set no level
    unkept: str = ""  # the names of those that it is not held to

    @property
    def ending(self) -> str:
        """The `Status.mark` of the source at the time."""
        return self.source_mark.rpartition("/")[0]


class DamagedRecordsError(SegueError):
    """SQLite cannot make sense of the file."""


def _every_row(db: sqlite3.Connection, table: str) -> sqlite3.Cursor:
    return db.execute(f"SELECT * FROM {table}")


def _replace(db: sqlite3.Connection, table: str, row: tuple[object, ...]) -> None:
    db.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _readable_rows(db: sqlite3.Connection, table: str) -> Iterator[tuple[Any, ...]]:
    """Those before the damage."""
    with suppress(sqlite3.Error):
        yield from _every_row(db, table)


def _upgrade(db: sqlite3.Connection) -> None:
    """It holds the write lock until the caller commits, and does no harm if another process came first."""
    from watcher.home import migration

    db.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} PRAGMA user_version = {FORMAT};")
    migration.move(db, partial(_every_row, db))


def _open(path: Path | None) -> closing[sqlite3.Connection]:
    db = databases.opened(path, patience=15)
    db.text_factory = lambda data: data.decode(errors="replace")  # one bad row must not end a query
    return closing(db)


class Records:
    def __init__(self, path: Path | None = None) -> None:
        self.path = path or paths.data_folder() / "records.sqlite"
        self.bad_rows = 0  # handoffs that the last reading had to pass over

    @contextmanager
    def _connected(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        try:
            with ExitStack() as stack:
                with files.private_folder(self.path.parent), files.writing_to(self.path):
                    db = stack.enter_context(_open(self.path))
                version = db.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT:
                    raise SegueError(f"{self.path} was written by a newer Segue.", "Upgrade Segue.")
                if version < FORMAT and write:
                    _upgrade(db)
                    db.commit()
                elif version < FORMAT:  # a reader leaves the file as it is, and upgrades a copy
                    old, db = db, stack.enter_context(_open(None))
                    old.backup(db)
                    _upgrade(db)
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

    def remembered(self) -> Remembered:
        """A row that cannot be read is passed over."""
        if not self.path.exists():
            return Remembered()
        found: dict[str, Any] = {}
        with self._connected(write=False) as db:
            for table in _TABLES:
                found[table] = {
                    key: (*more, at) if more else at
                    for key, *more, at, _ in _every_row(db, table)
                    if isinstance(key, str) and isinstance(at, float)
                }
            for _, *row in _every_row(db, "moments"):
                found |= {
                    name: v for name, v in zip(_MOMENTS, row, strict=True) if isinstance(v, int | float)
                }
        return Remembered(**found)

    def remember(self, change: Remembered) -> None:
        with self._connected(write=True) as db:
            for table in _TABLES:
                for key, value in getattr(change, table).items():
                    _replace(db, table, (key, *(value if isinstance(value, tuple) else [value]), time.time()))
            for name in _MOMENTS:
                if getattr(change, name) is not None:
                    db.execute(f"UPDATE moments SET {name} = ?", (getattr(change, name),))

    def forget_wish(self, session: str) -> None:
        self._write("DELETE FROM wishes WHERE session = ?", [(session,)])

    def forget_choice(self, choice: str) -> None:
        self._write("DELETE FROM choices WHERE choice = ?", [(choice,)])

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

    def journal(
        self, after: int, since: float, task: str | None, kind: str = ""
    ) -> Iterator[tuple[int, str]]:
        """A page at a time: it can be long, and no lock is held while the caller reads."""
        query = (
            "SELECT number, entry FROM journal WHERE number > ? AND at >= ? AND task = coalesce(?, task) "
            f"AND name GLOB ? ORDER BY number LIMIT {_PAGE}"
        )
        while True:
            yield from (rows := self._rows(query, after, since, task, f"{kind}*"))
            if len(rows) < _PAGE:
                return
            after = rows[-1][0]

    def journal_end(self) -> int:
        """The number of its last entry."""
        return next((number or 0 for (number,) in self._rows("SELECT max(number) FROM journal")), 0)

    def tidy(self) -> None:
        from watcher.home import migration

        old = [(time.time() - _FORGET_AFTER,)]
        self._write("DELETE FROM observed WHERE at < ?", old)
        # Time alone must not let a task edit.
        self._write(
            "DELETE FROM journal WHERE at < ? AND name NOT GLOB 'read-only *' AND name NOT GLOB 'started-with *'",
            old,
        )
        for table in ("told", "sent", "hushed"):
            self._write(f"DELETE FROM {table} WHERE saved < ?", old)
        migration.clear_away()

    def check(self) -> None:
        """Raises unless the whole file can be read, and written to."""
        if self._rows("PRAGMA quick_check(1)") not in ([], [("ok",)]):
            raise DamagedRecordsError(
                f"Segue's records at {self.path} are damaged.",
                "Move the file away, and Segue starts a new one.",
            )
        with self._connected(write=True) as db:
            db.execute(f"PRAGMA user_version = {FORMAT}")

    def set_aside(self) -> Path:
        """Rename a damaged file, and start a new one with whatever can still be read from it."""
        from watcher.home import migration

        kept = self.path.with_name(f"records-damaged-{time.strftime('%Y%m%d')}-{os.urandom(3).hex()}.sqlite")
        with files.writing_to(kept):
            for suffix in ("", "-journal"):
                with suppress(FileNotFoundError):
                    Path(f"{self.path}{suffix}").rename(f"{kept}{suffix}")
        self.remember(Remembered(set_aside={str(kept): time.time()}))
        with (
            self._connected(write=True) as db,
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{sqlite_uri(kept)}?immutable=1", uri=True)) as old,
        ):
            for table in ("handoffs", "journal", "moments", *_TABLES):
                for row in _readable_rows(old, table):
                    with suppress(sqlite3.IntegrityError):
                        _replace(db, table, row)
            migration.move(db, partial(_readable_rows, old))
        return kept
