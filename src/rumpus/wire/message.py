"""An outgoing message, encoded once however many connections it reaches."""

from msgspec import Struct, json

_encode = json.Encoder().encode


class Message(Struct, gc=False):
    body: bytes
    """JSON: an event's `[name, *args]`, an acknowledgement's `[*args]`, or a plain WebSocket's whole text."""
    ack: int | None = None
    """The id of the request that this acknowledges."""

    @classmethod
    def event(cls, name: str, *args: object) -> "Message":
        return cls(_encode((name, *args)))

    @classmethod
    def reply(cls, ack: int, *args: object) -> "Message":
        return cls(_encode(args), ack)

    @classmethod
    def plain(cls, value: object) -> "Message":
        return cls(_encode(value))
