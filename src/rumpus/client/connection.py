"""A connection that keeps itself up, and keeps its seat."""

import asyncio
import contextlib
import logging
import random
from collections.abc import AsyncIterator
from typing import Any

from rumpus.client.line import Answer, Line, accepted
from rumpus.client.seat import Seat
from rumpus.engine.errors import Refused

log = logging.getLogger("rumpus.client")

_SEAT_IS_LOST = ("no_such_room", "seat_gone", "bad_token")
_FIRST_WAIT, _LONGEST_WAIT = 0.1, 4


@contextlib.asynccontextmanager
async def connect(url: str = "http://127.0.0.1:8000", *, token: str | None = None) -> AsyncIterator["Client"]:
    """`token` is an account's. Raises ConnectionError if the first attempt fails; later drops are mended."""
    client = Client(url, token)
    await client._dial()
    keeping = asyncio.create_task(client._keep_up())
    try:
        yield client
    finally:
        keeping.cancel()
        client._shut()
        await asyncio.wait([keeping])


class Client:
    """Holds one seat at a time. Made by `connect`."""

    _line: Line

    def __init__(self, url: str, token: str | None) -> None:
        self._url, self._token = url, token
        self._seat: Seat | None = None
        self._online = asyncio.Event()
        self._closed = False

    @property
    def seat(self) -> Seat | None:
        return self._seat if self._seat and self._seat.ended is None else None

    async def create(self, game: str, **request: object) -> Seat:
        """Keywords: `name`, `options`, `password`, `private`, `spectate`, `seat` and `args`."""
        return await self._enter("create", {"game": game, **request})

    async def join(self, room: str | None = None, **request: object) -> Seat:
        """By a room's code, or with `game=` in any open room."""
        return await self._enter("join", {"room": room, **request})

    async def resume(self, token: str | None = None, *, room: str | None = None) -> Seat:
        """Returns to a seat by its token, or to this account's seat in a room."""
        return await self._enter("resume", {"token": token, "room": room})

    async def request(self, event: str, /, **argument: object) -> Answer:
        """Any other native request, such as `list`."""
        return accepted(await (await self._connected()).ask(event, argument))

    async def _enter(self, event: str, request: dict[str, object]) -> Seat:
        if self.seat is not None:
            raise Refused("already_seated", "Leave this room before you enter another.")
        line = await self._connected()

        def sit(answer: Answer) -> None:
            # The view follows the acknowledgement at once, so the seat has to exist before anything is awaited.
            self._seat = Seat(answer["room"], answer["token"])
            self._seat._attach(line)

        accepted(await line.ask(event, request, sit))
        seat = self._seat
        assert seat is not None
        await seat.until(lambda: seat.seq is not None)
        return seat

    async def _connected(self) -> Line:
        while not self._closed and (self._line.closed.is_set() or not self._online.is_set()):
            self._online.clear()
            await self._online.wait()
        if self._closed:
            raise Refused("disconnected", "This client is closed.")
        return self._line

    async def _dial(self) -> None:
        line = self._line = await Line.open(self._url, self._token, self._hear)
        if seat := self.seat:
            answer = await line.ask("resume", {"token": seat.token, "seq": seat.seq}, lambda _: seat._attach(line))
            if answer.get("code") in _SEAT_IS_LOST:
                seat._end(answer["code"])
            elif not answer["ok"]:
                line.close()
                raise ConnectionError(answer["message"])
        self._online.set()

    async def _keep_up(self) -> None:
        wait = _FIRST_WAIT
        while True:
            await self._line.closed.wait()
            self._online.clear()
            if self.seat is not None:
                self.seat._wake()
            # The spread keeps the players of a restarted server from all coming back at once.
            await asyncio.sleep(wait * random.uniform(0.5, 1))
            try:
                await self._dial()
                wait = _FIRST_WAIT
            except (ConnectionError, Refused) as error:
                log.log(logging.WARNING if isinstance(error, Refused) else logging.INFO, "Reconnecting: %s", error)
                wait = min(2 * wait, _LONGEST_WAIT)

    def _hear(self, name: str, data: Any) -> None:
        if name == "error":
            log.warning("%s: %s", data["code"], data["message"])
        elif seat := self.seat:
            if name in ("view", "patch", "event"):
                seat._receive(name, data)
            elif name == "ended" and data["room"] == seat.code:
                seat._end(data["reason"], answers_follow=True)

    def _shut(self) -> None:
        self._closed = True
        self._online.set()
        if self.seat is not None:
            self.seat._end("suspended")
        self._line.close()
