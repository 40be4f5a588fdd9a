"""Counts attempts, such as password guesses, across all processes."""

import math
import time
from collections.abc import Sequence

from msgspec import Struct

from rumpus.store.database import Database, Transaction

LONGEST_WINDOW = 3600


class Allowance(Struct, frozen=True):
    """So many attempts in a window that the first of them opens."""

    key: bytes
    limit: int
    seconds: int
    name: str
    """What is limited, for the refusal."""


class Throttled(Exception):
    def __init__(self, allowance: Allowance, seconds: int) -> None:
        super().__init__(f"Too many {allowance.name} (the limit is {allowance.limit}): try again in {seconds} s")
        self.seconds = seconds


class Attempts:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def spend(self, allowances: Sequence[Allowance]) -> None:
        """Take one from each, or raise `Throttled` and take none: knocking never lengthens the wait."""

        def work(tx: Transaction) -> None:
            now = time.time()
            for allowance in sorted(allowances, key=lambda one: one.key):
                stale = now - allowance.seconds
                [(used, opened)] = tx.all(
                    "INSERT INTO attempts (digest, used, at) VALUES (?, 1, ?) ON CONFLICT (digest) DO UPDATE SET "
                    "used = CASE WHEN attempts.at <= ? THEN 1 ELSE attempts.used + 1 END, "
                    "at = CASE WHEN attempts.at <= ? THEN excluded.at ELSE attempts.at END RETURNING used, at",
                    *(allowance.key, now, stale, stale),
                )
                if used > allowance.limit:
                    raise Throttled(allowance, math.ceil(opened - stale))

        if allowances:
            await self._db.write(work)

    async def refund(self, allowances: Sequence[Allowance]) -> None:
        def work(tx: Transaction) -> None:
            for key in sorted(allowance.key for allowance in allowances):
                tx.run("UPDATE attempts SET used = used - 1 WHERE digest = ? AND used > 0", key)

        await self._db.write(work)
