"""Hands each of a connection's messages to the Route that knows its event, in order."""

import inspect
import logging
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, get_type_hints

from msgspec import DecodeError, Raw, Struct, json

from rumpus.engine.errors import DefinitionError, Refused
from rumpus.protocols.context import Context
from rumpus.protocols.route import EVENT_MARK, Route
from rumpus.runtime.peer import Request
from rumpus.runtime.refusals import server_error
from rumpus.store.accounts import User
from rumpus.store.database import Unavailable
from rumpus.wire import Acceptor, Connection, Handshake, Rejected

log = logging.getLogger("rumpus")

_BACKLOG_BYTES = 4 * 1024 * 1024
_NO_ARGUMENT = Raw(b"{}")
_NULL = Raw(b"null")


class _Handler(Struct, frozen=True):
    route: int
    function: Callable[..., Awaitable[None] | None]
    decode: Callable[[Raw], object] | None


class Protocols:
    """The Routes that share one address. Its `gate` goes to the wire."""

    def __init__(self, context: Context, routes: Sequence[type[Route]]) -> None:
        self.context = context
        self.routes = routes
        self.handlers: dict[str, _Handler] = {}
        for index, route in enumerate(routes):
            for _, function in inspect.getmembers(route, inspect.isfunction):
                for event in getattr(function, EVENT_MARK, ()):
                    if event in self.handlers:
                        first = routes[self.handlers[event].route].__name__
                        raise DefinitionError(f"Both {first} and {route.__name__} handle the event {event!r}")
                    self.handlers[event] = _Handler(index, function, _decoder(function, route.lenient))

    def gate(self, handshake: Handshake) -> Acceptor | Awaitable[Acceptor]:
        if self.context.accounts.has_credentials(handshake):
            return self._identify(handshake)
        return self._admit(None)

    async def _identify(self, handshake: Handshake) -> Acceptor:
        try:
            return self._admit(await self.context.accounts.identify(handshake))
        except Unavailable:
            raise Rejected(503, "Accounts cannot be checked just now. Try again.") from None

    def _admit(self, user: User | None) -> Acceptor:
        if user is None and all(route.needs_login for route in self.routes):
            raise Rejected(401, "Log in first.")
        return partial(Switchboard, self, user)


def _decoder(function: Callable[..., Any], lenient: bool) -> Callable[[Raw], object] | None:
    parameters = list(inspect.signature(function).parameters)[1:]
    if not parameters:
        return None
    return json.Decoder(get_type_hints(function, include_extras=True)[parameters[0]], strict=not lenient).decode


class Switchboard:
    __slots__ = ("_backlog", "_connection", "_handlers", "_protocols", "_routes", "_speaking", "_user", "_waiting")

    def __init__(self, protocols: Protocols, user: User | None, connection: Connection) -> None:
        self._protocols = protocols
        self._handlers = protocols.handlers
        self._user = user
        self._connection = connection
        self._routes: list[Route | None] = [None] * len(protocols.routes)
        self._speaking: Route | None = None
        self._backlog: deque[tuple[int, Callable[[], None]]] | None = None
        """What arrived while a handler was waiting. None when none is."""
        self._waiting = 0
        if user is not None:
            protocols.context.logged_in.add(user.id, connection)
        for index, kind in enumerate(protocols.routes):
            if kind.on_connect is not Route.on_connect:
                self._greet(index)

    def on_message(self, name: str, args: Sequence[Raw], ack: int | None) -> None:
        if self._backlog is not None:
            self._hold(sum(map(len, args)) + len(name), partial(self.on_message, name, args, ack))
            return
        request = Request(name, ack)
        handler = self._handlers.get(name)
        if handler is None:
            self._default().refused(request, Refused("unknown_event", f"There is no event {name[:64]!r}."))
            return
        route = self._routes[handler.route]
        if route is None or route is not self._speaking:
            route = self._turn_to(handler.route)
        route.request = request
        try:
            if handler.decode is None:
                work = handler.function(route)
            else:
                try:
                    argument = handler.decode(args[0] if args and args[0] != _NULL else _NO_ARGUMENT)
                except DecodeError as error:
                    raise Refused("bad_request", f"Bad `{name}`: {error}.") from None
                work = handler.function(route, argument)
        except Exception as error:
            _fail(route, error)
        else:
            if work is not None:
                self._wait_for(route, work)

    def on_fault(self, code: str, message: str, ack: int | None) -> None:
        self._default().refused(Request("", ack), Refused(code, message))

    def on_close(self) -> None:
        if self._backlog is not None:
            self._backlog.append((0, self.on_close))
            return
        if self._user is not None:
            self._protocols.context.logged_in.remove(self._user.id, self._connection)
        for route in filter(None, self._routes):
            route.closed = True
            route.leave_rooms()
            try:
                route.on_close()
            except Exception:
                log.exception("%s.on_close failed", type(route).__name__)

    def _route(self, index: int) -> Route:
        route = self._routes[index]
        if route is None:
            route = self._protocols.routes[index](self._protocols.context, self._connection, self._user)
            self._routes[index] = route
        return route

    def _default(self) -> Route:
        """Who reports what no Route asked for: the protocol that the client last spoke, if that is known."""
        if self._speaking is not None:
            return self._speaking
        if len(self._routes) == 1:
            return self._route(0)
        return Route(self._protocols.context, self._connection, self._user)

    def _turn_to(self, index: int) -> Route:
        route = self._speaking = self._route(index)
        for other in filter(None, self._routes):
            if other is not route:
                other.on_other_protocol()
        return route

    def _greet(self, index: int) -> None:
        if self._backlog is not None:
            self._backlog.append((0, partial(self._greet, index)))
            return
        route = self._route(index)
        try:
            work = route.on_connect()
        except Exception as error:
            _fail(route, error)
        else:
            if work is not None:
                self._wait_for(route, work)

    def _hold(self, size: int, message: Callable[[], None]) -> None:
        assert self._backlog is not None
        size += 256
        if self._waiting + size > _BACKLOG_BYTES:
            self.on_fault("too_fast", "Too many messages are waiting for an earlier one to finish.", None)
            self._connection.close()
        else:
            self._waiting += size
            self._backlog.append((size, message))

    def _wait_for(self, route: Route, work: Awaitable[None]) -> None:
        self._backlog = deque()
        self._protocols.context.rooms.tasks.start(self._finish(route, work))

    async def _finish(self, route: Route, work: Awaitable[None]) -> None:
        try:
            await work
        except Exception as error:
            _fail(route, error)
        backlog, self._backlog = self._backlog, None
        while backlog and self._backlog is None:
            size, message = backlog.popleft()
            self._waiting -= size
            message()
        if backlog:
            self._backlog = backlog


def _fail(route: Route, error: Exception) -> None:
    if isinstance(error, Unavailable):
        error = Refused("unavailable", "The server cannot reach its database just now. Try again.")
    elif not isinstance(error, Refused):
        log.error("Handling %r failed", route.request.event, exc_info=error)
        error = server_error()
    route.refused(route.request, error)
