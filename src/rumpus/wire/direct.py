"""A client whose socket carries one connection: a plain WebSocket or a TCP stream."""

from collections.abc import Callable

from msgspec import Raw

from rumpus.wire.connection import Handshake
from rumpus.wire.hub import Hub, guarded, log
from rumpus.wire.payload import Fault
from rumpus.wire.peer import NO_RECEIVER, Peer

Parser = Callable[[bytes, int], tuple[str, Raw]]
"""From a message and the nesting limit to its name and argument. It raises `Fault`."""


class DirectPeer(Peer):
    __slots__ = ("_parse", "receiver")

    def __init__(self, hub: Hub, handshake: Handshake, parse: Parser) -> None:
        super().__init__(hub, handshake)
        self._parse = parse
        self.receiver = NO_RECEIVER

    def on_text(self, data: bytes) -> None:
        over_rate = self.over_rate()
        if self.deaf:
            return
        try:
            if over_rate:
                raise self.too_fast()
            name, argument = self._parse(data, self.hub.settings.max_nesting)
        except Fault as fault:
            self.tell(fault)
            return
        try:
            self.receiver.on_message(name, [argument], None)
        except Exception:
            log.exception("A receiver failed on the message %r", name[:64])

    def cut(self) -> None:
        self.close()

    def tell(self, fault: Fault) -> None:
        guarded(self.receiver.on_fault, fault.code, fault.message, None)

    def release(self) -> bool:
        released = super().release()
        if released:
            self.hub.loop.call_soon(self._report_close)
        return released

    def on_lost(self) -> None:
        self.release()

    def _report_close(self) -> None:
        receiver, self.receiver = self.receiver, NO_RECEIVER
        guarded(receiver.on_close)
