"""Samples this process's health on a timer, so that no action pays for being measured."""

import asyncio
import time
from bisect import bisect_left
from collections import deque
from collections.abc import Callable
from math import inf

from rumpus.runtime.rooms import Rooms
from rumpus.server.admin.questions import BUCKETS, Histogram, Point
from rumpus.wire import WireStats

_SAMPLE_SECONDS = 0.1
_POINTS = 300


class Meter:
    def __init__(self, rooms: Rooms, wire: WireStats, queued: Callable[[], int]) -> None:
        self._rooms = rooms
        self._wire = wire
        self._queued = queued
        self.started = time.monotonic()
        self.points: deque[Point] = deque(maxlen=_POINTS)
        self.loop_lag, self.tick_lateness, self.commit_time = (Histogram([0] * (len(BUCKETS) + 1)) for _ in range(3))

    async def run(self) -> None:
        while True:
            self.points.append(await self._watch_a_second())

    async def _watch_a_second(self) -> Point:
        clock, commits = self._rooms.clock, self._rooms.commits
        second, began, cpu, count = int(time.time()), time.monotonic(), time.process_time(), commits.count
        lag = lateness = commit_time = 0.0
        while int(time.time()) == second:
            due = time.monotonic() + _SAMPLE_SECONDS
            await asyncio.sleep(_SAMPLE_SECONDS)
            lag = max(lag, _observe(self.loop_lag, time.monotonic() - due))
            lateness = max(lateness, _observe(self.tick_lateness, clock.worst_lateness))
            commit_time = max(commit_time, _observe(self.commit_time, commits.slowest))
            clock.worst_lateness = commits.slowest = -inf
        seconds = max(time.monotonic() - began, _SAMPLE_SECONDS)
        return Point(
            time=second,
            connections=self._wire.connections,
            rooms=len(self._rooms.hosts),
            queued=self._queued(),
            commits=(commits.count - count) / seconds,
            cpu=(time.process_time() - cpu) / seconds,
            loop_lag=lag,
            tick_lateness=lateness,
            commit_time=commit_time,
        )


def _observe(histogram: Histogram, seconds: float) -> float:
    """Minus infinity means that nothing happened. A timer may also ring a little early."""
    if seconds > -inf:
        histogram.counts[bisect_left(BUCKETS, seconds)] += 1
        histogram.total += max(seconds, 0.0)
    return seconds
