"""The rune's clock and the side's, which stop and run together."""

from rumpus import Struct


class Clocks(Struct):
    """Times on the room's clock."""

    began: float = 0.0
    rune_ends: float = 0.0
    side_ends: float = 0.0
    stopped: float | None = 0.0

    def reading(self, now: float) -> float:
        return now if self.stopped is None else self.stopped

    def stop(self, now: float) -> None:
        self.stopped = self.reading(now)

    def run(self, now: float) -> None:
        pause = now - self.reading(now)
        self.rune_ends += pause
        self.side_ends += pause
        self.stopped = None
