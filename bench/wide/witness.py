"""A player in a well-behaved room, who notes how long the server keeps it waiting."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from time import perf_counter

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
async def witnessing(port: int) -> AsyncIterator[Witness]:
    """The player has a thread of its own, so that a busy load generator is not taken for a stall."""
    witness, loop = Witness(), uvloop.new_event_loop()

    async def sit() -> Client:
        client = Client(NATIVE)
        await client.connect(port)
        await client.request("create", game="pulse", private=True)
        client.receive = witness.beat
        return client

    thread = asyncio.create_task(asyncio.to_thread(loop.run_forever))
    try:
        client = await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(sit(), loop))
        try:
            yield witness
        finally:
            loop.call_soon_threadsafe(client.close)
    finally:
        loop.call_soon_threadsafe(loop.stop)
        await thread
        loop.close()
