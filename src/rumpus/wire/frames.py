"""Builds the WebSocket frames that a server sends (RFC 6455, section 5.2)."""

TEXT, BINARY, CLOSE, PING, PONG = 0x81, 0x82, 0x88, 0x89, 0x8A
"""A final frame's first byte."""

NORMAL, PROTOCOL_ERROR, INVALID_TEXT, POLICY_VIOLATION, TOO_BIG = 1000, 1002, 1007, 1008, 1009
"""Close codes."""


def frame(payload: bytes, kind: int = TEXT) -> bytes:
    size = len(payload)
    if size < 126:
        return b"%c%c%b" % (kind, size, payload)
    if size < 65536:
        return b"%c\x7e%b%b" % (kind, size.to_bytes(2), payload)
    return b"%c\x7f%b%b" % (kind, size.to_bytes(8), payload)


def close_reply(payload: bytes) -> bytes:
    """Echo a client's close code, if it is one that may be sent (section 7.4)."""
    code = int.from_bytes(payload[:2])
    if not payload or 3000 <= code < 5000 or (1000 <= code <= 1014 and code not in (1004, 1005, 1006)):
        return frame(payload[:2], CLOSE)
    return close_frame(PROTOCOL_ERROR, "That is not a close code.")


def close_frame(code: int, reason: str = "") -> bytes:
    whole_characters = reason.encode()[:123].decode(errors="ignore")
    return frame(code.to_bytes(2) + whole_characters.encode(), CLOSE)
