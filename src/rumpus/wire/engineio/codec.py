"""Engine.IO's polling payloads. No I/O.

A text packet is its type's digit and UTF-8 text, as `bytes`. A binary packet is always a message: a `Blob` of its data.
"""

import binascii
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence

from rumpus.wire.payload import Violation, require_utf8

OPEN, CLOSE, PING, PONG, MESSAGE, UPGRADE, NOOP = b"0", b"1", b"2", b"3", b"4", b"5", b"6"
BINARY_MESSAGE = b"\x04"
"""Starts binary data in version 3."""

_SEPARATOR = b"\x1e"
_TEXT_LENGTH = re.compile(rb"((?:[0-9]\x00){1,9}):\x00")
_BINARY_LENGTH = re.compile(rb"([\x00\x01])([\x00-\x09]{1,9})\xff")
_TO_DIGITS = bytes.maketrans(bytes(range(10)), b"0123456789")
_FROM_DIGITS = bytes.maketrans(b"0123456789", bytes(range(10)))


class Blob(bytes):
    __slots__ = ()


def _malformed() -> Violation:
    return Violation("malformed", "The body is not an Engine.IO payload.")


def encode_payload(packets: Sequence[bytes], version: int, base64_only: bool) -> bytes:
    """The body of a poll's answer, as a `Blob` if it is not text."""
    if version == 4:
        return _SEPARATOR.join([b"b" + b64encode(p) if isinstance(p, Blob) else p for p in packets])
    if not base64_only and any(isinstance(packet, Blob) for packet in packets):
        return Blob(b"".join(map(_encode_octets, packets)))
    texts = [b"b4" + b64encode(p) if isinstance(p, Blob) else p for p in packets]
    return b"".join([b"%d:%b" % (_utf16_length(text), text) for text in texts])


def _utf16_length(text: bytes) -> int:
    return len(text) if text.isascii() else len(text.decode().encode("utf-16-le")) // 2


def _encode_octets(packet: bytes) -> bytes:
    binary = isinstance(packet, Blob)
    data = BINARY_MESSAGE + packet if binary else packet
    return b"%c%b\xff%b" % (binary, (b"%d" % len(data)).translate(_FROM_DIGITS), data)


def decode_payload(body: bytes, version: int) -> Iterator[bytes]:
    """The packets of a POST. Raises `Violation` at the first that is broken."""
    if version == 3 and body[:1] in (b"\x00", b"\x01"):
        yield from _split_octets(body)
        return
    require_utf8(body)
    marker = b"b" if version == 4 else b"b4"
    for packet in body.split(_SEPARATOR) if version == 4 else _split_by_length(body):
        if packet.startswith(marker):
            yield _from_base64(packet[len(marker) :])
        elif CLOSE <= packet[:1] <= NOOP:
            yield packet
        else:
            raise _malformed()


def _from_base64(text: bytes) -> Blob:
    try:
        return Blob(b64decode(text, validate=True))
    except binascii.Error:
        raise _malformed() from None


def _split_by_length(body: bytes) -> Iterator[bytes]:
    """Lengths count UTF-16 code units, as JavaScript does."""
    units = body.decode().encode("utf-16-le")
    end = 0
    while end < len(units):
        header = _TEXT_LENGTH.match(units, end)
        if header is None or (end := header.end() + 2 * int(header[1][::2])) > len(units):
            raise _malformed()
        try:
            yield units[header.end() : end].decode("utf-16-le").encode()
        except UnicodeDecodeError:
            raise _malformed() from None


def _split_octets(body: bytes) -> Iterator[bytes]:
    end = 0
    while end < len(body):
        header = _BINARY_LENGTH.match(body, end)
        if header is None or (end := header.end() + int(header[2].translate(_TO_DIGITS))) > len(body):
            raise _malformed()
        packet = body[header.end() : end]
        if header[1] == b"\x00":
            require_utf8(packet)
            yield packet
        elif packet.startswith(BINARY_MESSAGE):
            yield Blob(packet[1:])
        else:
            raise _malformed()
