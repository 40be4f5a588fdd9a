"""Starts and stops a whole server."""

import contextlib
from collections.abc import AsyncIterator, Sequence

from msgspec import Struct
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from rumpus.protocols.bundle import Bundle
from rumpus.protocols.context import Context
from rumpus.protocols.native.route import Native
from rumpus.runtime.rooms import Rooms
from rumpus.server.accounts import AccountService
from rumpus.server.addresses import serve_routes
from rumpus.server.listening import bind, listening
from rumpus.server.loading import host_all
from rumpus.server.matching import Matching, matching, with_relay
from rumpus.server.pages import page_routes
from rumpus.server.services import services
from rumpus.server.settings import Settings
from rumpus.store.database import Database
from rumpus.store.journal import VolatileJournal
from rumpus.wire import Wire


class Server(Struct, frozen=True):
    url: str
    rooms: Rooms
    wire: Wire
    accounts: AccountService
    context: Context
    matching: Matching


@contextlib.asynccontextmanager
async def running(bundles: Sequence[Bundle], settings: Settings) -> AsyncIterator[Server]:
    games = with_relay(host_all(bundles, settings.options))
    async with contextlib.AsyncExitStack() as stack:
        listener = stack.enter_context(bind(settings.host, settings.port))
        settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = await Database.open(settings.database or settings.data / "rumpus.db")
        stack.push_async_callback(database.close)

        wire = Wire(settings.wire)
        accounts = AccountService(database, settings.accounts, wire.handshake)
        rooms = Rooms(
            games,
            VolatileJournal(),
            wire.wake,
            key=await database.secret("seats"),
            services=services(accounts),
            limits=settings.limits,
            paranoid=settings.check_state,
        )
        wire.before_flush = rooms.commits.flush
        rooms.tasks.start(accounts.run())
        context = Context(rooms, accounts)
        matched = await stack.enter_async_context(matching(wire, context, settings))
        serve_routes(
            wire, context, [Native, *matched.routes, *(route for bundle in bundles for route in bundle.routes)]
        )

        site = Starlette(
            routes=[
                Route("/ping", _ping),
                *(route for bundle in bundles if bundle.http for route in bundle.http(context)),
                *accounts.routes,
                *page_routes(bundles, context, settings),
            ]
        )
        await stack.enter_async_context(listening(_in_front(wire.http, site), wire, listener))
        stack.push_async_callback(rooms.close)
        stack.callback(matched.service.close)
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        yield Server(f"http://{host}:{listener.getsockname()[1]}", rooms, wire, accounts, context, matched)


async def _ping(request: Request) -> PlainTextResponse:
    return PlainTextResponse("pong", headers={"Access-Control-Allow-Origin": "*"})


def _in_front(polling: ASGIApp, site: ASGIApp) -> ASGIApp:
    """Long-polling skips the site's routing and middleware."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        await (polling if scope["path"] in ("/socket.io/", "/socket.io") else site)(scope, receive, send)

    return app
