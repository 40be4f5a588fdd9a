"""Checks the JSON that clients send, without building its values."""

from collections.abc import Callable
from itertools import accumulate
from typing import TypeVar

from msgspec import DecodeError

T = TypeVar("T")

_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))


class Fault(Exception):
    """One message is refused, and the next can still be read."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class Violation(Fault):
    """The client broke its protocol, so the connection ends."""


def too_large(limit: int) -> Violation:
    return Violation("too_large", f"A message may have at most {limit} bytes (max_message_bytes).")


def require_utf8(data: bytes) -> None:
    try:
        data.decode()
    except UnicodeDecodeError:
        raise Violation("malformed", "Text must be UTF-8.") from None


def depth(document: bytes) -> int:
    """How deep valid JSON nests."""
    outside_strings = document.replace(b"\\\\", b"").replace(b'\\"', b"").split(b'"')[::2]
    steps = b"".join(outside_strings).translate(_STEPS, _NOT_BRACKETS)
    return max(accumulate(memoryview(steps).cast("b")), default=0)


def read_json(decode: Callable[[bytes], T], document: bytes, max_nesting: int, wrapping: int = 0) -> T:
    """Decode UTF-8 JSON, of which the outer `wrapping` levels are the protocol's and do not count as nesting."""
    limit = max_nesting + wrapping
    try:
        value = decode(document)
    except DecodeError as error:
        raise Fault("malformed", f"A message must be valid JSON with no lone surrogate: {error}.") from None
    except RecursionError:
        pass
    else:
        if len(document) <= 2 * limit or document.count(91) + document.count(123) <= limit or depth(document) <= limit:
            return value
    raise Fault("too_deep", f"Arrays and objects may nest at most {max_nesting} deep (max_nesting).")
