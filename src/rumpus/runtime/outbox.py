"""A room's effects, held in order until the steps that caused them are committed."""

import logging
from collections.abc import Callable, Sequence
from operator import call
from typing import Any

log = logging.getLogger("rumpus")

_CALL = (call,)


class Outbox(list[tuple[Any, Sequence[Callable[[Any], object]]]]):
    """Each effect is a value and the functions to hand it to, so that a broadcast is one entry."""

    __slots__ = ()

    def post(self, receiver: Callable[[Any], object], value: object) -> None:
        self.append((value, (receiver,)))

    def defer(self, effect: Callable[[], object]) -> None:
        self.append((effect, _CALL))

    def release(self, count: int | None = None) -> None:
        # A receiver may reach the room again, and so add effects that are not yet committed.
        ready = self[:count]
        del self[:count]
        for value, receivers in ready:
            try:
                for receiver in receivers:
                    receiver(value)
            except Exception:
                log.exception("Delivering a room's output failed")
