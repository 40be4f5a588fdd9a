"""The routes by which people make, use and delete their own accounts."""

from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct, field
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Scope

from rumpus.server.accounts.bodies import read_json, read_upload
from rumpus.server.accounts.caller_routes import CallerRoutes
from rumpus.server.accounts.logins import Logins
from rumpus.server.accounts.offload import Offload
from rumpus.server.accounts.origins import Origins
from rumpus.server.accounts.pictures import reencode
from rumpus.server.accounts.settings import AccountSettings
from rumpus.server.http import Handler, Problem, bearer_token, reply
from rumpus.store.accounts import Accounts, Session, User
from rumpus.store.counters import Counters
from rumpus.wire.connection import Handshake

COOKIE = "rumpus_session"
_COOKIE_SECONDS = 400 * 86400
"""The most that browsers allow. The server decides when a session ends."""


class _Registration(Struct):
    login: str
    password: str | None = None
    is_guest: bool | None = field(default=None, name="isGuest")


class _LogIn(Struct):
    login: str
    password: str


class _NewPassword(Struct):
    password: str
    old_password: str | None = None


def tokens(handshake: Handshake) -> list[str]:
    """The account tokens in a request's headers, the deliberate one first."""
    return [token for token in (bearer_token(handshake.headers), handshake.cookies.get(COOKIE)) if token]


async def first_valid(accounts: Accounts, offered: Iterable[str]) -> tuple[User, str] | None:
    for token in offered:
        if token and (user := await accounts.by_token(token)):
            return user, token
    return None


class AccountRoutes:
    def __init__(
        self,
        accounts: Accounts,
        logins: Logins,
        counters: Counters,
        settings: AccountSettings,
        handshake: Callable[[Scope], Handshake],
        when_deleted: Iterable[Callable[[int], None]],
    ) -> None:
        self._when_deleted = when_deleted
        self._accounts = accounts
        self._logins = logins
        self._own = CallerRoutes(self._user, counters)
        self._settings = settings
        self._handshake = handshake
        self._origins = Origins(handshake)
        self._drawing = Offload("pictures", threads=1, queue=16)
        self.table: Mapping[str, Mapping[str, Handler]] = {
            "/api/session": {"PUT": self._log_in, "GET": self._own.session, "DELETE": self._log_out},
            "/api/user": {"PUT": self._register, "POST": self._update},
            "/api/user/{id}": {"DELETE": self._delete},
            **self._own.table,
        }

    async def _register(self, request: Request) -> Response:
        form = await read_json(request, _Registration, self._settings.body_bytes)
        # A client may send a stock password for its guests, which must not open their accounts.
        password = None if form.is_guest else form.password or ""
        address = self._handshake(request.scope).address
        return self._welcome(request, await self._logins.register(form.login, password, address))

    async def _log_in(self, request: Request) -> Response:
        form = await read_json(request, _LogIn, self._settings.body_bytes)
        address = self._handshake(request.scope).address
        return self._welcome(request, await self._logins.log_in(form.login, form.password, address))

    async def _log_out(self, request: Request) -> Response:
        for token in tokens(self._handshake(request.scope)):
            await self._accounts.log_out(token)
        return self._farewell(request)

    async def _update(self, request: Request) -> Response:
        user, token = await self._caller(request)
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            upload = await read_upload(request, "userpic", self._settings.picture_bytes)
            await self._accounts.set_picture(user.id, await self._drawing.run(lambda: reencode(upload)))
        else:
            form = await read_json(request, _NewPassword, self._settings.body_bytes)
            address = self._handshake(request.scope).address
            await self._logins.set_password(user, token, form.old_password, form.password, address)
        return reply(await self._user(request))

    async def _delete(self, request: Request) -> Response:
        account = await self._own.own_id(request)
        await self._accounts.delete(account)
        for tell in self._when_deleted:
            tell(account)
        return self._farewell(request)

    async def _user(self, request: Request) -> User:
        return (await self._caller(request))[0]

    async def _caller(self, request: Request) -> tuple[User, str]:
        if found := await first_valid(self._accounts, tokens(self._handshake(request.scope))):
            return found
        raise Problem(401, "Log in first")

    def _welcome(self, request: Request, session: Session) -> Response:
        return self._with_cookie(request, reply(session), session.token, _COOKIE_SECONDS)

    def _farewell(self, request: Request) -> Response:
        return self._with_cookie(request, reply({}), "", 0)

    def _with_cookie(self, request: Request, response: Response, value: str, seconds: int) -> Response:
        if self._origins.trusts(request):
            # A proxy may have ended TLS. A client that lies about this only loses its own cookie.
            schemes = (request.scope["scheme"], *map(request.headers.get, ("x-forwarded-proto", "origin")))
            secure = any(scheme.startswith("https") for scheme in schemes if scheme)
            response.set_cookie(COOKIE, value, max_age=seconds, httponly=True, samesite="lax", secure=secure)
        return response
