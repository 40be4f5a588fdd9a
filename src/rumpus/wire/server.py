"""Puts the transports together, for uvicorn to serve."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from starlette.types import Scope

from rumpus.wire.connection import Gate, Handshake
from rumpus.wire.engineio.endpoint import Endpoint, SessionFactory
from rumpus.wire.hub import Hub
from rumpus.wire.patience import ImpatientHttp
from rumpus.wire.plain import PlainSocket
from rumpus.wire.settings import WireSettings
from rumpus.wire.socketio.session import Namespace, SocketSession
from rumpus.wire.tcp import TcpProtocol
from rumpus.wire.upgrade import Upgrade, Upgrader


class Wire:
    """Make it inside the running loop. Give uvicorn `ws=ws_protocol, http=http_protocol, proxy_headers=False`."""

    def __init__(self, settings: WireSettings) -> None:
        self.settings = settings
        self._hub = hub = Hub(settings)
        self._routes: dict[str, Upgrader] = {}
        self._namespaces: dict[bytes, Namespace] = {}
        self._listeners: list[asyncio.Server] = []
        self.stats = hub.stats
        self.wake: Callable[[], None] = hub.wake
        """Ask for one flush at the end of this turn of the loop. From inside `before_flush`, it asks for another."""
        self.http = self.engineio("/socket.io", partial(SocketSession, self._namespaces))
        """The ASGI app for polling at `/socket.io/`."""
        self.ws_protocol = cast(type[asyncio.Protocol], partial(Upgrade, hub, self._routes))
        self.http_protocol = cast(type[asyncio.Protocol], partial(ImpatientHttp, hub))

    @property
    def before_flush(self) -> Callable[[], None]:
        """Runs at the start of each flush. What it sends goes out in that flush."""
        return self._hub.before_flush

    @before_flush.setter
    def before_flush(self, callback: Callable[[], None]) -> None:
        self._hub.before_flush = callback

    def namespace(self, name: str, gate: Gate) -> None:
        if not name.startswith("/") or "," in name or "?" in name:
            raise ValueError(f"A namespace starts with / and has no comma or question mark, unlike {name!r}")
        if name.encode() in self._namespaces:
            raise ValueError(f"The namespace {name} is already served")
        self._namespaces[name.encode()] = Namespace.of(name, gate)

    def websocket(self, path: str, gate: Gate, idle_seconds: float = 60) -> None:
        """Serve plain WebSockets. A client that neither sends nor answers a ping for `idle_seconds` is dropped."""
        self._route(path, partial(PlainSocket.serve, self._hub, gate, idle_seconds))

    def engineio(self, path: str, factory: SessionFactory) -> Endpoint:
        """Serve Engine.IO alone, with a subclass of `Session`. Returns the ASGI app to mount at the same path."""
        endpoint = Endpoint(self._hub, factory)
        self._route(path, endpoint.upgrade)
        return endpoint

    def _route(self, path: str, route: Upgrader) -> None:
        if path.rstrip("/") in self._routes:
            raise ValueError(f"The path {path} is already served")
        self._routes[path.rstrip("/")] = route

    async def listen_tcp(self, host: str | None, port: int | None, gate: Gate, **options: Any) -> asyncio.Server:
        """Serve events over TCP. The options go to `loop.create_server`."""
        protocol = partial(TcpProtocol, self._hub, gate)
        listener: asyncio.Server = await self._hub.loop.create_server(protocol, host, port, **options)
        self._listeners.append(listener)
        return listener

    def handshake(self, scope: Scope) -> Handshake:
        """An HTTP request's address and cookies, by the same rules as a socket's."""
        return self._hub.trust.of_scope(scope)

    async def close(self) -> None:
        """End every connection in a way that lets clients reconnect. Call it before uvicorn waits for parked polls."""
        for listener in self._listeners:
            listener.close()
        await self._hub.close()
