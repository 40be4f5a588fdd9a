"""The matchmaker's deadlines."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from sortedcontainers import SortedList

K = TypeVar("K", int, str)


class Agenda:
    """Deadlines of all kinds in one order. They are plain tuples, which the garbage collector need not follow."""

    def __init__(self) -> None:
        self.entries: SortedList[tuple[float, int, Any]] = SortedList()
        self._kinds: list[Deadlines[Any]] = []

    def kind(self, handler: Callable[[K], None]) -> "Deadlines[K]":
        deadlines = Deadlines(self, len(self._kinds), handler)
        self._kinds.append(deadlines)
        return deadlines

    @property
    def next_due(self) -> float | None:
        return self.entries[0][0] if self.entries else None

    def run_next(self) -> None:
        _, kind, key = self.entries[0]
        self._kinds[kind].cancel(key)
        self._kinds[kind].handler(key)


class Deadlines(Generic[K]):
    """At most one deadline for each key, all with the same handler."""

    def __init__(self, agenda: Agenda, kind: int, handler: Callable[[K], None]) -> None:
        self.handler: Callable[[K], None] = handler
        self._entries = agenda.entries
        self._kind = kind
        self._due: dict[K, float] = {}

    def set(self, key: K, at: float) -> None:
        self.cancel(key)
        self._due[key] = at
        self._entries.add((at, self._kind, key))

    def cancel(self, key: K) -> bool:
        """Whether there was one to cancel."""
        if (at := self._due.pop(key, None)) is not None:
            self._entries.remove((at, self._kind, key))
        return at is not None
