"""An outgoing message, encoded once however many connections it reaches."""

from msgspec import Struct, json

_encode = json.Encoder().encode


class Message(Struct, gc=False, eq=False):
    body: bytes
    """JSON: an event's `[name, *args]`, an acknowledgement's `[*args]`, or a plain WebSocket's whole text."""
    ack: int | None = None
    """The id of the request that this acknowledges."""
    attachments: tuple[bytes, ...] = ()
    """Socket.IO only: the binary values that `{"_placeholder": true, "num": N}` in the body stands for."""
    frames: dict[str, bytes] = {}
    """The wire's cache of ready bytes, by namespace or transport. A message must not change once it is sent."""

    @classmethod
    def event(cls, name: str, *args: object) -> "Message":
        return cls(_encode((name, *args)))

    @classmethod
    def reply(cls, ack: int, *args: object) -> "Message":
        return cls(_encode(args), ack)

    @classmethod
    def plain(cls, value: object) -> "Message":
        return cls(_encode(value))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Message):
            return NotImplemented
        return (self.body, self.ack, self.attachments) == (other.body, other.ack, other.attachments)
