"""Starts and stops a whole server."""

import contextlib
from collections.abc import AsyncIterator, Sequence

from msgspec import Struct
from starlette.types import ASGIApp

from rumpus.protocols.bundle import Bundle
from rumpus.protocols.context import Context
from rumpus.protocols.native.route import Native
from rumpus.runtime.rooms import Rooms
from rumpus.server.accounts import AccountService
from rumpus.server.accounts.hooked import HookedAccounts, Login
from rumpus.server.addresses import serve_routes
from rumpus.server.admin.inspector import Inspector
from rumpus.server.admin.metrics import metrics_routes
from rumpus.server.admin.routes import admin_routes
from rumpus.server.api import Rumpus
from rumpus.server.application import alive, import_named
from rumpus.server.listening import bind, listening
from rumpus.server.loading import SetupError, host_all
from rumpus.server.matching import Matching, matching, with_relay
from rumpus.server.pages import page_routes
from rumpus.server.services import services
from rumpus.server.settings import Settings
from rumpus.server.site import site
from rumpus.server.tls import tls_context
from rumpus.store.database import Database
from rumpus.store.folder import claim_folder, journal_path
from rumpus.store.journal_file import JournalFile
from rumpus.wire import Wire


class Server(Struct, frozen=True):
    url: str
    rooms: Rooms
    wire: Wire
    accounts: AccountService
    context: Context
    matching: Matching
    api: Rumpus


@contextlib.asynccontextmanager
async def running(
    bundles: Sequence[Bundle], settings: Settings, app: ASGIApp | None = None, login: Login | None = None
) -> AsyncIterator[Server]:
    """`app` and `login` take the place of those that the settings name."""
    app = app or import_named(settings.app, "--app")
    login = login or import_named(settings.login, "--login")
    tls = tls_context(settings.tls)
    if settings.static is not None and not settings.static.is_dir():
        raise SetupError(f"--static names {settings.static}, which is not a folder")
    games = with_relay(host_all(bundles, settings.options))
    async with contextlib.AsyncExitStack() as stack:
        listener = stack.enter_context(bind(settings.host, settings.port))
        stack.enter_context(claim_folder(settings.data))
        database = await Database.open(settings.database or settings.data / "rumpus.db")
        stack.push_async_callback(database.close)
        journal = await stack.enter_async_context(
            JournalFile.open(journal_path(settings.data), settings.durability.retention)
        )

        wire = Wire(settings.wire)
        accounts = (
            AccountService(database, settings.accounts, wire.handshake)
            if login is None
            else HookedAccounts(database, settings.accounts, wire.handshake, login)
        )
        rooms = Rooms(
            games,
            journal,
            wire.wake,
            key=await database.secret("seats"),
            services=services(accounts),
            limits=settings.limits,
            paranoid=settings.check_state,
        )
        play = await stack.enter_async_context(contextlib.AsyncExitStack())
        play.push_async_callback(rooms.close)
        rooms.start(settings.durability.idle_seconds)
        wire.before_flush = rooms.commits.flush
        rooms.tasks.start(accounts.run())
        context = Context(rooms, accounts)
        matched = await stack.enter_async_context(matching(wire, context, settings))
        serve_routes(
            wire, context, [Native, *matched.routes, *(route for bundle in bundles for route in bundle.routes)]
        )

        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        url = f"{'https' if tls else 'http'}://{host}:{listener.getsockname()[1]}"
        api = Rumpus(url, rooms, accounts, wire.handshake)
        if app is not None:
            app = await stack.enter_async_context(alive(app, api, settings.wire.proxies))
        inspector = Inspector(rooms, wire, matched.service.core.queues)
        routes = [
            *await admin_routes(inspector.alone, rooms, settings.admin, database),
            *await metrics_routes(inspector.alone, settings.metrics, database),
            *(route for bundle in bundles if bundle.http for route in bundle.http(context)),
            *accounts.routes,
        ]
        pages = page_routes(bundles, context, settings)
        http = site(wire.http, routes, pages, app, has_static=settings.static is not None)
        await stack.enter_async_context(listening(http, wire, listener, tls))
        # Rooms are saved before connections end.
        stack.push_async_callback(play.aclose)
        stack.callback(matched.service.close)
        yield Server(url, rooms, wire, accounts, context, matched, api)
