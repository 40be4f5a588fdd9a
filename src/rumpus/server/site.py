"""Who answers an HTTP request: long-polling, our routes, the pages or the author's application."""

import asyncio
from collections.abc import Sequence

from starlette.applications import Starlette
from starlette.datastructures import URL, MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Match, Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rumpus.server.http import unavailable
from rumpus.store.database import Unavailable

_STARTS_PER_TURN = 16


def site(
    polling: ASGIApp, routes: Sequence[BaseRoute], pages: Sequence[BaseRoute], app: ASGIApp | None, *, has_static: bool
) -> ASGIApp:
    routes = [Route("/ping", _ping), *routes]
    starlette = Starlette(routes=[*routes, *pages], exception_handlers={Unavailable: _unavailable})
    starlette.router.redirect_slashes = app is None
    ours = _taking_turns(_redirecting_by_path(starlette))

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in ("/socket.io/", "/socket.io"):
            await polling(scope, receive, send)
        elif app is None:
            await (ours(scope, receive, send) if scope["type"] == "http" else send({"type": "websocket.close"}))
        elif any(route.matches(scope)[0] is Match.FULL for route in routes):
            await ours(scope, receive, send)
        elif scope.get("method") not in ("GET", "HEAD"):
            await app(scope, receive, send)
        elif scope["path"] == "/" and not has_static:
            await _unless_missing(app, ours, scope, receive, send)
        else:
            await _unless_missing(ours, app, scope, receive, send)

    return answer


def _taking_turns(app: ASGIApp) -> ASGIApp:
    """A crowd of requests starts a few at a time, so that rooms run in between."""
    starting = asyncio.Semaphore(_STARTS_PER_TURN)

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async with starting:
            await asyncio.sleep(0)
        await app(scope, receive, send)

    return answer


def _redirecting_by_path(app: ASGIApp) -> ASGIApp:
    """Starlette's redirects name the scheme that it was reached by, which behind a proxy is not the client's."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def pass_on(message: Message) -> None:
            if message.get("status") == 307:
                headers, here = MutableHeaders(scope=message), str(URL(scope=scope).replace(path="/", query=""))
                if (location := headers.get("location", "")).startswith(here):
                    headers["location"] = "/" + location.removeprefix(here).lstrip("/")
            await send(message)

        await app(scope, receive, pass_on)

    return answer


async def _unless_missing(first: ASGIApp, second: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """The second answers if the first has nothing at this path."""
    is_missing = False

    async def pass_on(message: Message) -> None:
        nonlocal is_missing
        is_missing = is_missing or message.get("status") in (404, 405)
        if not is_missing:
            await send(message)

    await first(dict(scope), receive, pass_on)
    if is_missing:
        await second(scope, receive, send)


async def _unavailable(request: Request, error: Exception) -> Response:
    return unavailable(error)


async def _ping(request: Request) -> PlainTextResponse:
    return PlainTextResponse("pong", headers={"Access-Control-Allow-Origin": "*"})
