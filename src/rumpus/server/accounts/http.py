"""Reading requests within limits, and writing JSON replies."""

import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

import msgspec
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Message

from rumpus.server.accounts.origins import Origins
from rumpus.server.accounts.problem import Problem
from rumpus.store.attempts import Throttled
from rumpus.store.database import Unavailable
from rumpus.store.keys import LARGEST

T = TypeVar("T")
Handler = Callable[[Request], Awaitable[Response]]

log = logging.getLogger(__name__)

_FORM_OVERHEAD = 16 * 1024


def reply(body: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    headers = {"cache-control": "no-store", "x-content-type-options": "nosniff", **(headers or {})}
    return Response(msgspec.json.encode(body), status, headers, "application/json")


def routes(table: Mapping[str, Mapping[str, Handler]], origins: Origins | None) -> list[Route]:
    """Routes from handlers by path and method. Each path works with a trailing slash too.

    Without `origins`, no other origin's page may read them.
    """
    return [
        Route(path + slash, origins.share(_endpoint(handlers)), methods=[*handlers, "OPTIONS"])
        if origins
        else Route(path + slash, _endpoint(handlers), methods=list(handlers))
        for path, handlers in table.items()
        for slash in ("", "/")
    ]


def _endpoint(handlers: Mapping[str, Handler]) -> Handler:
    async def endpoint(request: Request) -> Response:
        try:
            return await handlers["GET" if request.method == "HEAD" else request.method](request)
        except Problem as problem:
            return _refusal(problem.status, str(problem))
        except Throttled as throttled:
            return _refusal(429, str(throttled), {"retry-after": str(throttled.seconds)})
        except ClientDisconnect:
            return _refusal(400, "The request was cut short")
        except Unavailable as error:
            log.warning("%s", error)
            return _refusal(503, "The database is unavailable: try again in a moment")

    return endpoint


def _refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply({"status": status, "message": message}, status, headers)


async def read_json(request: Request, shape: type[T], limit: int) -> T:
    body = await _limited(request, limit, f"A request's body has at most {limit:,} bytes").body()
    try:
        return msgspec.json.decode(body, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Problem(400, f"The body is not the JSON object expected: {error}") from None


async def read_upload(request: Request, field: str, limit: int) -> bytes:
    too_large = f"A picture has at most {limit:,} bytes"
    stream = _limited(request, limit + _FORM_OVERHEAD, too_large).stream()
    try:
        form = await MultiPartParser(request.headers, stream, max_files=4, max_fields=16).parse()
    except (MultiPartException, ValueError):
        raise Problem(400, f"The body is not a multipart form with one file named {field}") from None
    try:
        upload = form.get(field)
        if not isinstance(upload, UploadFile):
            raise Problem(400, f"The form has no file named {field}")
        if len(content := await upload.read()) > limit:
            raise Problem(413, too_large)
        return content
    finally:
        await form.close()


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


def _limited(request: Request, limit: int, complaint: str) -> Request:
    """The request, with a body that stops at the limit whether or not its length was declared."""
    if (whole_number(request.headers.get("content-length", "")) or 0) > limit:
        raise Problem(413, complaint)
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise Problem(413, complaint)
        return message

    return Request(request.scope, receive)
