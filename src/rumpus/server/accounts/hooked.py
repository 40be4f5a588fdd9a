"""Accounts whose owners are vouched for by the author's own login."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable

from msgspec import Struct, structs
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Scope

from rumpus.server.accounts.caller_routes import CallerRoutes
from rumpus.server.accounts.origins import Origins
from rumpus.server.accounts.public_routes import PublicRoutes
from rumpus.server.accounts.service import AccountService
from rumpus.server.accounts.settings import AccountSettings
from rumpus.server.http import Problem, routes
from rumpus.store.accounts import User
from rumpus.store.database import Database
from rumpus.wire import Handshake, Rejected


class Identity(Struct, frozen=True):
    """One of your own users."""

    id: str | int
    """Yours for this person, for good. It is stored only as a digest, and no client sees it."""
    name: str
    """What other players see."""

    def __post_init__(self) -> None:
        # Everyone whose id was missing would otherwise share one account.
        if self.id in (None, ""):
            raise ValueError("An Identity needs an id. For someone who is not logged in, return None.")


Login = Callable[[Handshake], Awaitable[Identity | None] | Identity | None]
"""Gives None for a guest, or raises `Rejected`. If it is not `async`, it runs in a thread."""


class HookedAccounts(AccountService):
    """Ratings, history and counters work as ever, but our tokens and passwords open nothing."""

    def __init__(
        self, db: Database, settings: AccountSettings, handshake: Callable[[Scope], Handshake], login: Login
    ) -> None:
        super().__init__(db, settings, handshake)
        self._handshake = handshake
        self._login = login
        origins, own = Origins(handshake), CallerRoutes(self._caller, self._counters)
        self.routes = [
            *routes(PublicRoutes(self._accounts, self._results, self._leaderboards).table, origins.share),
            *routes(
                {
                    "/api/session": {"GET": own.session, "PUT": _elsewhere, "DELETE": _elsewhere},
                    "/api/user": {"PUT": _elsewhere, "POST": _elsewhere},
                    **own.table,
                },
                origins.share,
            ),
        ]

    def has_credentials(self, handshake: Handshake) -> bool:
        return True

    async def identify(self, handshake: Handshake) -> User | None:
        if not handshake.cookies:
            # Another origin's cookies do not count, even for a hook that hands the headers to its own framework.
            headers = {name: value for name, value in handshake.headers.items() if name != "cookie"}
            handshake = structs.replace(handshake, headers=headers)
        login = self._login
        found = login(handshake) if inspect.iscoroutinefunction(login) else await asyncio.to_thread(login, handshake)
        identity = await found if inspect.isawaitable(found) else found
        if not isinstance(identity, Identity | None):
            raise TypeError(f"The login hook must return an Identity or None, not {type(identity).__name__}")
        return None if identity is None else await self.external(str(identity.id), identity.name)

    async def _caller(self, request: Request) -> User:
        try:
            user = await self.identify(self._handshake(request.scope))
        except Rejected as rejection:
            raise Problem(rejection.status, str(rejection)) from None
        if user is None:
            raise Problem(401, "Log in first")
        return user


async def _elsewhere(request: Request) -> Response:
    raise Problem(403, "This server has a login of its own: use that")
