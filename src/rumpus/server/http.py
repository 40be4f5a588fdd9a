"""What all of our HTTP routes share: tables of handlers, JSON replies, refusals and what a request names."""

import logging
from collections.abc import Awaitable, Callable, Mapping

import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from rumpus.store.attempts import Throttled
from rumpus.store.database import Unavailable
from rumpus.store.keys import LARGEST

Handler = Callable[[Request], Awaitable[Response]]

log = logging.getLogger("rumpus")


class Problem(Exception):
    """Turns a request down. It becomes the reply `{status, message}`."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def reply(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    headers = {"cache-control": "no-store", "x-content-type-options": "nosniff", **(headers or {})}
    return Response(msgspec.json.encode(body), status, headers, "application/json")


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply({"status": status, "message": message}, status, headers)


def unavailable(error: Exception, headers: Mapping[str, str] | None = None) -> Response:
    log.warning("%s", error)
    return refusal(503, "The database cannot be reached just now. Try again.", headers)


def routes(
    table: Mapping[str, Mapping[str, Handler]], share: Callable[[Handler], Handler] | None = None
) -> list[Route]:
    """Routes from handlers by path and method. Each path works with a trailing slash too.

    Without `share`, which adds CORS, no other origin's page may read them.
    """
    return [
        Route(path + slash, share(_endpoint(handlers)), methods=[*handlers, "OPTIONS"])
        if share
        else Route(path + slash, _endpoint(handlers), methods=list(handlers))
        for path, handlers in table.items()
        for slash in ("", "/")
    ]


def _endpoint(handlers: Mapping[str, Handler]) -> Handler:
    async def endpoint(request: Request) -> Response:
        try:
            return await handlers["GET" if request.method == "HEAD" else request.method](request)
        except Problem as problem:
            return refusal(problem.status, str(problem))
        except Throttled as throttled:
            return refusal(429, str(throttled), {"retry-after": str(throttled.seconds)})
        except ClientDisconnect:
            return refusal(400, "The request was cut short")
        except Unavailable as error:
            return unavailable(error)

    return endpoint


def bearer_token(headers: Mapping[str, str]) -> str:
    """Empty if there is none."""
    scheme, _, token = headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def whole_number(text: str) -> int | None:
    """None for anything that could not be an id."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 20 and int(text) <= LARGEST else None


def query_number(request: Request, name: str, default: int, most: int = LARGEST) -> int:
    if name not in request.query_params:
        return default
    number = whole_number(request.query_params[name].strip())
    if not number or number > most:
        raise Problem(400, f"{name} must be a whole number from 1 to {most}")
    return number
