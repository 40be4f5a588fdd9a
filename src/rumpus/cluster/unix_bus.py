"""The bus between the workers of one machine: a Unix socket for each pair, in a folder that only their user opens."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from pathlib import Path
from typing import cast

from rumpus.cluster.bus import MOST_UNSENT, Listener
from rumpus.runtime.tasks import Tasks

log = logging.getLogger("rumpus")

_REDIAL_SECONDS = 0.02
_GOODBYE_SECONDS = 1.0


class UnixBus:
    def __init__(self, folder: Path, name: str, names: list[str]) -> None:
        self.name = name
        self.leader = names[0]
        self._folder = folder
        self._names = names
        self._pipes: dict[str, _Pipe] = {}
        self._early: defaultdict[str, list[bytes]] = defaultdict(list)
        """What waits for a worker that is starting."""
        self._whole = asyncio.Event()
        self._tasks = Tasks()
        self._server: asyncio.Server | None = None

    async def start(self, listener: Listener) -> None:
        self.listener = listener
        loop = asyncio.get_running_loop()
        self._server = await loop.create_unix_server(lambda: _Pipe(self), str(self._folder / self.name))
        for node in self._names[: self._names.index(self.name)]:
            self._tasks.start(self._dial(node))
        await self._whole.wait()

    def send(self, node: str, batch: bytes) -> None:
        if pipe := self._pipes.get(node):
            pipe.write(batch)
        else:
            self._early[node].append(batch)

    def unsent(self, node: str) -> int:
        return pipe.transport.get_write_buffer_size() if (pipe := self._pipes.get(node)) else 0

    async def close(self) -> None:
        await self._tasks.close()
        if self._server is not None:
            self._server.close()
        pipes, self._pipes = list(self._pipes.values()), {}
        for pipe in pipes:
            pipe.transport.close()
        if pipes:
            await asyncio.wait([pipe.gone for pipe in pipes], timeout=_GOODBYE_SECONDS)

    def opened(self, node: str, pipe: "_Pipe") -> None:
        if stale := self._pipes.get(node):
            stale.transport.abort()
            self.closed(node, stale)
        self._pipes[node] = pipe
        for batch in self._early.pop(node, ()):
            pipe.write(batch)
        self.listener.on_up(node)
        if len(self._pipes) == len(self._names) - 1:
            self._whole.set()

    def closed(self, node: str, pipe: "_Pipe") -> None:
        if self._pipes.get(node) is pipe:
            del self._pipes[node]
            self.listener.on_down(node)

    async def _dial(self, node: str) -> None:
        loop = asyncio.get_running_loop()
        while True:
            with contextlib.suppress(OSError):
                _, pipe = await loop.create_unix_connection(lambda: _Pipe(self), str(self._folder / node))
                await asyncio.wait([pipe.gone])
            await asyncio.sleep(_REDIAL_SECONDS)


class _Pipe(asyncio.Protocol):
    """Each frame follows its length, and the first is the sender's name."""

    def __init__(self, bus: UnixBus) -> None:
        self._bus = bus
        self._node = ""
        self._rest = bytearray()
        self.gone: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self.transport.set_write_buffer_limits(MOST_UNSENT)
        self.write(self._bus.name.encode())

    def write(self, frame: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(len(frame).to_bytes(4) + frame)

    def data_received(self, data: bytes) -> None:
        if rest := self._rest:
            rest += data
            if len(rest) < 4 + int.from_bytes(rest[:4]):
                return
            data = bytes(rest)
            rest.clear()
        start, size = 0, len(data)
        while start < size:
            end = start + 4 + int.from_bytes(data[start : start + 4])
            if end > size:
                rest += data[start:]
                return
            if self._node:
                self._bus.listener.on_batch(self._node, data[start + 4 : end])
            else:
                self._node = data[start + 4 : end].decode()
                self._bus.opened(self._node, self)
            start = end

    def pause_writing(self) -> None:
        log.error("Worker %s has stopped reading. Connections that depend on it have to connect again.", self._node)
        self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self.gone.set_result(None)
        self._bus.closed(self._node, self)
