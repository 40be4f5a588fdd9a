"""Stored ratings, and who stands where.

Players are ordered by `level`: mu less three sigma, in hundredths. `rating_levels` counts the players at each level, so
a rank is a sum over some thousands of levels however many players there are.
"""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct

from rumpus.store.database import Database, Row, Transaction

Skill = tuple[float, float]
"""Mu and sigma."""

_ROWS = (
    "SELECT r.level, r.account, a.login, r.games FROM ratings r JOIN accounts a ON a.id = r.account WHERE r.game = ?"
)
_DOWNWARD = "ORDER BY r.level DESC, r.account DESC LIMIT ?"


class Standing(Struct, frozen=True):
    rank: int
    """1 is best, and equal ratings share a rank."""
    id: int
    login: str
    rating: float
    games: int


class Leaderboards:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def skill(self, account: int, game: str) -> Skill | None:
        return await self._db.read(lambda tx: read_skill(tx, account, game))

    async def top(self, game: str, limit: int) -> list[Standing]:
        return await self._db.read(lambda tx: _ranked(tx, game, tx.all(f"{_ROWS} {_DOWNWARD}", game, limit)))

    async def around(self, game: str, account: int, limit: int) -> list[Standing]:
        """Up to `limit` rows with the player's as near the middle as can be; none if the player has no rating."""

        def work(tx: Transaction) -> list[Standing]:
            level = _level_of(tx, account, game)
            if level is None:
                return []
            place = (game, level, account, limit)
            above = tx.all(f"{_ROWS} AND (r.level, r.account) > (?, ?) ORDER BY r.level, r.account LIMIT ?", *place)
            rest = tx.all(f"{_ROWS} AND (r.level, r.account) <= (?, ?) {_DOWNWARD}", *place)
            above = above[: max((limit - 1) // 2, limit - len(rest))]
            return _ranked(tx, game, (above[::-1] + rest)[:limit])

        return await self._db.read(work)


def read_skill(tx: Transaction, account: int, game: str) -> Skill | None:
    return tx.one("SELECT mu, sigma FROM ratings WHERE account = ? AND game = ?", account, game)


def write_skills(tx: Transaction, game: str, skills: Mapping[int, Skill]) -> None:
    """Store the ratings after one more game. The caller has locked the accounts."""
    moves: Counter[tuple[str, int]] = Counter()
    for account, (mu, sigma) in skills.items():
        if (before := _level_of(tx, account, game)) is not None:
            moves[game, before] -= 1
        level = round((mu - 3 * sigma) * 100)
        moves[game, level] += 1
        tx.run(
            "INSERT INTO ratings (account, game, mu, sigma, level, games) VALUES (?, ?, ?, ?, ?, 1) "
            "ON CONFLICT (account, game) DO UPDATE "
            "SET mu = excluded.mu, sigma = excluded.sigma, level = excluded.level, games = ratings.games + 1",
            *(account, game, mu, sigma, level),
        )
    _count(tx, moves)


def erase_skills(tx: Transaction, account: int) -> None:
    _count(tx, dict.fromkeys(tx.all("DELETE FROM ratings WHERE account = ? RETURNING game, level", account), -1))


def _count(tx: Transaction, moves: Mapping[tuple[str, int], int]) -> None:
    # Every writer takes the rows in the same order, so none deadlocks.
    for (game, level), change in sorted(moves.items()):
        tx.run(
            "INSERT INTO rating_levels (game, level, players) VALUES (?, ?, ?) "
            "ON CONFLICT (game, level) DO UPDATE SET players = rating_levels.players + excluded.players",
            *(game, level, change),
        )


def _level_of(tx: Transaction, account: int, game: str) -> int | None:
    level: int | None = tx.value("SELECT level FROM ratings WHERE account = ? AND game = ?", account, game)
    return level


def _ranked(tx: Transaction, game: str, rows: list[Row]) -> list[Standing]:
    """Give ranks to rows that are neighbours, best first."""
    if not rows:
        return []
    highest, lowest = rows[0][0], rows[-1][0]
    ahead = tx.value("SELECT COALESCE(SUM(players), 0) FROM rating_levels WHERE game = ? AND level > ?", game, highest)
    ranks = {}
    for level, players in tx.all(
        "SELECT level, players FROM rating_levels WHERE game = ? AND level BETWEEN ? AND ? ORDER BY level DESC",
        *(game, lowest, highest),
    ):
        ranks[level] = ahead + 1
        ahead += players
    return [Standing(ranks[level], account, login, level / 100, games) for level, account, login, games in rows]
