"""The full-text index: a private SQLite file that can always be made again from the stores."""

import os
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import closing
from pathlib import Path

from converters.agents.contract import Ref
from watcher.home import databases
from watcher.search.search_words import MATCH_END, MATCH_START, Document

_VERSION = 2  # raise it whenever reading, masking or dividing into words changes
_TOKENIZE = "tokenize = 'unicode61 remove_diacritics 2'"
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS sessions (number INTEGER PRIMARY KEY, key TEXT UNIQUE, revision TEXT, location BLOB);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(title, prompts, replies, paths, {_TOKENIZE});
PRAGMA user_version = {_VERSION};
COMMIT;
"""
_WEIGHTS = "6, 3, 1, 2"  # of those four columns
_PATIENCE = 60  # seconds to wait for another Segue that is writing
# SQLite copies a whole text for each match that it marks, so a long one is divided.
_PIECE = 50_000  # characters


class SearchIndex:
    """Belongs to one thread. With no path it lives in memory. Trouble is an `sqlite3.Error` or an `OSError`."""

    def __init__(self, path: Path | None) -> None:
        self._db = databases.connect(path, _SCHEMA, _VERSION, patience=_PATIENCE)
        self._db.isolation_level = "IMMEDIATE"
        self._db.execute("PRAGMA temp_store = MEMORY")

    def close(self) -> None:
        self._db.close()

    def revisions(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT key, revision FROM sessions"))

    def location(self, key: str) -> str:
        row = self._db.execute("SELECT location FROM sessions WHERE key = ?", (key,)).fetchone()
        return os.fsdecode(row[0]) if row and isinstance(row[0], bytes) else ""

    def put(self, documents: Iterable[tuple[Ref, Document]]) -> None:
        with self._db:
            for ref, document in documents:
                self._delete(ref.key)
                session = ref.key, ref.revision, os.fsencode(ref.location)
                number = self._db.execute("INSERT INTO sessions VALUES (NULL, ?, ?, ?)", session).lastrowid
                self._db.execute(
                    "INSERT INTO words (rowid, title, prompts, replies, paths) VALUES (?, ?, ?, ?, ?)",
                    (number, *document),
                )

    def forget(self, keys: Iterable[str]) -> None:
        with self._db:
            for key in keys:
                self._delete(key)
            # Deleting only marks words as gone. This rewrites the lists, and the freed pages are zeroed.
            self._db.execute("INSERT INTO words (words) VALUES ('optimize')")

    def _delete(self, key: str) -> None:
        self._db.execute(
            "DELETE FROM words WHERE rowid = (SELECT number FROM sessions WHERE key = ?)", (key,)
        )
        self._db.execute("DELETE FROM sessions WHERE key = ?", (key,))

    def scores(self, phrase: str) -> dict[str, float]:
        """By session. The phrase may be the start of a longer word, which counts for less than the word itself."""
        query = (
            f"SELECT key, -bm25(words, {_WEIGHTS}) FROM words CROSS JOIN sessions ON number = words.rowid "
            "WHERE words MATCH ?"
        )
        return dict(self._db.execute(query, (f"{phrase} OR {phrase}*",)))

    def marked(self, keys: Collection[str], phrases: Iterable[str]) -> dict[str, Document]:
        """These sessions' texts, with marks around each match. A long one lacks its pieces that have none."""
        columns = ", ".join(
            f"CASE WHEN length({name}) > {_PIECE} THEN {name} ELSE highlight(words, {n}, :start, :end) END"
            for n, name in enumerate(Document._fields)
        )
        numbers = [
            number
            for key in keys
            for (number,) in self._db.execute("SELECT number FROM sessions WHERE key = ?", (key,))
        ]
        # With the plus, SQLite searches once, and not once for each session.
        query = (
            f"SELECT key, {columns} FROM words CROSS JOIN sessions ON number = words.rowid "
            f"WHERE words MATCH :any AND +words.rowid IN ({', '.join(map(str, numbers))})"
        )
        values = {"start": MATCH_START, "end": MATCH_END, "any": " OR ".join(f"{p}*" for p in phrases)}
        return {
            key: Document(*(_marked_in_pieces(t, values) if _is_unmarked(t) else t for t in texts))
            for key, *texts in self._db.execute(query, values)
        }


def _is_unmarked(text: str) -> bool:
    return len(text) > _PIECE and MATCH_START not in text


def _marked_in_pieces(text: str, values: dict[str, str]) -> str:
    """Only those runs of its lines that hold a match."""
    marked, start = [], 0
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE piece USING fts5(text, {_TOKENIZE})")
        while start < len(text):
            end = text.find("\n", start + _PIECE) + 1 or len(text)
            db.execute("INSERT INTO piece VALUES (?)", (text[start:end],))
            query = "SELECT highlight(piece, 0, :start, :end) FROM piece WHERE piece MATCH :any"
            marked += [found for (found,) in db.execute(query, values)]
            db.rollback()
            start = end
    return "".join(marked)
