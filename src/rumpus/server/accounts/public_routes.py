"""The routes that anybody may read: users, pictures, histories and leaderboards."""

from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import Response

from rumpus.server.http import Handler, Problem, query_number, reply, whole_number
from rumpus.store.accounts import Accounts, User
from rumpus.store.keys import LARGEST
from rumpus.store.leaderboards import Leaderboards
from rumpus.store.results import Results

_MOST_ROWS = 100


class PublicRoutes:
    def __init__(self, accounts: Accounts, results: Results, leaderboards: Leaderboards) -> None:
        self._accounts = accounts
        self._results = results
        self._leaderboards = leaderboards
        self.table: Mapping[str, Mapping[str, Handler]] = {
            "/api/user/top10": {"GET": self._top_ten},
            "/api/user/{id}": {"GET": self._user},
            "/api/user/{id}/history": {"GET": self._history},
            "/api/user/{id}/userpic/{version}": {"GET": self._picture},
            "/api/leaderboards/{game}": {"GET": self._leaderboard},
        }

    async def _top_ten(self, request: Request) -> Response:
        return reply(await self._accounts.top(10))

    async def _user(self, request: Request) -> Response:
        return reply(await self._named(request))

    async def _history(self, request: Request) -> Response:
        user = await self._named(request)
        limit, before = query_number(request, "limit", 20, _MOST_ROWS), query_number(request, "before", LARGEST)
        # The room's code lets people in, and the details are the game's to show.
        return reply(
            [
                {"id": result, "game": one.game, "ended_at": one.ended_at, "rated": one.rated, "placings": one.placings}
                for result, one in await self._results.history(user.id, limit, before)
            ]
        )

    async def _picture(self, request: Request) -> Response:
        image = await self._accounts.picture((await self._named(request)).id)
        if image is None:
            raise Problem(404, "That user has no picture")
        headers = {"cache-control": "max-age=3600", "x-content-type-options": "nosniff"}
        return Response(image, headers=headers, media_type="image/png")

    async def _leaderboard(self, request: Request) -> Response:
        game, limit = request.path_params["game"], query_number(request, "limit", 10, _MOST_ROWS)
        if not game.isprintable():
            raise Problem(404, "There is no such game")
        if not (account := query_number(request, "around", 0)):
            return reply(await self._leaderboards.top(game, limit))
        if rows := await self._leaderboards.around(game, account, limit):
            return reply(rows)
        raise Problem(404, "That user has no rating in this game")

    async def _named(self, request: Request) -> User:
        if user := await self._accounts.user(whole_number(request.path_params["id"]) or 0):
            return user
        raise Problem(404, "There is no such user")
