"""Reads a request's body, within a limit."""

from typing import TypeVar

import msgspec
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request
from starlette.types import Message

from rumpus.server.http import Problem, whole_number

T = TypeVar("T")

_FORM_OVERHEAD = 16 * 1024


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
