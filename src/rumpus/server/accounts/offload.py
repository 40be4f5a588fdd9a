"""Heavy work off the loop, with a bound on what runs and on what waits."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from rumpus.server.http import Problem

T = TypeVar("T")


class Offload:
    def __init__(self, what: str, threads: int, queue: int) -> None:
        self._what = what
        self._threads = asyncio.Semaphore(threads)
        self._places = threads + queue

    async def run(self, work: Callable[[], T]) -> T:
        if not self._places:
            raise Problem(503, f"Too many {self._what} are waiting: try again in a moment")
        self._places -= 1
        try:
            async with self._threads:
                return await asyncio.to_thread(work)
        finally:
            self._places += 1
