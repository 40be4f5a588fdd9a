"""What carries bytes between nodes."""

from typing import Protocol

MOST_UNSENT = 64 << 20
"""A node that falls this many bytes behind is given up."""


class Listener(Protocol):
    def on_up(self, node: str) -> None: ...

    def on_down(self, node: str) -> None:
        """All that this node had in memory is lost, and so is what was on its way to or from it."""

    def on_batch(self, node: str, batch: bytes) -> None: ...

    def on_outage(self, out: bool) -> None:
        """For now no other node can be reached. What is sent meanwhile arrives later."""


class Bus(Protocol):
    """Between `on_up` and `on_down`, every batch arrives once and in order."""

    name: str

    @property
    def leader(self) -> str:
        """The node that runs the matchmaker. It changes only when it goes down."""

    async def start(self, listener: Listener) -> None:
        """Returns once every other node knows this one."""

    def send(self, node: str, batch: bytes) -> None: ...

    def unsent(self, node: str) -> int:
        """How many bytes this node has yet to take."""

    async def close(self) -> None:
        """Delivers what it can, and leaves."""
