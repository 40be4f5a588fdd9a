"""The best results, as the existing protocol lists them over HTTP."""

from collections.abc import Mapping, Sequence

import msgspec
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from rumpus.adapter import Context
from rumpus.games.runes.views import Record

_ROWS = 1000
_ANY_ORIGIN = [Middleware(CORSMiddleware, allow_origins=["*"], allow_headers=["*"])]


def routes(context: Context) -> Sequence[Route]:
    async def players(request: Request) -> JSONResponse:
        best = await context.accounts.best("runes", _ROWS)
        return JSONResponse([_row(outcome.details) for outcome in best], headers={"cache-control": "no-store"})

    paths = [f"/api/{name}{slash}" for name in ("players", "Players") for slash in ("", "/")]
    return [Route(path, players, methods=["GET", "OPTIONS"], middleware=_ANY_ORIGIN) for path in paths]


def _row(details: Mapping[str, object]) -> dict[str, object]:
    record = msgspec.convert(details, Record)
    minutes, seconds = divmod(int(record.seconds), 60)
    spent = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return {"explorer": record.explorer, "solver": record.solver, "spentTime": spent, "isFinished": record.finished}
