"""Things in order of rating, found by nearness."""

from collections.abc import Iterator
from heapq import merge
from math import inf

from sortedcontainers import SortedList


class Ladder:
    """Holds serial numbers, so that among equal ratings the lowest is the oldest."""

    def __init__(self) -> None:
        self._rungs: SortedList[tuple[float, ...]] = SortedList()

    def __len__(self) -> int:
        return len(self._rungs)

    def add(self, rating: float, serial: int) -> None:
        self._rungs.add((rating, serial))

    def remove(self, rating: float, serial: int) -> None:
        self._rungs.remove((rating, serial))

    def nearest(self, rating: float) -> Iterator[tuple[float, int]]:
        """Distances and serials, nearest first and then oldest first. Only what is read costs anything."""
        above = ((other - rating, int(serial)) for other, serial in self._rungs.irange((rating,)))
        return merge(above, ((rating - other, int(serial)) for other, serial in self._below(rating)))

    def _below(self, rating: float) -> Iterator[tuple[float, ...]]:
        rungs = self._rungs.irange(maximum=(rating,), reverse=True)
        rung = next(rungs, None)
        while rung:
            following = next(rungs, None)
            if following and following[0] == rung[0]:
                # Walking down meets equal ratings newest first, so read them from their other end.
                yield from self._rungs.irange(rung[:1], (rung[0], inf))
                rungs = self._rungs.irange(maximum=rung[:1], reverse=True)
                following = next(rungs, None)
            else:
                yield rung
            rung = following
