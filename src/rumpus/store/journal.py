"""What rooms write down, and the interface of whatever keeps it."""

from collections.abc import Callable, Sequence
from typing import Protocol

from msgspec import Struct


class Entry(Struct, array_like=True, gc=False):
    """One room's part of one commit."""

    room: str
    game: str
    epoch: int
    number: int
    """How many inputs the room has applied, these included."""
    steps: bytes
    snapshot: bytes | None
    """The room after these steps."""
    memories: dict[str, bytes]
    """What adapters and bots remember, and the room's keys, each only if it changed."""
    ending: str | None
    """`closed` or `set_aside`, in the room's last entry."""


class Journal(Protocol):
    def commit(self, entries: Sequence[Entry], done: Callable[[], None]) -> None:
        """Stores all of these or none, trying until it can, and then calls `done` on the loop, perhaps at once."""


class VolatileJournal:
    """Keeps nothing, so rooms end with the process."""

    def commit(self, entries: Sequence[Entry], done: Callable[[], None]) -> None:
        done()
