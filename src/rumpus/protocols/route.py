"""The half of an adapter that runs at a connection: it finds the room that a message is for."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from itertools import count
from typing import Any, ClassVar, TypeVar

from rumpus.engine.errors import Refused
from rumpus.protocols.context import Context
from rumpus.protocols.guesses import WRONG_GUESSES
from rumpus.protocols.render import Render
from rumpus.runtime.hosted import Plan, options_digest
from rumpus.runtime.listing import account_key
from rumpus.runtime.peer import Link, Nobody, Request
from rumpus.store.accounts import User
from rumpus.wire import Connection, Message
from rumpus.wire.trust import subscriber

Argument = TypeVar("Argument")
Outcome = TypeVar("Outcome")
Handler = TypeVar("Handler", bound=Callable[..., object])

EVENT_MARK = "__rumpus_events__"
_CANDIDATES = 8
_TAKEN_MEANWHILE = frozenset({"full", "started", "locked", "name_taken", "no_such_room"})
_call_numbers = count(1)


def on(*events: str) -> Callable[[Handler], Handler]:
    """Makes a Route's method handle these events. Its one parameter's type, if it has one, checks the argument.

    An `async def` holds the connection's later messages back until it returns.
    """

    def mark(handler: Handler) -> Handler:
        vars(handler)[EVENT_MARK] = events
        return handler

    return mark


class Route:
    """One protocol on one connection."""

    namespace: ClassVar[str | None] = None
    """Its Socket.IO namespace."""
    on_root: ClassVar[bool] = False
    """Whether it is also served on the namespace `/`."""
    path: ClassVar[str | None] = None
    """Its path, if it is a plain WebSocket protocol."""
    needs_login: ClassVar[bool] = False
    lenient: ClassVar[bool] = False
    """Whether numbers may arrive as strings."""
    render: ClassVar[type[Render]] = Render
    """The half that runs with the room."""

    __slots__ = ("_calls", "closed", "connection", "context", "deliver", "request", "rooms", "user")

    def __init__(self, context: Context, connection: Connection, user: User | None) -> None:
        self.context = context
        self.connection = connection
        self.deliver: Callable[[Message], None] = connection.send
        self.user = user
        self.request = Request("connect")
        """The message being handled."""
        self.rooms: tuple[str, ...] = ()
        """The codes of the rooms that this connection is in."""
        self.closed = False
        self._calls: tuple[tuple[int, asyncio.Future[Any]], ...] = ()

    # For adapters to override

    @classmethod
    def among(cls, served: Sequence[type["Route"]]) -> Sequence[type["Route"]]:
        """What to serve in its place, given all the Routes. Games that share a protocol share one Route on `/`."""
        return [cls]

    def on_connect(self) -> Awaitable[None] | None:
        """The client has connected."""

    def on_other_protocol(self) -> None:
        """On the namespace `/`, the client has sent another protocol's event."""

    def on_close(self) -> None:
        """The connection has ended. Its rooms have been told."""

    def refused(self, request: Request, refusal: Refused) -> None:
        """Tells the client that a message failed, here or in its room."""
        failure = {"ok": False, "code": refusal.code, "message": refusal.message}
        if request.ack is None:
            self.emit("error", failure | {"request": request.event[:64]})
        else:
            self.deliver(Message.reply(request.ack, failure))

    # For adapters to call

    @property
    def room(self) -> str | None:
        """The latest of its rooms."""
        return self.rooms[-1] if self.rooms else None

    def emit(self, event: str, *args: object) -> None:
        self.deliver(Message.event(event, *args))

    def ack(self, *args: object) -> None:
        if self.request.ack is not None:
            self.deliver(Message.reply(self.request.ack, *args))

    def send(self, code: str, method: Callable[[Any, Link, Argument], object], argument: Argument) -> None:
        """Runs a method of the room half in that room. A refusal comes back to `refused`."""
        if code not in self.rooms:
            self._check_guesses()
        self.context.rooms.send(code, self, self.render, method.__name__, argument, self.request)

    async def call(self, code: str, method: Callable[[Any, Link, Argument], Outcome], argument: Argument) -> Outcome:
        """The same, but waits for the commit, and gives the method's result or raises its refusal."""
        if code not in self.rooms:
            self._check_guesses()
        number = next(_call_numbers)
        answered: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._calls += ((number, answered),)
        request = Request(self.request.event, self.request.ack, number)
        try:
            self.context.rooms.send(code, self, self.render, method.__name__, argument, request)
            return await answered
        finally:
            self._calls = tuple(call for call in self._calls if call[0] != number)
            del answered  # A refusal's traceback leads here, and that cycle would keep the connection in memory.

    async def find(self, key: str) -> str | None:
        """The code of the newest room that was bound to this key."""
        found = await self.context.rooms.directory.find(key)
        return found[-1].room if found else None

    async def my_rooms(self, game: str) -> list[str]:
        """The rooms of this game in which the connection's account has a seat, oldest first."""
        if self.user is None:
            return []
        found = await self.context.rooms.directory.find(account_key(self.user.id))
        return [listing.room for listing in found if listing.game == game]

    async def open(self, plan: Plan, method: Callable[[Any, Link, Argument], Outcome], argument: Argument) -> Outcome:
        """Makes a room, or finds the one with the plan's key, and calls it. If that is refused, no empty room stays."""
        code = (await self.context.rooms.open(plan, self.limited_address, entering=True)).room
        try:
            return await self.call(code, method, argument)
        except Refused:
            self.context.rooms.send(code, Nobody(), self.render, Render.close_if_unused.__name__, None, self.request)
            raise

    async def enter_any(
        self, plan: Plan, method: Callable[[Any, Link, Argument], Outcome], argument: Argument
    ) -> Outcome:
        """Calls the oldest open room of the plan's game that takes this player, and failing that opens one."""
        rooms = self.context.rooms
        hosted = rooms.game(plan.game)
        wanted = options_digest(hosted.options(plan.options)) if plan.options else None
        name, tried = f"vacant:{hosted.name}:{wanted}", set[str]()

        async def enter_vacant() -> list[Outcome]:
            async for code in self._vacant(hosted.name, wanted, tried):
                try:
                    return [await self.call(code, method, argument)]
                except Refused as refusal:
                    if refusal.code not in _TAKEN_MEANWHILE:
                        raise
            return []

        async with rooms.in_turn(name):
            if entered := await enter_vacant():
                return entered[0]
            # Only one process at a time may conclude that there is no room, or each would open its own.
            async with rooms.in_turn(name, everywhere=True):
                return entered[0] if (entered := await enter_vacant()) else await self.open(plan, method, argument)

    def leave_rooms(self) -> None:
        """Leaves every room as if the connection had dropped."""
        rooms, self.rooms = self.rooms, ()
        for code in rooms:
            self.context.rooms.disconnect(code, self)

    @property
    def limited_address(self) -> str | None:
        """The client's address, unless it is exempt from limits."""
        return subscriber(self.connection.handshake.address)

    # For rooms to call

    def answer(self, request: Request, outcome: object) -> None:
        if isinstance(outcome, Refused) and outcome.code in WRONG_GUESSES and (address := self.limited_address):
            self.context.guesses.count(address)
        if not request.call:
            assert isinstance(outcome, Refused)
            self.refused(request, outcome)
        elif (answered := dict(self._calls).get(request.call)) and not answered.done():
            answered.set_exception(outcome) if isinstance(outcome, Refused) else answered.set_result(outcome)

    def attached(self, code: str) -> None:
        self.rooms += (code,)
        if self.closed:
            self.leave_rooms()

    def detached(self, code: str) -> None:
        self.rooms = tuple(other for other in self.rooms if other != code)

    def hang_up(self) -> None:
        self.connection.close()

    def cut(self) -> None:
        self.connection.cut()

    def _check_guesses(self) -> None:
        if address := self.limited_address:
            self.context.guesses.check(address)

    async def _vacant(self, game: str, options: str | None, tried: set[str]) -> AsyncIterator[str]:
        directory = self.context.rooms.directory
        # The list is read again after each refusal, so that a crowd that arrives together shares rooms.
        while len(tried) < _CANDIDATES:
            untried = [code for code in await directory.vacant(game, options, _CANDIDATES) if code not in tried]
            if not untried:
                return
            tried.add(untried[0])
            yield untried[0]
