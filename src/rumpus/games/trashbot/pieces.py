"""Robots, their parts, and the players who carry them about."""

from typing import Final

from rumpus import Struct
from rumpus.games.trashbot.geography import Location, Spot, distance

SLOTS: Final = ("arms", "legs", "body", "head")
"""An item's `type` is an index of this."""
HEAD: Final = SLOTS.index("head")


class Stats(Struct, frozen=True):
    range: float = 0.0
    coolness: float = 0.0


class Robot(Struct):
    head: Stats = Stats(range=200.0)
    body: Stats = Stats()
    arms: Stats = Stats()
    legs: Stats = Stats()

    @property
    def coolness(self) -> float:
        return self.head.coolness + self.body.coolness + self.arms.coolness + self.legs.coolness

    def part(self, kind: int) -> Stats:
        stats: Stats = getattr(self, SLOTS[kind])
        return stats

    def fit(self, kind: int, stats: Stats) -> None:
        setattr(self, SLOTS[kind], stats)


class Item(Struct, frozen=True):
    """A part as it looks from afar."""

    type: int
    spot: Spot


class Find(Struct, frozen=True):
    """A part as it looks from within reach."""

    id: int
    type: int
    stats: Stats


class Track(Struct, frozen=True):
    """A straight walk between two times on the room's clock, or with equal times a place to stand."""

    start: Spot
    end: Spot
    since: float
    until: float
    location: Location | None = None
    """What the device said, for a player who is really there."""

    @classmethod
    def walked(cls, start: Spot, end: Spot, now: float, speed: float) -> "Track":
        return cls(start, end, now, now + distance(start, end) / speed)

    def at(self, now: float) -> Spot:
        if now >= self.until:
            return self.end
        done = max(0, now - self.since) / (self.until - self.since)
        start, end = self.start, self.end
        return Spot(start.x + (end.x - start.x) * done, start.y + (end.y - start.y) * done)
