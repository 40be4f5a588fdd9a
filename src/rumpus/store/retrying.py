"""Waits out an outage of the database or the journal."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

from rumpus.store.drivers import Unavailable

log = logging.getLogger("rumpus")

T = TypeVar("T")

RETRY_SECONDS = 0.5


async def until_available(work: Callable[[], Awaitable[T]], waiting: str) -> T:
    """The work has to be safe to repeat. The log says once what is waiting, and why."""
    told = False
    while True:
        try:
            return await work()
        except Unavailable as error:
            if not told:
                log.error("%s %s", waiting, error)
                told = True
            await asyncio.sleep(RETRY_SECONDS)
