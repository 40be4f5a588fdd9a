"""Orders for seats in hosted rooms. Each ends exactly once, even if nobody answers."""

from collections.abc import Callable

from rumpus.matchmaking.context import Context
from rumpus.matchmaking.inputs import NotSeated, Seated, Terms
from rumpus.matchmaking.outputs import Place, SeatPlayers

ORDER_SECONDS = 10.0

Outcome = Seated | NotSeated


class Orders:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._waiting: dict[int, Callable[[Outcome], None]] = {}
        self._deadlines = context.agenda.kind(self._time_out)

    def place(
        self,
        then: Callable[[Outcome], None],
        game: str,
        places: tuple[Place, ...],
        *,
        options: str = "{}",
        room: str | None = None,
        terms: Terms | None = None,
    ) -> None:
        order = next(self._context.serials)
        self._waiting[order] = then
        self._deadlines.set(order, self._context.now + ORDER_SECONDS)
        self._context.emit(SeatPlayers(order, game, options, places, room, terms))

    def settle(self, outcome: Outcome) -> None:
        if then := self._waiting.pop(outcome.order, None):
            self._deadlines.cancel(outcome.order)
            then(outcome)

    def _time_out(self, order: int) -> None:
        self.settle(NotSeated(order, "The server could not open a room in time. Try again."))
