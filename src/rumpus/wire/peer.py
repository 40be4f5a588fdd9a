"""What is the same for every client, whatever its transport: its count, its pace and its ending."""

import asyncio
from collections.abc import Sequence
from time import monotonic

from msgspec import Raw

from rumpus.wire.connection import Acceptor, Connection, Handshake, Receiver
from rumpus.wire.hub import Hub, log
from rumpus.wire.payload import Fault, Violation


class _NoReceiver:
    """The receiver before a connection is accepted and after it is closed."""

    def on_message(self, name: str, args: Sequence[Raw], ack: int | None) -> None: ...

    def on_fault(self, code: str, message: str, ack: int | None) -> None: ...

    def on_close(self) -> None: ...


NO_RECEIVER: Receiver = _NoReceiver()


def accept(acceptor: Acceptor, connection: Connection) -> Receiver:
    try:
        return acceptor(connection)
    except Exception:
        log.exception("An acceptor failed")
        connection.close()
        return NO_RECEIVER


class Peer:
    """One counted client: an Engine.IO session, a plain WebSocket or a TCP stream."""

    __slots__ = ("_excess", "_paid_until", "_waiters", "closed", "deaf", "handshake", "heard", "hub", "slot")

    def __init__(self, hub: Hub, handshake: Handshake) -> None:
        """Raises `Rejected` if there is no room for it."""
        self.hub = hub
        self.handshake = handshake
        self.slot = 0
        self.closed = False
        self.deaf = False
        """Nothing more is read from it."""
        self.heard = self._paid_until = monotonic()
        self._excess = 0
        self._waiters: tuple[asyncio.Future[bool], ...] = ()
        hub.admit(self, handshake.address)

    def tell(self, fault: Fault) -> None:
        """Report a fault to the application."""
        raise NotImplementedError

    def close(self) -> None:
        """Write what is queued, then end."""
        raise NotImplementedError

    def ping(self) -> None:
        """Send something that a live client answers, which leads to `on_pong`."""
        raise NotImplementedError

    def over_rate(self) -> bool:
        """Count one message. Each pays for a stretch of time, and may run one burst ahead of the clock."""
        hub = self.hub
        now = self.heard = monotonic()
        if self._paid_until <= now:
            self._paid_until = now + hub.message_seconds
            self._excess = 0
            return False
        if self._paid_until - now < hub.burst_seconds:
            self._paid_until += hub.message_seconds
            return False
        self._excess += 1
        if self._excess > hub.settings.flood_messages:
            self.expel(Violation("too_fast", "Too many messages were over the rate (flood_messages)."))
        return True

    def too_fast(self) -> Fault:
        settings = self.hub.settings
        return Fault(
            "too_fast",
            f"Send at most {settings.messages_per_second:g} messages a second (messages_per_second), "
            f"in bursts of {settings.message_burst} (message_burst).",
        )

    def expel(self, fault: Fault) -> None:
        """Let the application say why, then close."""
        if not self.deaf:
            self.deaf = True
            self.hub.stats.drops[fault.code] += 1
            self.hub.close_after_answer(self)
            self.tell(fault)

    def release(self) -> bool:
        """Stop counting this client. False if that was done before."""
        if self.closed:
            return False
        self.closed = self.deaf = True
        self.hub.alarms.clear(self)
        self.hub.release(self, self.handshake.address)
        self._answer(False)
        return True

    def on_alarm(self) -> None: ...

    def on_pong(self) -> None:
        self._answer(True)

    def _answer(self, alive: bool) -> None:
        for waiter in self._waiters:
            if not waiter.done():
                waiter.set_result(alive)

    async def alive(self, seconds: float) -> bool:
        if self.closed:
            return False
        waiter: asyncio.Future[bool] = self.hub.loop.create_future()
        self._waiters += (waiter,)
        try:
            self.ping()
            await asyncio.wait([waiter], timeout=seconds)
        finally:
            self._waiters = tuple(other for other in self._waiters if other is not waiter)
        return waiter.done() and waiter.result()
