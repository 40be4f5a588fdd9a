"""Reads rooms' histories out of a cluster's database."""

from contextlib import closing
from itertools import dropwhile

from msgspec import msgpack

from rumpus.store.drivers import Row, StoreError, driver_for
from rumpus.store.journal import Entry
from rumpus.store.journal_replays import History, Kept
from rumpus.store.journal_tables import decode_header


def read_history(url: str, code: str) -> History | None:
    query = "SELECT header, number, entry FROM rooms JOIN room_log ON room = code WHERE code = ? ORDER BY number"
    if not (rows := _rows(url, query, code)):
        return None
    header, entries, snapshot = decode_header(rows[0][0]), [msgpack.decode(row[2], type=Entry) for row in rows], None
    if rows[0][1] != 1 or entries[0].steps is None:
        first, *entries = dropwhile(lambda entry: entry.snapshot is None, entries)
        snapshot = first.snapshot
    versions = frozenset([header.version, *(entry.header.version for entry in entries if entry.header)])
    steps = [entry.steps for entry in entries if entry.steps is not None] if header.history else []
    return History(code, header, versions, snapshot, steps)


def list_kept(url: str) -> list[Kept]:
    query = "SELECT code, game, ended_at FROM rooms WHERE status IN ('ended', 'aside') ORDER BY ended_at"
    return [Kept(*row) for row in _rows(url, query)]


def _rows(url: str, query: str, *parameters: object) -> list[Row]:
    driver = driver_for(url)
    try:
        with closing(driver.connect()) as link:
            return link.execute(driver.translate(query), parameters).fetchall()
    except driver.error as error:
        raise StoreError(f"Cannot read rooms from {driver.name}: {error}") from error
