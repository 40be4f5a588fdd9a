"""What rooms ask of the database: storing results, and changing counters."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import msgspec

from rumpus.engine.errors import Refused
from rumpus.engine.results import COUNTER_SERVICE, RESULT_SERVICE, CounterChange
from rumpus.runtime.calls import Service
from rumpus.server.accounts import AccountService, CounterRefused
from rumpus.store.database import Unavailable
from rumpus.store.results import Outcome

log = logging.getLogger("rumpus")

T = TypeVar("T")

_RETRY_SECONDS = 0.5


def services(accounts: AccountService) -> dict[str, Service]:
    async def result(key: str, game: str, args: bytes) -> None:
        (fields,) = msgspec.json.decode(args, type=tuple[dict[str, Any]])
        outcome = msgspec.convert({**fields, "game": game}, Outcome)
        await _until_stored(lambda: accounts.record(key, outcome))

    async def counter(key: str, game: str, args: bytes) -> int:
        change = msgspec.json.decode(args, type=CounterChange)
        try:
            return await _until_stored(lambda: accounts.change_counter(key, *change))
        except CounterRefused as refusal:
            raise Refused("counter_refused", str(refusal)) from None

    return {RESULT_SERVICE: result, COUNTER_SERVICE: counter}


async def _until_stored(write: Callable[[], Awaitable[T]]) -> T:
    told = False
    while True:
        try:
            return await write()
        except Unavailable as error:
            if not told:
                log.error("A room is waiting for the database. %s", error)
                told = True
            await asyncio.sleep(_RETRY_SECONDS)
