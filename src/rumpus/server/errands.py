"""What the server itself asks of a room. It goes by the room's code, as a connection's requests do."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from rumpus.codes import read_code
from rumpus.engine import inputs
from rumpus.engine.errors import Refused
from rumpus.protocols.render import Render
from rumpus.runtime.hosted import Seat
from rumpus.runtime.peer import Link, Nobody, Request
from rumpus.runtime.rooms import Rooms

Argument = TypeVar("Argument")
Outcome = TypeVar("Outcome")


class Errands(Render):
    __slots__ = ()

    def reserve(self, link: Link, join: inputs.Join) -> Seat:
        return self._host.rooms.seat(self._host, self.step(join))

    def kick(self, link: Link, player: int) -> None:
        if self.room.player(player) is None:
            raise Refused("no_such_player", "That player is no longer in the room.")
        self._host.insist(inputs.Kick(None, player))

    def close(self, link: Link, _: None) -> None:
        self._host.insist(inputs.Close(None))


async def ask_room(
    rooms: Rooms,
    code: str,
    method: Callable[[Any, Link, Argument], Outcome],
    argument: Argument,
    kind: type[Render] = Errands,
) -> Outcome:
    """Waits for the commit, and gives the method's result or raises its refusal."""
    if rooms.stalled:
        # A server that is stopping would never answer.
        raise Refused("unavailable", "Rooms stand still: the server is stopping, or cannot write its journal.")
    asker = _Asker()
    rooms.send(read_code(code), asker, kind, method.__name__, argument, Request(method.__name__, call=1))
    outcome: Outcome = await asker.answered
    return outcome


class _Asker(Nobody):
    def __init__(self) -> None:
        self.answered: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

    def answer(self, request: Request, outcome: object) -> None:
        if not self.answered.done():
            self.answered.set_exception(outcome) if isinstance(outcome, Refused) else self.answered.set_result(outcome)
