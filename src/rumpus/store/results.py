"""Finished games: each is applied once to histories, scores, ratings and the webhook's queue."""

import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rumpus.store.database import Database, Transaction
from rumpus.store.keys import LARGEST, claim, digest
from rumpus.store.leaderboards import Skill, read_skill, write_skills
from rumpus.store.redaction import DELETED_NAME, Redaction
from rumpus.store.webhooks import enqueue

Rate = Callable[[Sequence[Sequence[Skill | None]], Sequence[int]], Sequence[Sequence[Skill]]]
"""From each side's ratings (None for the default) and each side's rank, to the new ratings."""


class Placing(Struct, frozen=True):
    name: str
    seat: int
    team: int | None = None
    account: int | None = None
    is_bot: bool = False
    rank: int = 1
    """1 is best, and ties share a rank."""
    score: float | None = None
    """The game's own score."""
    points: int = 0
    """Added to the account's overall score."""


class Outcome(Struct, frozen=True):
    game: str
    room: str
    ended_at: float
    placings: list[Placing]
    rated: bool = True
    details: dict[str, object] = msgspec.field(default_factory=dict)
    order: float | None = None
    """Places the result among the game's best. Lower is better."""


class Results:
    def __init__(self, db: Database, rate: Rate | None = None, *, webhook: bool = False, history: int = 500) -> None:
        """Without `rate` no rating changes. `history` is how many results each account keeps."""
        self._db = db
        self._rate = rate
        self._webhook = webhook
        self._history = history

    async def record(self, key: str, outcome: Outcome) -> bool:
        """Apply the result in one transaction, unless this key was applied before. True if it was new."""
        return await self._db.write(lambda tx: self._apply(tx, digest("result", key), outcome))

    async def best(self, game: str, limit: int) -> list[Outcome]:
        """The results that have an `order`, lowest first, and of equals the earliest."""
        query = "SELECT outcome FROM results WHERE game = ? AND merit IS NOT NULL ORDER BY merit, id LIMIT ?"
        return await self._db.read(lambda tx: [decode(text) for (text,) in tx.all(query, game, max(limit, 0))])

    async def history(self, account: int, limit: int, before: int = LARGEST) -> list[tuple[int, Outcome]]:
        """An account's results with their ids, newest first."""
        query = (
            "SELECT r.id, r.outcome FROM appearances a JOIN results r ON r.id = a.result "
            "WHERE a.account = ? AND a.in_history = 1 AND a.result < ? ORDER BY a.result DESC LIMIT ?"
        )
        return await self._db.read(lambda tx: [(n, decode(text)) for n, text in tx.all(query, account, before, limit)])

    def _apply(self, tx: Transaction, key: bytes, outcome: Outcome) -> bool:
        if not claim(tx, key):
            return False
        outcome = _without_self_play(outcome)
        named = {placing.account for placing in outcome.placings if placing.account is not None}
        scores = {}
        for account in sorted(named):  # Every writer locks accounts in this order, so none deadlocks.
            if row := tx.one("SELECT score FROM accounts WHERE id = ? FOR UPDATE", account):
                scores[account] = row[0]
        if gone := named - scores.keys():
            outcome = _without(decode(_encode(outcome)), gone)
        merit = None if outcome.order is None or math.isnan(outcome.order) else float(outcome.order)
        result = tx.value(
            "INSERT INTO results (game, merit, outcome, at) VALUES (?, ?, ?, ?) RETURNING id",
            *(outcome.game, merit, _encode(outcome), time.time()),
        )
        for account, score in scores.items():
            if points := sum(placing.points for placing in outcome.placings if placing.account == account):
                tx.run(
                    "UPDATE accounts SET score = ? WHERE id = ?", max(-LARGEST, min(score + points, LARGEST)), account
                )
            self._add_to_history(tx, account, result)
        if outcome.rated and self._rate:
            write_skills(tx, outcome.game, _new_skills(tx, outcome, self._rate))
        if self._webhook:
            enqueue(tx, result)
        return True

    def _add_to_history(self, tx: Transaction, account: int, result: int) -> None:
        # An appearance outlives its place in the history, so that deleting the account still finds the result.
        tx.run("INSERT INTO appearances (account, result, in_history) VALUES (?, ?, 1)", account, result)
        tx.run(
            "UPDATE appearances SET in_history = 0 WHERE account = ? AND in_history = 1 AND result <= ("
            "SELECT result FROM appearances WHERE account = ? AND in_history = 1 "
            "ORDER BY result DESC LIMIT 1 OFFSET ?)",
            *(account, account, self._history),
        )


def decode(text: str) -> Outcome:
    return msgspec.json.decode(text, type=Outcome)


def erase_from_results(tx: Transaction, account: int) -> None:
    for result, text in tx.all(
        "SELECT id, outcome FROM results WHERE id IN (SELECT result FROM appearances WHERE account = ?) "
        "ORDER BY id FOR UPDATE",
        account,
    ):
        tx.run("UPDATE results SET outcome = ? WHERE id = ?", _encode(_without(decode(text), {account})), result)


def _encode(outcome: Outcome) -> str:
    encoded = msgspec.json.encode(outcome).decode()
    decode(encoded)  # A field of the wrong type must fail now, and not whenever somebody's history is read.
    return encoded


def _without_self_play(outcome: Outcome) -> Outcome:
    """An account in two seats could feed itself wins and see both hands, so it gains no points and sets no record."""
    seats = Counter(placing.account for placing in outcome.placings if placing.account is not None)
    if not (doubled := {account for account, count in seats.items() if count > 1}):
        return outcome
    placings = [replace(it, points=min(it.points, 0)) if it.account in doubled else it for it in outcome.placings]
    return replace(outcome, placings=placings, order=None)


def _without(outcome: Outcome, accounts: Collection[int]) -> Outcome:
    """The result with these accounts' ids and names taken out, also where the details repeat a name."""
    theirs = {(placing.seat, placing.name) for placing in outcome.placings if placing.account in accounts}
    # A bot that takes over a seat keeps its player's name.
    placings = [
        replace(placing, name=DELETED_NAME, account=None)
        if placing.account in accounts or (placing.is_bot and (placing.seat, placing.name) in theirs)
        else placing
        for placing in outcome.placings
    ]
    redaction = Redaction({name for _, name in theirs}, {placing.name for placing in outcome.placings})
    return replace(outcome, placings=placings, details=redaction.of_mapping(outcome.details))


def _new_skills(tx: Transaction, outcome: Outcome, rate: Rate) -> Mapping[int, Skill]:
    by_side: dict[tuple[str, int], list[Placing]] = {}
    for index, placing in enumerate(outcome.placings):
        by_side.setdefault(("alone", index) if placing.team is None else ("team", placing.team), []).append(placing)
    sides = list(by_side.values())
    seats = Counter(placing.account for placing in outcome.placings if not placing.is_bot)
    humans = seats.pop(None, 0) + len(seats)
    if len(sides) < 2 or humans < 2:
        return {}

    def rated_account(placing: Placing) -> int | None:
        # An account in two seats has no single place, and could feed itself wins.
        return placing.account if not placing.is_bot and seats[placing.account] == 1 else None

    accounts = [[rated_account(placing) for placing in side] for side in sides]
    before = [[None if one is None else read_skill(tx, one, outcome.game) for one in side] for side in accounts]
    after = rate(before, [min(placing.rank for placing in side) for side in sides])
    return {
        account: skill
        for side, skills in zip(accounts, after, strict=True)
        for account, skill in zip(side, skills, strict=True)
        if account is not None
    }
