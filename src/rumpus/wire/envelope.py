"""The TCP framing: `{"type": NAME, "data": JSON IN A STRING}`, with no delimiter from the client. No I/O."""

import json as ascii_json
import re
from collections.abc import Iterator

from msgspec import Raw, Struct, json

from rumpus.wire.payload import Violation, read_json, require_utf8, too_large

_BETWEEN = re.compile(rb"[\s\\n]*")
"""A client may end its messages as we do, or with white space."""
_STRUCTURE = re.compile(rb'[{}"]')
_STRING_BODY = re.compile(rb'[^"\\]*(?:\\.[^"\\]*)*', re.DOTALL)


class _Envelope(Struct, gc=False):
    type: str
    data: str | None = None


_decode_envelope = json.Decoder(_Envelope).decode
_decode_raw = json.Decoder(Raw).decode
_decode_event = json.Decoder(list[Raw]).decode


def unwrap(envelope: bytes, max_nesting: int) -> tuple[str, Raw]:
    message = read_json(_decode_envelope, envelope, max_nesting)
    return message.type, read_json(_decode_raw, (message.data or "{}").encode(), max_nesting)


def wrap(event: bytes) -> bytes:
    """Clients split the stream at the two characters backslash and `n`, so those must not occur inside."""
    name, *args = _decode_event(event)
    fields = {"type": json.decode(name), "data": bytes(args[0]).decode() if args else "{}"}
    text = ascii_json.dumps(fields, separators=(",", ":"))
    return text.replace("\\\\", "\\u005c").replace("\\n", "\\u000a").encode() + b"\\n"


class Splitter:
    """Finds whole JSON objects in a stream, looking at each byte once however it is cut."""

    __slots__ = ("_buffer", "_depth", "_in_string", "_limit", "_position")

    def __init__(self, max_message_bytes: int) -> None:
        self._limit = max_message_bytes
        self._buffer = bytearray()
        self._position = 0
        self._depth = 0
        self._in_string = False

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Raises `Violation` where the stream cannot be followed any further."""
        self._buffer += data
        while self._find_start() and self._find_end():
            if self._position > self._limit:
                raise too_large(self._limit)
            message = bytes(self._buffer[: self._position])
            del self._buffer[: self._position]
            self._position = 0
            require_utf8(message)
            yield message
        if len(self._buffer) > self._limit:
            raise too_large(self._limit)

    def _find_start(self) -> bool:
        if self._depth:
            return True
        del self._buffer[: _end_of(_BETWEEN, self._buffer, 0)]
        if self._buffer and not self._buffer.startswith(b"{"):
            raise Violation("malformed", 'Each message must be a JSON object with "type" and "data".')
        return bool(self._buffer)

    def _find_end(self) -> bool:
        buffer = self._buffer
        while True:
            if self._in_string:
                self._position = _end_of(_STRING_BODY, buffer, self._position)
                if not buffer.startswith(b'"', self._position):
                    return False
                self._position += 1
                self._in_string = False
            mark = _STRUCTURE.search(buffer, self._position)
            if mark is None:
                self._position = len(buffer)
                return False
            self._position = mark.end()
            if mark[0] == b'"':
                self._in_string = True
                continue
            self._depth += 1 if mark[0] == b"{" else -1
            if not self._depth:
                return True


def _end_of(run: re.Pattern[bytes], buffer: bytearray, start: int) -> int:
    match = run.match(buffer, start)
    assert match is not None, "a run may be empty, so it always matches"
    return match.end()
