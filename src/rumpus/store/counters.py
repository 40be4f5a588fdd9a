"""Numbers that games keep for an account, such as chips."""

import json

from rumpus.store.database import Database, Transaction
from rumpus.store.keys import LARGEST, claim, digest

_LONGEST_NAME = 100


class CounterRefused(Exception):
    """The counter was left as it was."""


class BelowFloor(CounterRefused):
    """The change would have taken the counter below its floor."""


class Counters:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def change(self, key: str, account: int, name: str, by: int, floor: int = 0, initial: int = 0) -> int:
        """Add `by` once for this key, account and name. A repeat gets the first answer, even if that was a refusal."""
        if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()):
            raise CounterRefused(f"A counter's name has 1 to {_LONGEST_NAME} printable characters, unlike {name!r}")
        if not all(isinstance(number, int) and abs(number) <= LARGEST for number in (account, by, floor, initial)):
            raise CounterRefused(f"Counter {name!r} takes an account's id and whole numbers within ±{LARGEST}")
        once = digest("counter", key, account, name)

        def attempt(tx: Transaction) -> tuple[str, int | str]:
            if not tx.one("SELECT 1 FROM accounts WHERE id = ? FOR UPDATE", account):
                return "refused", f"There is no account {account}"
            stored = tx.value("SELECT value FROM counters WHERE account = ? AND name = ?", account, name)
            before = initial if stored is None else stored
            after = before + by
            if by < 0 and after < floor:
                return "floor", f"Counter {name!r} is at {before}: taking {-by} would leave it below {floor}"
            if abs(after) > LARGEST:
                return "refused", f"Counter {name!r} is at {before}: adding {by} would take it beyond ±{LARGEST}"
            tx.run(
                "INSERT INTO counters (account, name, value) VALUES (?, ?, ?) "
                "ON CONFLICT (account, name) DO UPDATE SET value = excluded.value",
                account,
                name,
                after,
            )
            return "changed", after

        def work(tx: Transaction) -> str:
            if claim(tx, once):
                tx.run("UPDATE applied_keys SET answer = ? WHERE digest = ?", json.dumps(attempt(tx)), once)
            return str(tx.value("SELECT answer FROM applied_keys WHERE digest = ?", once))

        verdict, answer = json.loads(await self._db.write(work))
        if verdict != "changed":
            raise (BelowFloor if verdict == "floor" else CounterRefused)(answer)
        return int(answer)

    async def of(self, account: int) -> dict[str, int]:
        return dict(
            await self._db.read(lambda tx: tx.all("SELECT name, value FROM counters WHERE account = ?", account))
        )
