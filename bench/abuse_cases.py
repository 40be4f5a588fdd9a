"""The ways in which the abuse run treats its server. Each checks that the server ends it, and says what happened."""

import asyncio
import contextlib
import itertools
import resource
import time
from collections import Counter
from collections.abc import Awaitable, Callable

import psutil
from msgspec import json
from picows import WSMsgType

from bench.dialects import fetch
from bench.wide.clients import NATIVE, Client
from bench.wide.trial import many

TIME_OUT = 3
"""Seconds for each of the server's time-outs, which would otherwise take most of the run."""
MOST_ROOMS = 5000
_SECONDS = 4
_CROWD = 2000
_FEW_FILES = 256


class Abuser:
    def __init__(self, port: int, process: psutil.Process) -> None:
        self._port = port
        self._process = process
        self._descriptors = process.num_fds()
        self.stack = contextlib.ExitStack()
        """Closes its connections."""

    async def slow_handshakes(self) -> str:
        writers = [await self._socket() for _ in range(_CROWD)]
        for byte in b"GET /":
            for writer in writers:
                if not writer.is_closing():
                    writer.write(bytes([byte]))
            await asyncio.sleep(TIME_OUT / 6)
        await self._until_dropped()
        return f"{len(writers):,} ended"

    async def half_open_sockets(self) -> str:
        """Players who all go silent at one moment, as when a network fails."""
        players: list[Client] = []

        async def seat_four() -> None:
            players.extend(await self._room(4))

        await many(_CROWD // 4, seat_four)
        for player in players:
            player.transport.underlying_transport.pause_reading()
        await self._until_dropped()
        return f"{len(players):,} ended"

    async def readers_that_stall(self) -> str:
        rooms = [await self._room(9) for _ in range(10)]
        for _, *readers in rooms:
            for reader in readers:
                reader.transport.underlying_transport.pause_reading()
        # The kernel's buffers take some megabytes too.
        for _ in range(60):
            await asyncio.gather(*(sender.perform("send", data="x" * 200_000) for sender, *_ in rooms))
        await self._until_dropped(spare=len(rooms))
        return f"{8 * len(rooms)} ended"

    async def login_flood(self) -> str:
        """Right and wrong passwords, new accounts and guests, from more clients than may wait for a hash."""
        await fetch(self._port, "PUT", "/api/user", {"login": "Known", "password": "open sesame"})
        numbers, statuses = itertools.count(), Counter[int]()

        async def try_one() -> None:
            number = next(numbers)
            path, body = (
                ("session", {"login": "Known", "password": "open sesame"}),
                ("session", {"login": "Known", "password": "a wrong one"}),
                ("user", {"login": f"New {number}", "password": "open sesame"}),
                ("user", {"login": "Guest", "isGuest": True}),
            )[number % 4]
            statuses[(await fetch(self._port, "PUT", f"/api/{path}", body)).get("status", 200)] += 1

        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS):
                await many(100_000, try_one, at_once=500)
        assert statuses.keys() <= {200, 401, 429, 503}, statuses
        return ", ".join(f"{count:,} of {status}" for status, count in sorted(statuses.items()))

    async def room_flood(self) -> str:
        """Rooms are made and abandoned, on 100 connections at once, until the server has no more."""
        made = 0

        async def make_rooms() -> None:
            nonlocal made
            while True:
                with contextlib.closing(await self._client()) as client:
                    answer = await client.ask("create", {"game": "literature"})
                if not answer["ok"]:
                    assert "loaded_rooms" in answer["message"], answer
                    return
                made += 1

        await many(100, make_rooms, at_once=100)
        return f"refused after {made:,}"

    async def bursts(self) -> str:
        """Twenty connections each send all that the rate allows at once."""
        senders = [(await self._room(1))[0] for _ in range(20)]
        action = b"42/rumpus,%b" % json.encode(("act", {"name": "send", "args": {"data": 0}}))
        for sender in senders:
            for _ in range(900):
                sender.transport.send(WSMsgType.TEXT, action)
        await asyncio.gather(*(sender.perform("send", data=0) for sender in senders))
        return f"{900 * len(senders):,} served"

    async def no_descriptors(self) -> str:
        limits = self._process.rlimit(resource.RLIMIT_NOFILE)
        self._process.rlimit(resource.RLIMIT_NOFILE, (_FEW_FILES, limits[1]))
        tried, end = 0, time.monotonic() + _SECONDS
        while time.monotonic() < end:
            with contextlib.suppress(ConnectionError):
                await self._socket()
            tried += 1
            await asyncio.sleep(0.002)
        self.stack.close()
        await self._until_dropped()
        assert "token" in await fetch(self._port, "PUT", "/api/user", {"login": "Later", "isGuest": True})
        self._process.rlimit(resource.RLIMIT_NOFILE, limits)
        return f"{tried:,} tried with {_FEW_FILES} files; served again"

    async def _socket(self) -> asyncio.StreamWriter:
        _, writer = await asyncio.open_connection("127.0.0.1", self._port)
        self.stack.callback(writer.transport.abort)
        return writer

    async def _client(self) -> Client:
        client = Client(NATIVE)
        await client.connect(self._port)
        self.stack.callback(client.close)
        return client

    async def _room(self, seats: int) -> list[Client]:
        players = [await self._client() for _ in range(seats)]
        code = (await players[0].request("create", game="relay"))["room"]
        for player in players[1:]:
            await player.request("join", room=code)
        return players

    async def _until_dropped(self, spare: int = 0) -> None:
        while self._process.num_fds() > self._descriptors + spare:  # noqa: ASYNC110
            await asyncio.sleep(0.1)


CASES: tuple[Callable[[Abuser], Awaitable[str]], ...] = (
    Abuser.slow_handshakes,
    Abuser.half_open_sockets,
    Abuser.readers_that_stall,
    Abuser.bursts,
    Abuser.no_descriptors,
    Abuser.login_flood,
    Abuser.room_flood,
)
"""The last two leave the server busy or full."""
