"""The tables of a journal file, and the keyed rows that its log is folded into."""

import contextlib
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from msgspec import Struct, msgpack

from rumpus.store.drivers import StoreError
from rumpus.store.journal import ASLEEP, ENDED, ERASED, LIVE, Entry, Header, Saved

FORMAT: Final = 1
PAGE: Final = 2048
HISTORY_PART: Final = 1 << 20
"""A room keeps its latest two parts of history, so one that never ends does not grow for ever."""

SCHEMA: Final = f"""
BEGIN;
CREATE TABLE meta (uptime REAL NOT NULL, position INTEGER NOT NULL, replay_bytes INTEGER NOT NULL);
INSERT INTO meta VALUES (0, 0, 0);
CREATE TABLE log (position INTEGER PRIMARY KEY, uptime REAL NOT NULL, entries BLOB NOT NULL);
CREATE TABLE rooms (
    id INTEGER PRIMARY KEY, code TEXT NOT NULL UNIQUE, position INTEGER NOT NULL, uptime REAL NOT NULL,
    history_bytes INTEGER NOT NULL, part_bytes INTEGER NOT NULL, saved BLOB NOT NULL
);
CREATE TABLE headers (
    room INTEGER PRIMARY KEY, code TEXT NOT NULL, game TEXT NOT NULL, status TEXT NOT NULL, busy INTEGER, vacancy TEXT,
    due REAL, wall_due REAL, ended_at REAL, header BLOB NOT NULL
);
CREATE INDEX by_status ON headers (status);
CREATE INDEX listed ON headers (busy) WHERE busy IS NOT NULL;
CREATE INDEX listed_by_game ON headers (game, busy) WHERE busy IS NOT NULL;
CREATE INDEX vacant ON headers (game, vacancy) WHERE vacancy IS NOT NULL;
CREATE INDEX by_due ON headers (due) WHERE due IS NOT NULL;
CREATE INDEX by_wall_due ON headers (wall_due) WHERE wall_due IS NOT NULL;
CREATE INDEX by_end ON headers (ended_at) WHERE ended_at IS NOT NULL;
CREATE TABLE keys (key TEXT, room INTEGER, taken INTEGER NOT NULL, PRIMARY KEY (key, room)) WITHOUT ROWID;
CREATE TABLE history (
    id INTEGER PRIMARY KEY, room INTEGER NOT NULL, version TEXT NOT NULL, opening BLOB, steps BLOB NOT NULL
);
CREATE INDEX history_by_room ON history (room);
PRAGMA user_version = {FORMAT};
COMMIT;
"""

_encode = msgpack.Encoder().encode
decode_header = msgpack.Decoder(Header).decode
_decode_padded = msgpack.Decoder(tuple[bytes, Saved]).decode
# SQLite leaves stale copies of a row's first page when it rebalances. It never copies the further pages, and it
# zeroes them on deletion, so what has to vanish is pushed into those.
_PADDING = bytes(PAGE)


class Row(Struct, gc=False):
    id: int
    position: int
    """The log up to here has been folded in."""
    uptime: float
    history_bytes: int
    part_bytes: int
    saved: Saved
    header: Header


def read_only(path: Path) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, isolation_level=None))


def check_format(path: Path) -> None:
    try:
        with read_only(path) as link:
            (found,) = link.execute("PRAGMA user_version").fetchone()
    except sqlite3.Error as error:
        raise StoreError(f"Cannot open {path}: {error}") from error
    if found > FORMAT:
        raise StoreError(
            f"A newer release of Rumpus wrote {path} (format {found}; this release knows {FORMAT}). "
            "Nothing was changed. Upgrade Rumpus, or use other data."
        )


def decode_saved(blob: bytes) -> Saved:
    return _decode_padded(blob)[1]


def marks(link: sqlite3.Connection) -> tuple[float, int]:
    """The latest uptime and position that were written."""
    found: tuple[float, int] = link.execute(
        "SELECT MAX(uptime), MAX(position) FROM "
        "(SELECT uptime, position FROM main.meta UNION ALL SELECT uptime, position FROM main.log)"
    ).fetchone()
    return found


def read_history(link: sqlite3.Connection, number: int) -> tuple[Saved, list[bytes], list[str]]:
    """Where a room's folded history begins, the steps from there, and the versions of the code that applied them."""
    query = "SELECT version, opening, steps FROM history WHERE room = ? ORDER BY id"
    chapters = link.execute(query, (number,)).fetchall()
    start = decode_saved(chapters[0][1]) if chapters and chapters[0][1] else Saved()
    steps = start.steps + [part for *_, parts in chapters for part in msgpack.decode(parts)]
    return start, steps, [version for version, *_ in chapters]


def read_room(link: sqlite3.Connection, code: str) -> Row | None:
    found = link.execute(
        "SELECT id, position, uptime, history_bytes, part_bytes, saved, header "
        "FROM rooms JOIN headers ON room = id WHERE rooms.code = ?",
        (code,),
    ).fetchone()
    if found is None:
        return None
    number, position, uptime, history_bytes, part_bytes, saved, header = found
    return Row(number, position, uptime, history_bytes, part_bytes, decode_saved(saved), decode_header(header))


def fold(link: sqlite3.Connection, entries: Sequence[Entry], position: int, uptime: float) -> None:
    """Adds one room's entries to its rows. Only the last of them may have a header."""
    code, header = entries[-1].room, entries[-1].header
    row = read_room(link, code)
    if row is None:
        assert header is not None
        made = link.execute(
            "INSERT INTO rooms SELECT MAX(?, IFNULL(MAX(id), 0) + 1), ?, 0, 0, 0, 0, x'' FROM rooms", (_now(), code)
        )
        row, before = Row(made.lastrowid or 0, 0, 0, 0, 0, Saved(), header), None
    else:
        before = row.header
    if header is not None and header != before:
        _write_header(link, row.id, code, before, header, uptime)
        row.header = header
    if row.header.status == ERASED:
        link.execute("DELETE FROM history WHERE room = ?", (row.id,))
        delete_room(link, row.id)
        return
    if row.header.history:
        _extend_history(link, row, [entry.steps for entry in entries if entry.steps is not None])
    elif row.history_bytes:
        link.execute("DELETE FROM history WHERE room = ?", (row.id,))
        row.history_bytes = row.part_bytes = 0
    row.saved.add(entries)
    if row.header.status == ENDED:
        row.saved = Saved()
        link.execute("UPDATE meta SET replay_bytes = replay_bytes + ?", (_replay_size(row.history_bytes),))
    saved = _encode((_PADDING if row.header.personal else b"", row.saved))
    link.execute(
        "UPDATE rooms SET position = ?, uptime = ?, history_bytes = ?, part_bytes = ?, saved = ? WHERE id = ?",
        (position, uptime, row.history_bytes, row.part_bytes, saved, row.id),
    )


def delete_room(link: sqlite3.Connection, number: int) -> None:
    link.execute("DELETE FROM headers WHERE room = ?", (number,))
    link.execute("DELETE FROM rooms WHERE id = ?", (number,))


def oldest_expired(link: sqlite3.Connection, seconds: float, most_bytes: float) -> int | None:
    """The replay to delete next, if one is too old or they are too large together."""
    found = link.execute(
        "SELECT room, ended_at, (SELECT replay_bytes FROM meta) FROM headers "
        "WHERE ended_at IS NOT NULL ORDER BY ended_at LIMIT 1"
    ).fetchone()
    return found[0] if found and (found[1] < time.time() - seconds or found[2] > most_bytes) else None


def wear_down(link: sqlite3.Connection, number: int) -> None:
    """Deletes a little of a replay, from its end, so that what is left can still be read."""
    last = "SELECT MAX(id) FROM history WHERE room = ?"
    if not link.execute(f"DELETE FROM history WHERE id = ({last})", (number,)).rowcount:
        (size,) = link.execute("SELECT history_bytes FROM rooms WHERE id = ?", (number,)).fetchone()
        link.execute("UPDATE meta SET replay_bytes = replay_bytes - ?", (_replay_size(size),))
        delete_room(link, number)


def _replay_size(history_bytes: int) -> int:
    return history_bytes + 300  # Its other rows take room too.


def shelving(header: Header) -> tuple[bool | None, str | None]:
    """For a listed room, whether it is busy. For a vacant one, also its options."""
    listing = header.listing
    if listing is None or listing.private or header.status not in (LIVE, ASLEEP):
        return None, None
    return not listing.open, listing.options if listing.open and not listing.password else None


def shown_keys(header: Header | None) -> frozenset[str]:
    if header is None or header.listing is None or header.status not in (LIVE, ASLEEP):
        return frozenset()
    return frozenset(header.keys)


def _now() -> int:
    """Rooms and keys are numbered by the time, so that their ages compare across workers' journals."""
    return time.time_ns() // 1000


def _write_header(
    link: sqlite3.Connection,
    number: int,
    code: str,
    before: Header | None,
    header: Header,
    uptime: float,
) -> None:
    keys, had = shown_keys(header), shown_keys(before)
    link.execute(
        "INSERT OR REPLACE INTO headers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(number, code, header.game, header.status),
            *shelving(header),
            None if header.due is None else uptime + header.due,
            header.wall_due,
            time.time() if header.status == ENDED else None,
            _encode(header),
        ),
    )
    for key in had - keys:
        link.execute("DELETE FROM keys WHERE key = ? AND room = ?", (key, number))
    for key in keys - had:
        link.execute("INSERT INTO keys VALUES (?, ?, ?)", (key, number, _now()))


def _extend_history(link: sqlite3.Connection, row: Row, steps: list[bytes]) -> None:
    if not steps:
        return
    opening = None
    if row.part_bytes > HISTORY_PART or (not row.history_bytes and row.saved.snapshot):
        opening = _encode((b"", row.saved))
        link.execute(
            "DELETE FROM history WHERE room = :room "
            "AND id < (SELECT MAX(id) FROM history WHERE room = :room AND opening IS NOT NULL)",
            {"room": row.id},
        )
        row.history_bytes, row.part_bytes = row.part_bytes + len(opening), 0
    encoded = _encode(steps)
    link.execute("INSERT INTO history VALUES (NULL, ?, ?, ?, ?)", (row.id, row.header.version, opening, encoded))
    size = len(encoded) + 48
    row.history_bytes += size
    row.part_bytes += size
