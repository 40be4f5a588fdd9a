"""Socket.IO's packets, each with the `4` of the Engine.IO message that carries it. No I/O."""

import re
from typing import Any

from msgspec import DecodeError, Raw, json

from rumpus.wire.message import Message
from rumpus.wire.payload import Fault, Violation, read_json
from rumpus.wire.trust import parse_query

CONNECT, DISCONNECT, EVENT, ACK, CONNECT_ERROR, BINARY_EVENT, BINARY_ACK = b"0", b"1", b"2", b"3", b"4", b"5", b"6"

HEADER = re.compile(rb"4([0-3]|[56](?=[0-9]{1,9}-))(?:(?<=[56])([0-9]+)-)?(?:(/[^,]*),?)?([0-9]{1,15})?")
"""Matches a client's packet up to its JSON. The groups are type, attachment count, namespace and ack id."""

_decode_list = json.Decoder(list[Raw]).decode
_decode_name = json.Decoder(str).decode
_decode_auth = json.Decoder(dict[str, Any] | None).decode


def address(namespace: str) -> bytes:
    """How a packet names its namespace."""
    return b"" if namespace == "/" else namespace.encode() + b","


def encode(message: Message, address: bytes) -> bytes:
    if message.attachments:
        kind = BINARY_EVENT if message.ack is None else BINARY_ACK
        ack = b"" if message.ack is None else b"%d" % message.ack
        return b"4%b%d-%b%b%b" % (kind, len(message.attachments), address, ack, message.body)
    if message.ack is None:
        return b"42%b%b" % (address, message.body)
    return b"43%b%d%b" % (address, message.ack, message.body)


def decode_event(payload: bytes, max_nesting: int) -> tuple[str, list[Raw]]:
    args = read_json(_decode_list, payload, max_nesting, 1) if payload[:1] == b"[" else None
    if not args:
        raise Violation("malformed", "An event must be an array that starts with its name.")
    try:
        return _decode_name(args.pop(0)), args
    except DecodeError:
        raise Fault("malformed", "An event's name must be a string.") from None


def decode_credentials(query: bytes, auth: bytes, max_nesting: int) -> dict[str, str]:
    """A connect packet's query, overlaid with the strings and numbers in its auth."""
    credentials = parse_query(query) if query else {}
    if auth:
        for key, value in (read_json(_decode_auth, auth, max_nesting) or {}).items():
            if isinstance(value, str):
                credentials[key] = value
            elif isinstance(value, int | float):
                credentials[key] = json.encode(value).decode()
    return credentials


def fill_placeholders(payload: bytes, attachments: list[bytes], max_nesting: int) -> bytes:
    """Put each attachment in its place as base64. Each fits once only, so a small message cannot grow huge."""
    unused = dict(enumerate(attachments))

    def fill(value: object) -> object:
        if isinstance(value, list):
            return [fill(item) for item in value]
        if not isinstance(value, dict):
            return value
        if value.get("_placeholder") is not True:
            return {key: fill(item) for key, item in value.items()}
        number = value.get("num")
        if type(number) is not int or number not in unused:
            raise Fault("malformed", "Each placeholder must stand for an attachment of its own.")
        return unused.pop(number)

    # A placeholder is an object in the place of a plain value, so it adds a level.
    return json.encode(fill(read_json(json.decode, payload, max_nesting, 2)))
