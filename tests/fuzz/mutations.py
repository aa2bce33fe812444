"""A recipe is a list of numbers: the first picks a home, and each of the others damages it once."""

import json
import sqlite3
from contextlib import suppress
from random import Random

import zstandard

from . import seeds, values

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE '%_fts%'"


def damaged(agent, recipe):
    homes = seeds.homes(agent)
    home = dict(homes[recipe[0] % len(homes)])
    for step in recipe[1:]:
        random = Random(step)
        (name,) = random.choices(list(home), [min(len(data), 8000) + 300 for data in home.values()])
        if random.random() < 0.08:
            home[name] = _bytes(random, home[name])
        elif home[name].startswith(seeds.SQLITE):
            home[name] = _database(random, agent, home[name])
        else:
            home[name] = _records(random, agent, home[name], random.choice(homes))
    return home


def _bytes(random, data):
    start = random.randint(0, len(data))
    end = start + random.choice([1, 1, 4, 200, 4096])
    match random.randrange(8):
        case 0:
            return random.choice([data[:start], data[start:], b""])
        case 1:
            return data[:start] + data[end:]
        case 2:
            return data[:start] + bytes(end - start) + data[end:]
        case 3:
            return data.decode(errors="replace").encode(random.choice(["utf-16", "utf-16-be", "utf-8-sig"]))
        case 4:
            return random.choice([zstandard.compress(data), data.replace(b"\n", b"\r\n")])
        case 5:
            return data[:start] + random.choice([b"\xff", b"\n", b'"', b"\\", b"[" * 5000]) + data[start:]
    return data[:start] + random.randbytes(end - start) + data[end:]


def _records(random, agent, data, other_home):
    lines = [data] if values.parsed(data) else data.splitlines(keepends=True) or [b""]
    # A probe reads the two ends.
    at = random.choice(
        [0, max(len(lines) - random.randint(1, 4), 0), *random.choices(range(len(lines)), k=4)]
    )
    other = random.randrange(len(lines))
    match random.randrange(20):
        case 0:
            del lines[at]
        case 1:
            del lines[min(at, other) : random.choice([max(at, other), None])]
        case 2:
            lines.insert(other, lines[at])
        case 3:
            lines.insert(other, lines.pop(at))
        case 4:
            lines[at] = lines[at][: random.choice([-1, len(lines[at]) // 2])]
        case 5:
            foreign = max(other_home.values(), key=len).splitlines(keepends=True)
            lines[at:at] = foreign[random.randrange(len(foreign)) :][: random.randint(1, 4)]
        case _ if record := values.parsed(lines[at]):
            record = values.changed(random, agent, record, values.parsed(lines[other]))
            lines[at] = json.dumps(record, separators=(",", ":")).encode() + b"\n"
        case _:
            text = values.changed_text(random, agent, lines[at].decode(errors="replace").rstrip("\n"))
            lines[at] = text.encode(errors="surrogatepass")[:4000] + b"\n"
    return b"".join(lines)


def _database(random, agent, data):
    # SQLite refuses some changes, and any change to a file that an earlier step has broken.
    with suppress(sqlite3.Error, OverflowError, UnicodeError), seeds.connect(data) as db:
        tables = [row[0] for row in db.execute(_TABLES)]
        rows = [(t, dict(row)) for t in tables for row in db.execute(f'SELECT rowid AS _row, * FROM "{t}"')]
        if rows:
            weights = [4 if table.startswith("session") else 1 for table, _ in rows]
            (table, row), (_, donor) = random.choices(rows, weights, k=2)
            db.execute(*_statement(random, agent, table, row, donor))
            return db.serialize()
    return data


def _statement(random, agent, table, row, donor):
    key, *columns = row
    weights = [12 if name in ("data", "content", "tool_calls") else 1 for name in columns]
    (column,) = random.choices(columns, weights)
    match random.randrange(24):
        case 0 | 1:
            return f'DELETE FROM "{table}" WHERE rowid {random.choice("==>")} ?', [row[key]]
        case 2:
            fresh = f"{row['id']}x" if isinstance(row.get("id"), str) else None
            cells = [fresh if name == "id" else row[name] for name in columns]
            return f'INSERT INTO "{table}" VALUES ({", ".join("?" * len(cells))})', cells
        case 3:
            return (f'ALTER TABLE "{table}" DROP COLUMN "{column}"',)
        case 4 | 5 | 6:
            cell = donor.get(random.choice([column, "id"]))
        case 7:
            cell = random.choice([b"\xff\0", str(row[column]).encode()])
        case how if how < 20 and isinstance(row[column], str):
            cell = values.changed_text(random, agent, row[column])
        case _:
            cell = values.odd(random, agent)
    cell = json.dumps(cell) if isinstance(cell, dict | list) else cell
    return f'UPDATE "{table}" SET "{column}" = ? WHERE rowid = ?', [cell, row[key]]
