"""Moves a journal file's write-ahead log into the file, on a thread, so that the loop never waits for the disk."""

import asyncio
import sqlite3
from concurrent.futures import ThreadPoolExecutor


class Checkpoints:
    def __init__(self, link: sqlite3.Connection, reader: sqlite3.Connection) -> None:
        self._link = link
        self._reader = reader
        self._thread = ThreadPoolExecutor(1, "rumpus-journal")

    async def copy(self) -> int:
        """Syncs and copies what has been written so far, while writing goes on. Gives the log's length in pages."""
        return await asyncio.wrap_future(self._thread.submit(self._copy))

    async def rewind(self, *, wipe: bool) -> bool:
        """Copies the rest and starts the log again, which works only while nothing else writes.

        With `wipe` the old log is cut off, and not just written over in time. False if a reader was in the way.
        """
        return await asyncio.wrap_future(self._thread.submit(self._rewind, "TRUNCATE" if wipe else "RESTART"))

    async def close(self) -> None:
        await asyncio.wrap_future(self._thread.submit(self._reader.close))
        self._link.close()
        self._thread.shutdown()

    def _checkpoint(self, mode: str) -> int:
        blocked, pages, _ = self._link.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
        return -1 if blocked else int(pages)

    def _copy(self) -> int:
        # Once all is copied, the next writer would start the log again, and sync on the loop. A reader prevents that.
        self._reader.rollback()
        self._reader.executescript("BEGIN; SELECT * FROM meta")
        return self._checkpoint("PASSIVE")

    def _rewind(self, mode: str) -> bool:
        self._reader.rollback()
        if self._checkpoint(mode) < 0:
            return False
        # The first write to a new log syncs its header, so it is made here.
        self._link.execute("UPDATE meta SET uptime = uptime + 1e-6")
        return True
