"""`rumpus`, which on SIGUSR1 also prints the CPU time of each turn of its loop since the last such signal."""

import asyncio
import json
import signal
from time import thread_time

from rumpus.cli import main

_GLANCE = 0.002
"""Turns that are shorter than this are added together."""


class Turns:
    def __init__(self) -> None:
        self._seconds: list[float] = []
        self._last: float | None = None

    def report(self) -> None:
        if self._last is None:
            self._note()
        print(json.dumps(self._seconds), flush=True)
        self._seconds, self._last = [], thread_time()

    def _note(self) -> None:
        now = thread_time()
        self._seconds.append(now - (self._last or now))
        self._last = now
        asyncio.get_running_loop().call_later(_GLANCE, self._note)


if __name__ == "__main__":
    turns = Turns()
    signal.signal(signal.SIGUSR1, lambda *_: asyncio.get_running_loop().call_soon_threadsafe(turns.report))
    main()
