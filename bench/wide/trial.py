"""One case at one size: its servers, its clients and its measurements."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from pathlib import Path

import psutil
from msgspec import Struct

from bench.servers import RUMPUS, Running, running
from bench.wide.clients import NATIVE, Client
from bench.wide.witness import Witness, witnessing

Operation = Callable[[], Awaitable[object]]

AT_ONCE = 4
_SECONDS = 1.0
_LAPS = 400
"""A connection may send 1,000 messages at once, and an operation sends at most two."""
_GLANCE = 0.1
_QUIET = 0.1
"""A server that uses less of its core than this has only the witness's room to run."""


class Figure(Struct, frozen=True):
    cpu: float
    """Seconds for one operation."""
    stall: float


class Trial:
    server: Running
    witness: Witness

    def __init__(self, size: int) -> None:
        self.size = size
        self.figures: dict[str, Figure] = {}
        self._clients: list[Client] = []
        self._idle = 0.0
        """The share of the core that the witness's room takes."""

    @contextlib.asynccontextmanager
    async def serving(self, *arguments: str, data: Path | None = None) -> AsyncIterator[None]:
        """`arguments` are for `rumpus serve`."""
        try:
            async with (
                running(RUMPUS, ["bench.wide.games:Pulse", *arguments], data) as self.server,
                witnessing(self.server.port) as self.witness,
            ):
                yield
        finally:
            self.hang_up(self._clients)
            self._clients = []

    async def client(self, namespace: str = NATIVE, query: str = "") -> Client:
        client = Client(namespace)
        await client.connect(self.server.port, query)
        self._clients.append(client)
        return client

    async def native_room(self, game: str, seats: int, **options: object) -> list[Client]:
        players = [await self.client() for _ in range(seats)]
        code = (await players[0].request("create", game=game, options=options))["room"]
        for player in players[1:]:
            await player.request("join", room=code)
        return players

    def hang_up(self, clients: Iterable[Client]) -> None:
        for client in clients:
            client.close()

    def cpu(self) -> float:
        """The server's seconds so far. Linux's clock for another process is far finer than the figures in /proc."""
        return time.clock_gettime(~self.server.process.pid << 3 | 2)

    async def quiet(self) -> None:
        """Waits until the server has finished what it was given."""
        while True:
            before = self.cpu()
            await asyncio.sleep(_GLANCE)
            self._idle = (self.cpu() - before) / _GLANCE
            if self._idle < _QUIET and self.server.process.status() == psutil.STATUS_SLEEPING:
                return

    async def measure(self, label: str, work: Callable[[], Awaitable[float]], *, settle: bool = True) -> None:
        """`work` gives the number of operations that it did. Without `settle`, the server may already be at it."""
        if settle:
            await self.quiet()
        self.witness.take_stall()
        cpu, began, idle = self.cpu(), time.perf_counter(), self._idle if settle else 0
        done = await work()
        cpu, took = self.cpu() - cpu, time.perf_counter() - began
        # The witness's ticks are dearest on an idle core, so they are taken off only for the time that it was idle.
        self.figures[label] = Figure((cpu - idle * max(0, took - cpu)) / done, self.witness.take_stall())

    async def repeat(self, label: str, operations: Sequence[Operation], at_once: int = AT_ONCE, each: int = 1) -> None:
        """Does these in turn for a while, a few at once. One of them counts as `each`."""

        async def lane(own: Sequence[Operation], end: float) -> int:
            done = 0
            for operation in itertools.chain.from_iterable(itertools.repeat(own, _LAPS)):
                await operation()
                done += each
                if time.perf_counter() > end:
                    break
            return done

        async def work() -> int:
            end = time.perf_counter() + _SECONDS
            return sum(await asyncio.gather(*(lane(operations[n::at_once], end) for n in range(at_once))))

        await self.measure(label, work)


async def many(count: int, operation: Operation, at_once: int = AT_ONCE) -> int:
    wanted = iter(range(count))

    async def lane() -> None:
        for _ in wanted:
            await operation()

    await asyncio.gather(*(lane() for _ in range(at_once)))
    return count
