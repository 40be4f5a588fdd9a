"""One timer for every connection's deadline."""

import asyncio
import logging
from heapq import heappop, heappush
from time import monotonic
from typing import Protocol

log = logging.getLogger("rumpus.wire")


class Sleeper(Protocol):
    slot: int
    """Where `Alarms` filed it; 0 for nowhere."""

    def on_alarm(self) -> None: ...


class Alarms:
    """Each sleeper has at most one alarm. It rings at its time or up to one slot later."""

    def __init__(self, loop: asyncio.AbstractEventLoop, slot_seconds: float) -> None:
        self._slot_seconds = slot_seconds
        self._loop = loop
        self._slots: dict[int, set[Sleeper]] = {}
        self._order: list[int] = []
        self._timer: asyncio.TimerHandle | None = None

    def __len__(self) -> int:
        return sum(map(len, self._slots.values()))

    def set(self, sleeper: Sleeper, when: float) -> None:
        self.clear(sleeper)
        slot = sleeper.slot = int(when / self._slot_seconds) + 1
        if slot in self._slots:
            self._slots[slot].add(sleeper)
            return
        self._slots[slot] = {sleeper}
        heappush(self._order, slot)
        if self._order[0] == slot:
            self._arm()

    def clear(self, sleeper: Sleeper) -> None:
        if sleeper.slot in self._slots:
            self._slots[sleeper.slot].discard(sleeper)
        sleeper.slot = 0

    def stop(self) -> None:
        self._slots.clear()
        self._order.clear()
        self._arm()

    def _arm(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None
        if self._order:
            self._timer = self._loop.call_later(self._order[0] * self._slot_seconds - monotonic(), self._ring)

    def _ring(self) -> None:
        now = monotonic() / self._slot_seconds
        while self._order and self._order[0] <= now:
            slot = heappop(self._order)
            for sleeper in self._slots.pop(slot):
                if sleeper.slot == slot:
                    sleeper.slot = 0
                    try:
                        sleeper.on_alarm()
                    except Exception:
                        log.exception("A connection's deadline could not be handled")
        self._arm()
