"""/admin: a page that holds no data, and the API behind the token that fills it."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from rumpus.codes import read_code
from rumpus.engine.errors import Refused
from rumpus.protocols.render import Render
from rumpus.runtime.peer import Link
from rumpus.runtime.rooms import Rooms
from rumpus.server.admin import questions as q
from rumpus.server.admin.access import behind_token
from rumpus.server.admin.overview import overview
from rumpus.server.admin.room import Inspection
from rumpus.server.admin.settings import AdminSettings, token_for
from rumpus.server.errands import Errands, ask_room
from rumpus.server.http import Handler, Problem, query_number, reply, routes, whole_number
from rumpus.store.database import Database

log = logging.getLogger("rumpus")

T = TypeVar("T")

_WEB = Path(__file__).parent / "web"
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "cross-origin-opener-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}
_STATUSES = {"no_such_room": 404, "no_such_player": 404, "unavailable": 503}
_ROWS = 200
_INPUTS = 50


async def admin_routes(ask_all: q.AskAll, rooms: Rooms, settings: AdminSettings, database: Database) -> list[Route]:
    api, path, token = _Api(ask_all, rooms), settings.path, await token_for("admin", settings.token, database)
    table = {
        "status": {"GET": api.status},
        "rooms": {"GET": api.rooms},
        "players": {"GET": api.players},
        "rooms/{room}": {"GET": api.room, "DELETE": api.close},
        "rooms/{room}/players/{player}": {"DELETE": api.kick},
        "aside/{room}": {"DELETE": api.discard},
    }
    guards = {
        f"{path}/api/{name}": {method: behind_token(handler, token, "admin") for method, handler in handlers.items()}
        for name, handlers in table.items()
    }
    files = [file for file in _WEB.iterdir() if file.suffix in _TYPES]
    pages = {path if file.suffix == ".html" else f"{path}/{file.name}": {"GET": _file(file, path)} for file in files}
    return routes(guards | pages)


def _file(file: Path, path: str) -> Handler:
    content = file.read_bytes().replace(b'="/admin/', f'="{path}/'.encode())

    async def send(request: Request) -> Response:
        return Response(content, headers=_HEADERS, media_type=_TYPES[file.suffix])

    return send


class _Api:
    def __init__(self, ask_all: q.AskAll, rooms: Rooms) -> None:
        self._ask_all = ask_all
        self._rooms = rooms

    async def status(self, request: Request) -> Response:
        return reply(overview(await self._ask(q.GetStatus(query_number(request, "since", 0)), q.Status)))

    async def rooms(self, request: Request) -> Response:
        found = await self._ask(q.FindRooms(request.query_params.get("find", ""), _ROWS), q.FoundRooms)
        rows = sorted((row for part in found for row in part.rows), key=lambda row: row.minutes)
        aside = [row for part in found for row in part.aside]
        return reply({"total": sum(part.total for part in found), "rows": rows[:_ROWS], "aside": aside[:_ROWS]})

    async def players(self, request: Request) -> Response:
        found = await self._ask(q.FindPlayers(request.query_params.get("find", ""), _ROWS), q.FoundPlayers)
        rows = [row for part in found for row in part.rows]
        return reply({"total": sum(part.total for part in found), "rows": rows[:_ROWS]})

    async def room(self, request: Request) -> Response:
        detail = await self._ask_room(request, Inspection.describe, None, Inspection)
        found = await self._ask(q.GetInputs(detail.room, _INPUTS), q.Inputs) if detail.keeps_inputs else []
        return reply({"room": detail, "inputs": [row for part in found for row in part.rows]})

    async def kick(self, request: Request) -> Response:
        player = whole_number(request.path_params["player"]) or 0
        await self._ask_room(request, Errands.kick, player)
        log.info("An admin kicked player %d from room %s", player, request.path_params["room"])
        return reply({})

    async def close(self, request: Request) -> Response:
        await self._ask_room(request, Errands.close, None)
        log.info("An admin closed room %s", request.path_params["room"])
        return reply({})

    async def discard(self, request: Request) -> Response:
        code = read_code(request.path_params["room"])
        if not any(answer.found for answer in await self._ask(q.Discard(code), q.Discarded)):
            raise Problem(404, "No room with that code is set aside.")
        log.info("An admin deleted room %s, which was set aside", code)
        return reply({})

    async def _ask(self, question: q.Question, kind: type[T]) -> list[T]:
        return [answer for answer in await self._ask_all(question) if isinstance(answer, kind)]

    async def _ask_room(
        self, request: Request, method: Callable[[Any, Link, Any], T], argument: object, kind: type[Render] = Errands
    ) -> T:
        try:
            return await ask_room(self._rooms, request.path_params["room"], method, argument, kind)
        except Refused as refusal:
            raise Problem(_STATUSES.get(refusal.code, 409), refusal.message) from None
