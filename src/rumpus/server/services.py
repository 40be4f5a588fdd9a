"""What rooms ask of the database: storing results, and changing counters."""

from typing import Any

import msgspec

from rumpus.engine.errors import Refused
from rumpus.engine.results import COUNTER_SERVICE, RESULT_SERVICE, CounterChange
from rumpus.runtime.calls import Service
from rumpus.server.accounts import AccountService, CounterRefused
from rumpus.store.results import Outcome
from rumpus.store.retrying import until_available


def services(accounts: AccountService) -> dict[str, Service]:
    async def result(key: str, game: str, args: bytes) -> None:
        (fields,) = msgspec.json.decode(args, type=tuple[dict[str, Any]])
        outcome = msgspec.convert({**fields, "game": game}, Outcome)
        await until_available(lambda: accounts.record(key, outcome), "A result waits to be stored.")

    async def counter(key: str, game: str, args: bytes) -> int:
        change = msgspec.json.decode(args, type=CounterChange)
        try:
            return await until_available(
                lambda: accounts.change_counter(key, *change), "A counter waits to be changed."
            )
        except CounterRefused as refusal:
            raise Refused("counter_refused", str(refusal)) from None

    return {RESULT_SERVICE: result, COUNTER_SERVICE: counter}
