"""What comes out of a room: the game's events, and the engine's notices about the lobby."""

import re
from functools import cache

from msgspec import Struct

from rumpus.engine.state import Placing, Player


class Event(Struct, gc=False):
    name: str
    data: object
    encoded: bytes | None
    """The data as JSON at the moment it was emitted. A notice has none: adapters choose what to show of it."""
    to: frozenset[int] | None = None
    """The ids of those who may see it. None is everyone."""
    by: int | None = None
    """The seat that it comes from."""

    def reaches(self, player: int | None) -> bool:
        return self.to is None or player in self.to


@cache
def event_name(kind: type) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", kind.__name__).lower()


class Chatted(Struct):
    """The data of the `chat` event."""

    id: int
    seat: int | None
    name: str
    text: str


class Joined(Struct):
    player: Player


class Left(Struct):
    player: Player
    reason: str
    """`left`, `kicked` or `timed_out`."""


class Dropped(Struct):
    player: Player


class Returned(Struct):
    player: Player


class Readied(Struct):
    player: Player


class Started(Struct):
    pass


class Finished(Struct):
    placings: list[Placing]


class Reset(Struct):
    """A rematch has replaced the game with a fresh one."""


class Closed(Struct):
    reason: str
    """`closed`, `empty`, `abandoned` or `finished`."""
