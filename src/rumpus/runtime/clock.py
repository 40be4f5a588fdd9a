"""One loop timer for the timers, ticks and bots of every room."""

import asyncio
from collections.abc import Callable
from heapq import heapify, heappop, heappush
from math import inf

RESOLUTION = 0.001
"""The loop's timers count whole milliseconds, so anything this close is due."""
_ROOMS_PER_TURN = 64
"""After this many rooms the loop gets to read and write, however far behind the clock is."""


class Clock:
    def __init__(self, wake: Callable[[str], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._wake = wake
        self._due: dict[str, float] = {}
        self._heap: list[tuple[float, str]] = []
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = inf
        self.worst_lateness = -inf
        """The most that a room has been woken late, since whoever reads this last set it back."""

    def __len__(self) -> int:
        return len(self._due)

    def wake_by(self, code: str, when: float) -> None:
        """Wakes the room at this loop time or before. A room that is woken early just asks again."""
        if when < self._due.get(code, inf):
            self._due[code] = when
            heappush(self._heap, (when, code))
            if when < self._timer_at:
                self._arm(when)
            if len(self._heap) > 4 * len(self._due) + 1024:
                self._compact()

    def forget(self, code: str) -> None:
        self._due.pop(code, None)

    def stop(self) -> None:
        self._arm(inf)
        self._timer_at = -inf

    def start(self) -> None:
        self._arm(self._heap[0][0] if self._heap else inf)

    def _compact(self) -> None:
        self._heap[:] = [(when, code) for code, when in self._due.items()]
        heapify(self._heap)

    def _arm(self, when: float) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer_at = when
        self._timer = None if when == inf else self._loop.call_at(when, self._run)

    def _run(self) -> None:
        self._timer, self._timer_at = None, -inf
        heap, due, now = self._heap, self._due, self._loop.time()
        try:
            for _ in range(_ROOMS_PER_TURN):
                if not heap or heap[0][0] > now + RESOLUTION:
                    break
                when, code = heappop(heap)
                if due.get(code) == when:
                    del due[code]
                    if now - when > self.worst_lateness:
                        self.worst_lateness = now - when
                    self._wake(code)
        finally:
            self._arm(heap[0][0] if heap else inf)
