"""A worker's journal as one SQLite file.

A commit appends one row to a log. In the background each room's entries are folded into its own rows, and the log's
old end is cut off. An entry with a header is folded at once, so the directory on disk is never behind.
"""

import asyncio
import contextlib
import logging
import sqlite3
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from msgspec import DecodeError, Struct, msgpack

from rumpus.store import journal_tables as tables
from rumpus.store.directory import Listing
from rumpus.store.drivers import StoreError, Unavailable
from rumpus.store.journal import ASLEEP, ERASED, LIVE, Damaged, Entry, Status, Stored
from rumpus.store.journal_checkpoints import Checkpoints
from rumpus.store.journal_log import Tail, read_tails

log = logging.getLogger("rumpus")

_encode = msgpack.Encoder().encode

_ROUND = 0.25
"""Seconds between rounds of upkeep, each of which syncs the file and retries a commit that failed."""
_SLICE = 0.0005
"""Upkeep lets the loop run after this many seconds."""
_HEARTBEAT = 5.0
_WIPE_EVERY = 2.0
_LOG_SECONDS = 60.0
_LOG_BYTES = 2 << 20
_LOG_BYTES_PER_ROOM = 4096
"""The log may be longer when more rooms share it, so that each fold is still worth its cost."""
_CUT_BYTES = 64 << 10
_WAL_BYTES = 12 << 20


class Retention(Struct, frozen=True):
    """How long replays are kept, and how much room they may take together."""

    seconds: float
    most_bytes: float


class JournalFile:
    def __init__(self, path: Path, retention: Retention) -> None:
        self._path = path
        self._retention = retention
        self._link = link = open_journal(path)
        self._tails = read_tails(link)
        marks = tables.marks(link)
        self._opened: float = marks[0]
        """Uptime counts the seconds for which this file has been in service, so it stands still between starts."""
        self._position: int = marks[1]
        """Grows by the size of each commit, so the distance between two positions is in bytes."""
        self._cut: int = link.execute("SELECT MIN(position) - 1 FROM log").fetchone()[0] or self._position
        self._origin: float = time.monotonic() - self._opened
        self._marked = self._wiped = self._opened
        self._append = link.cursor().execute
        self._waiting: deque[tuple[Sequence[Entry], Callable[[], None]]] = deque()
        self._rewinding = False
        self._to_wipe = True
        self._failing = False
        self._checkpoints = Checkpoints(_connect(path), _connect(path))
        self._copied = -1

    @classmethod
    @contextlib.asynccontextmanager
    async def open(cls, path: Path, retention: Retention) -> AsyncIterator[Self]:
        try:
            journal = cls(path, retention)
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"Cannot open {path}: {error}") from error
        upkeep = asyncio.create_task(journal._keep_up())
        try:
            yield journal
        finally:
            upkeep.cancel()
            await asyncio.wait([upkeep])
            await journal._close()

    def commit(self, entries: Sequence[Entry], done: Callable[[], None]) -> None:
        if self._rewinding or self._waiting or not self._write(entries):
            self._waiting.append((entries, done))
        else:
            done()

    async def load(self, code: str) -> Stored | None:
        with self._reading():
            try:
                row = tables.read_room(self._link, code)
            except (DecodeError, sqlite3.DatabaseError) as error:
                if isinstance(error, sqlite3.OperationalError):
                    raise
                raise Damaged(f"Its data in {self._path} is damaged: {error}") from error
        if row is None:
            return None
        if tail := self._tails.get(code):
            row.saved.add(tail.entries)
            row.uptime = tail.uptime
        until = {ASLEEP: self._uptime(), LIVE: self._opened}.get(row.header.status, 0)
        return Stored(code, row.header, row.saved, max(0.0, until - row.uptime))

    async def recent(self, code: str, commits: int) -> list[bytes]:
        tail = self._tails.get(code)
        found = [entry.steps for entry in (tail.entries[-commits:] if tail else ()) if entry.steps is not None]
        query = "SELECT steps FROM history WHERE room = (SELECT id FROM rooms WHERE code = ?) ORDER BY id DESC"
        with self._reading(), contextlib.closing(self._link.execute(query, (code,))) as rows:
            while len(found) < commits and (row := rows.fetchone()):
                found[:0] = msgpack.decode(row[0], type=list[bytes])
        return found[-commits:]

    async def rooms(self, status: Status) -> list[str]:
        return self._column("SELECT code FROM headers WHERE status = ? ORDER BY room", status)

    async def due(self, seconds: float, limit: int) -> list[str]:
        query = "SELECT code FROM headers WHERE due <= ? UNION ALL SELECT code FROM headers WHERE wall_due <= ? LIMIT ?"
        return self._column(query, self._uptime() + seconds, time.time() + seconds, limit)

    async def holders(self, key: str) -> list[Listing]:
        return self._listings("keys JOIN headers USING (room) WHERE key = ? ORDER BY taken, room", key)

    async def listed(self, game: str | None, limit: int) -> list[Listing]:
        public = "busy IS NOT NULL ORDER BY busy, room LIMIT ?"
        if game is None:
            return self._listings(f"headers WHERE {public}", limit)
        return self._listings(f"headers WHERE game = ? AND {public}", game, limit)

    async def vacant(self, game: str, options: str | None, limit: int) -> list[str]:
        query = "SELECT code FROM headers INDEXED BY vacant WHERE game = ? AND vacancy"
        if options is None:
            return self._column(f"{query} IS NOT NULL LIMIT ?", game, limit)
        return self._column(f"{query} = ? LIMIT ?", game, options, limit)

    # Reading

    def _uptime(self) -> float:
        return time.monotonic() - self._origin

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise Unavailable(f"Cannot read {self._path}: {error}") from error

    def _column(self, query: str, *parameters: object) -> list[Any]:
        with self._reading():
            return [value for (value,) in self._link.execute(query, parameters)]

    def _listings(self, source: str, *parameters: object) -> list[Listing]:
        headers = map(tables.decode_header, self._column(f"SELECT header FROM {source}", *parameters))
        return [header.listing for header in headers if header.listing is not None]

    # Writing

    def _write(self, entries: Sequence[Entry]) -> bool:
        try:
            for entry in entries:
                if entry.header is not None:
                    self._write_with_headers(entries)
                    break
            else:
                if entries:
                    uptime = time.monotonic() - self._origin
                    self._tails.add(entries, self._log(entries, uptime), uptime)
        except sqlite3.Error as error:
            if not self._failing:
                log.error("Cannot write to %s: %s. Rooms wait until that is mended.", self._path, error)
            self._failing = True
            return False
        if self._failing:
            log.warning("%s can be written again, and play goes on.", self._path)
            self._failing = False
        return True

    def _log(self, entries: Sequence[Entry], uptime: float) -> int:
        encoded = _encode(entries)
        self._position = position = self._position + len(encoded)
        self._append("INSERT INTO log VALUES (?, ?, ?)", (position, uptime, encoded))
        return position

    def _write_with_headers(self, entries: Sequence[Entry]) -> None:
        plain = [entry for entry in entries if entry.header is None]
        headed = [entry for entry in entries if entry.header is not None]
        uptime = self._uptime()
        with self._transaction():
            self._position += 1
            for entry in headed:
                tail = self._tails.get(entry.room)
                tables.fold(self._link, [*tail.entries, entry] if tail else [entry], self._position, uptime)
            if plain:
                self._log(plain, uptime)
        for entry in headed:
            self._tails.pop(entry.room, None)
            if entry.header is not None and entry.header.personal and entry.header.status == ERASED:
                self._to_wipe = True
        self._tails.add(plain, self._position, uptime)

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        link = self._link
        link.execute("BEGIN IMMEDIATE")
        try:
            yield
            self._marked = self._uptime()
            link.execute("UPDATE meta SET uptime = ?, position = ?", (self._marked, self._position))
            link.execute("COMMIT")
        finally:
            if link.in_transaction:
                link.execute("ROLLBACK")

    def _write_waiting(self) -> None:
        while self._waiting and self._write(self._waiting[0][0]):
            self._waiting.popleft()[1]()

    # Upkeep

    async def _keep_up(self) -> None:
        told = False
        while True:
            await asyncio.sleep(_ROUND)
            try:
                await self._checkpoint()
                rest_at = time.monotonic() + _ROUND
                while not self._waiting and time.monotonic() < rest_at and self._tidy():  # noqa: ASYNC110
                    await asyncio.sleep(0)
            except Exception as error:
                if not told:
                    expected = isinstance(error, sqlite3.OperationalError)
                    log.error("Cannot tidy %s: %s", self._path, error, exc_info=not expected)
                told = True
            else:
                told = False

    async def _checkpoint(self) -> None:
        try:
            pages = await self._copy()
            wipe = self._to_wipe and self._uptime() > self._wiped + _WIPE_EVERY
            if wipe or pages * tables.PAGE > _WAL_BYTES:
                await self._copy()  # This leaves less for the time in which commits wait.
                self._rewinding = True
                if await self._checkpoints.rewind(wipe=wipe) and wipe:
                    self._to_wipe, self._wiped = False, self._uptime()
        finally:
            self._rewinding = False
            self._write_waiting()

    async def _copy(self) -> int:
        if (changes := self._link.total_changes) == self._copied:
            return 0
        pages = await self._checkpoints.copy()
        self._copied = changes
        return pages

    def _tidy(self) -> bool:
        """Does one short piece of work, and says whether there was any."""
        return self._cut_log() or self._fold_oldest() or self._expire() or self._mark_time()

    def _cut_log(self) -> bool:
        oldest = self._tails.oldest
        folded = self._position if oldest is None else oldest.position - 1
        if folded - self._cut < _CUT_BYTES:
            return False
        # The log holds nothing that has to vanish, and zeroing it would write it all a second time.
        self._link.execute("PRAGMA secure_delete = OFF")
        try:
            with self._transaction():
                self._link.execute("DELETE FROM log WHERE position <= ?", (self._cut + _CUT_BYTES,))
        finally:
            self._link.execute("PRAGMA secure_delete = ON")
        self._cut += _CUT_BYTES
        return True

    def _fold_oldest(self) -> bool:
        position = self._position - max(_LOG_BYTES, _LOG_BYTES_PER_ROOM * len(self._tails))
        since = self._uptime() - _LOG_SECONDS

        def is_old(tail: Tail | None) -> bool:
            return tail is not None and (tail.position < position or tail.since < since)

        if not is_old(self._tails.oldest):
            return False
        folded, end = [], time.monotonic() + _SLICE
        with self._transaction():
            for code, tail in self._tails.items():
                tables.fold(self._link, tail.entries, self._position, tail.uptime)
                folded.append(code)
                if time.monotonic() > end or not is_old(tail):
                    break
        for code in folded:
            del self._tails[code]
        return True

    def _expire(self) -> bool:
        def expired() -> int | None:
            return tables.oldest_expired(self._link, self._retention.seconds, self._retention.most_bytes)

        if expired() is None:
            return False
        end = time.monotonic() + _SLICE
        with self._transaction():
            while time.monotonic() < end and (room := expired()) is not None:
                tables.wear_down(self._link, room)
        return True

    def _mark_time(self) -> bool:
        if self._uptime() > self._marked + _HEARTBEAT:
            with self._transaction():
                pass
        return False

    async def _close(self) -> None:
        await self._checkpoints.close()
        with contextlib.suppress(sqlite3.Error), self._transaction():
            pass
        self._link.close()


def open_journal(path: Path) -> sqlite3.Connection:
    """Makes the file if need be."""
    if path.exists():
        tables.check_format(path)
    else:
        path.touch(mode=0o600)  # It holds every hidden card.
    link = _connect(path)
    if not link.execute("PRAGMA user_version").fetchone()[0]:
        link.executescript(tables.SCHEMA)
    return link


def _connect(path: Path) -> sqlite3.Connection:
    # Once it is open it never waits for a lock, since the loop would wait with it.
    link = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    link.executescript(
        f"""
        PRAGMA busy_timeout = 5000;
        PRAGMA page_size = {tables.PAGE};
        PRAGMA journal_mode = WAL;
        PRAGMA synchronous = NORMAL;
        PRAGMA wal_autocheckpoint = 0;
        PRAGMA journal_size_limit = {4 * _WAL_BYTES};
        PRAGMA secure_delete = ON;
        PRAGMA cache_size = -8000;
        PRAGMA busy_timeout = 0;
        """
    )
    return link
