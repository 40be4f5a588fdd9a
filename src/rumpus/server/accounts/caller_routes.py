"""What a caller may read of their own account, whoever vouches for them."""

from collections.abc import Awaitable, Callable, Mapping

from starlette.requests import Request
from starlette.responses import Response

from rumpus.server.http import Handler, Problem, reply, whole_number
from rumpus.store.accounts import User
from rumpus.store.counters import Counters


class CallerRoutes:
    def __init__(self, caller: Callable[[Request], Awaitable[User]], counters: Counters) -> None:
        """`caller` raises a Problem for anyone who is not logged in."""
        self._caller = caller
        self._counters = counters
        self.table: Mapping[str, Mapping[str, Handler]] = {"/api/user/{id}/counters": {"GET": self._own_counters}}

    async def session(self, request: Request) -> Response:
        return reply({"id": (await self._caller(request)).id})

    async def own_id(self, request: Request) -> int:
        user = await self._caller(request)
        if whole_number(request.path_params["id"]) != user.id:
            raise Problem(403, "That is not your account")
        return user.id

    async def _own_counters(self, request: Request) -> Response:
        return reply(await self._counters.of(await self.own_id(request)))
