"""Holds messages, in order, for rooms that are not loaded or that stand still."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rumpus.runtime.rooms import Rooms

_MOST = 20_000


class Held:
    def __init__(self, rooms: Rooms) -> None:
        self._rooms = rooms
        self._count = 0
        self.by_room: dict[str, list[Callable[[], None]]] = {}
        self.moving = asyncio.Event()
        """Set when a stall ends."""

    @property
    def full(self) -> bool:
        return self._count >= _MOST

    def add(self, code: str, work: Callable[[], None]) -> None:
        if self._rooms.stopping:
            return
        if code not in self.by_room:
            self.by_room[code] = []
            self._rooms.tasks.start(self._release(code))
        self.by_room[code].append(work)
        self._count += 1

    async def _release(self, code: str) -> None:
        rooms = self._rooms
        try:
            await rooms.adopt(code)
            while rooms.stalled:
                await self.moving.wait()
                await rooms.adopt(code)
        finally:
            waiting = self.by_room.pop(code)
            self._count -= len(waiting)
        for work in waiting:
            work()
