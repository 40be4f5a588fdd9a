"""The queue of results that the webhook's receiver has yet to accept."""

import secrets
import time

from msgspec import Struct

from rumpus.store.database import Database, Transaction


class Delivery(Struct, frozen=True):
    result: int
    message: str
    """The same in every attempt, so that the receiver can tell a repeat."""
    attempt: int
    outcome: str
    """JSON, read at each attempt, so that it never names an account that has since been deleted."""


def enqueue(tx: Transaction, result: int) -> None:
    message = f"msg_{secrets.token_hex(16)}"
    tx.run("INSERT INTO webhooks (result, message, attempts, due) VALUES (?, ?, 0, ?)", result, message, time.time())


class WebhookQueue:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def claim(self, seconds: float) -> Delivery | None:
        """Take the row that is most overdue. Others leave it alone for `seconds`, in case this process dies."""
        due = "SELECT result FROM webhooks WHERE due <= ? ORDER BY due LIMIT 1"

        def work(tx: Transaction) -> Delivery | None:
            now = time.time()
            result = tx.value(f"{due} FOR UPDATE SKIP LOCKED", now)
            if result is None:
                return None
            [(message, attempt)] = tx.all(
                "UPDATE webhooks SET due = ?, attempts = attempts + 1 WHERE result = ? RETURNING message, attempts",
                *(now + seconds, result),
            )
            return Delivery(result, message, attempt, tx.value("SELECT outcome FROM results WHERE id = ?", result))

        # Looking first keeps an idle server from taking the write lock.
        return await self._db.write(work) if await self._db.read(lambda tx: tx.one(due, time.time())) else None

    async def remove(self, delivery: Delivery) -> None:
        await self._db.write(lambda tx: tx.run("DELETE FROM webhooks WHERE result = ?", delivery.result))

    async def postpone(self, delivery: Delivery, seconds: float) -> None:
        query = "UPDATE webhooks SET due = ? WHERE result = ? AND attempts = ?"
        await self._db.write(lambda tx: tx.run(query, time.time() + seconds, delivery.result, delivery.attempt))
