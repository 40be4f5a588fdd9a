"""Passes a long-polling request on to the node that has its session."""

import asyncio
import re
from typing import Any

from msgspec import Struct
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rumpus.cluster.topics import NodeLost, Topics
from rumpus.wire import WireSettings
from rumpus.wire.engineio.endpoint import until_disconnect
from rumpus.wire.engineio.session import node_of

_SID = re.compile(rb"(?:^|&)sid=([\w.-]+)")


def session_node(query: bytes) -> str | None:
    found = _SID.search(query)
    return node_of(found[1].decode()) if found else None


class _Request(Struct, array_like=True):
    method: str
    query: bytes
    headers: list[tuple[bytes, bytes]]
    body: bytes


class Polls:
    """An ASGI app in front of the wire's own."""

    def __init__(self, topics: Topics, local: ASGIApp, settings: WireSettings) -> None:
        self._others = topics.mesh.others
        self._local = local
        self._settings = settings
        self._ask = topics.question("poll", _Request, list[dict[str, Any]], self._serve)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        node = session_node(scope["query_string"])
        if node is None or node not in self._others or scope["type"] != "http":
            await self._local(scope, receive, send)
            return
        if (body := await self._read_body(receive)) is None:
            await send({"type": "http.response.start", "status": 408, "headers": [(b"connection", b"close")]})
            await send({"type": "http.response.body"})
            return
        request = _Request(scope["method"], scope["query_string"], list(scope["headers"]), body)
        answer = asyncio.ensure_future(self._ask(node, request))
        # A POST counts once it has come, even if its sender does not wait for the answer.
        aborted = asyncio.ensure_future(asyncio.Event().wait() if body else until_disconnect(receive))
        either: list[asyncio.Future[Any]] = [answer, aborted]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            for message in answer.result() if answer.done() else ():
                await send(message)
        except NodeLost:
            await self._local(scope, receive, send)
        finally:
            answer.cancel()
            aborted.cancel()

    async def _read_body(self, receive: Receive) -> bytes | None:
        """Stops just past the limit, and leaves the refusal to the session. None if the body never came."""
        body = bytearray()
        try:
            async with asyncio.timeout(self._settings.ping_timeout):
                while (event := await receive())["type"] == "http.request":
                    body += event.get("body", b"")
                    if not event.get("more_body") or len(body) > self._settings.max_message_bytes:
                        return bytes(body)
        except TimeoutError:
            pass
        return None

    async def _serve(self, request: _Request) -> list[Message]:
        unread: asyncio.Queue[Message] = asyncio.Queue()
        unread.put_nowait({"type": "http.request", "body": request.body})
        response: list[Message] = []

        async def send(message: Message) -> None:
            response.append(message)

        scope = {"type": "http", "method": request.method, "query_string": request.query, "headers": request.headers}
        await self._local(scope, unread.get, send)
        return response
