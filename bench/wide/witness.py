"""A player in a well-behaved room, who notes how long the server keeps it waiting."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Coroutine
from time import perf_counter
from typing import Any

import uvloop

from bench.wide.clients import NATIVE, Client
from bench.wide.games import PULSE


class Witness:
    def __init__(self) -> None:
        self._last = perf_counter()
        self._longest = 0.0

    def beat(self, _: bytes = b"") -> None:
        now = perf_counter()
        self._longest, self._last = max(self._longest, now - self._last), now

    def take_stall(self) -> float:
        """The most seconds by which a tick has been late since this was last asked."""
        longest, self._longest = max(self._longest, perf_counter() - self._last), 0
        return max(0, longest - 1 / PULSE)


@contextlib.asynccontextmanager
async def on_own_thread() -> AsyncIterator[Callable[[Coroutine[Any, Any, object]], asyncio.Future[Any]]]:
    """Gives a way to start work on another loop, so that a busy load generator is not taken for a stall."""
    loop = uvloop.new_event_loop()

    async def cancel_all() -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def start(work: Coroutine[Any, Any, object]) -> asyncio.Future[Any]:
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, loop))

    thread = asyncio.create_task(asyncio.to_thread(loop.run_forever))
    try:
        yield start
    finally:
        await start(cancel_all())
        loop.call_soon_threadsafe(loop.stop)
        await thread
        loop.close()


@contextlib.asynccontextmanager
async def witnessing(port: int) -> AsyncIterator[Witness]:
    witness, client = Witness(), Client(NATIVE)

    async def sit() -> None:
        await client.connect(port)
        await client.request("create", game="pulse", private=True)
        client.receive = witness.beat

    async def leave() -> None:
        client.close()

    async with on_own_thread() as there:
        await there(sit())
        try:
            yield witness
        finally:
            await there(leave())
