"""Slows down whoever tries room codes or passwords one after another."""

import time
from collections import Counter

from rumpus.engine.errors import Refused

WRONG_GUESSES = frozenset({"no_such_room", "wrong_password"})


class Guesses:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._wrong: Counter[str] = Counter()
        self._since = time.monotonic()

    def check(self, address: str) -> None:
        if self._counts()[address] >= self._per_minute:
            raise Refused(
                "too_many_guesses",
                f"More than {self._per_minute} wrong room codes or passwords a minute (wrong_guesses). Wait a minute.",
            )

    def count(self, address: str) -> None:
        self._counts()[address] += 1

    def _counts(self) -> Counter[str]:
        if minutes := int((time.monotonic() - self._since) // 60):
            # Guesses that many connections make at once are all past `check` before one is counted: they stay owed.
            paid = minutes * self._per_minute
            self._wrong = Counter({address: wrong - paid for address, wrong in self._wrong.items() if wrong > paid})
            self._since += minutes * 60
        return self._wrong
