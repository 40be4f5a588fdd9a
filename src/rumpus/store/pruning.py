"""Deletes what is no longer needed, in short transactions that leave room for play. Processes may prune at once."""

import time
from collections.abc import Callable
from functools import partial

from msgspec import Struct

from rumpus.store.accounts import erase_account
from rumpus.store.attempts import LONGEST_WINDOW
from rumpus.store.database import Database, Transaction

_BATCH = 500


class Retention(Struct, frozen=True):
    guest_seconds: float
    session_seconds: float
    key_seconds: float
    result_seconds: float
    """For a result that is in nobody's history, not among the best, and not waiting for the webhook."""
    best_results: int


async def prune(db: Database, keep: Retention) -> None:
    now = time.time()
    for table, seconds in (
        ("sessions", keep.session_seconds),
        ("known_addresses", keep.session_seconds),
        ("attempts", LONGEST_WINDOW),
        ("applied_keys", keep.key_seconds),
    ):
        await _drain(db, partial(_old_rows, table=table, before=now - seconds))
    await _drain(db, partial(_unused_guest, before=now - keep.guest_seconds))
    after: int | None = 0
    while after is not None:
        after, unwanted = await db.read(partial(_unwanted_results, after=after, keep=keep, now=now))
        if unwanted:
            await db.write(partial(_delete_results, results=unwanted))


async def _drain(db: Database, batch: Callable[[Transaction], int]) -> None:
    while await db.write(batch):
        pass


def _old_rows(tx: Transaction, table: str, before: float) -> int:
    old = f"SELECT digest FROM {table} WHERE at < ? LIMIT {_BATCH} FOR UPDATE SKIP LOCKED"
    return tx.run(f"DELETE FROM {table} WHERE digest IN ({old})", before)


def _unused_guest(tx: Transaction, before: float) -> int:
    guests = tx.all("SELECT id FROM accounts WHERE is_guest = 1 AND seen_at < ? LIMIT 1 FOR UPDATE SKIP LOCKED", before)
    for (guest,) in guests:
        erase_account(tx, guest)
    return len(guests)


def _unwanted_results(tx: Transaction, after: int, keep: Retention, now: float) -> tuple[int | None, list[int]]:
    """Look through one batch of results. Gives where to go on from, if anywhere, and those to delete."""
    rows = tx.all(
        "SELECT id, at, game, merit, "
        "EXISTS (SELECT 1 FROM appearances WHERE result = results.id AND in_history = 1) "
        "OR EXISTS (SELECT 1 FROM webhooks WHERE result = results.id) "
        f"FROM results WHERE id > ? ORDER BY id LIMIT {_BATCH}",
        after,
    )
    old = [row for row in rows if row[1] < now - keep.result_seconds]
    loose = [(result, game, merit) for result, _, game, merit, needed in old if not needed]
    query = "SELECT id FROM results WHERE game = ? AND merit IS NOT NULL ORDER BY merit, id LIMIT ?"
    games = {game for _, game, merit in loose if merit is not None}
    best = {result for game in games for (result,) in tx.all(query, game, keep.best_results)}
    return rows[-1][0] if old else None, [result for result, _, _ in loose if result not in best]


def _delete_results(tx: Transaction, results: list[int]) -> None:
    tx.run(f"DELETE FROM results WHERE id IN ({', '.join('?' * len(results))})", *results)
