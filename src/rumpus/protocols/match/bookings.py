"""The matchmaker's dealings with hosted rooms: opening them, adding latecomers, and hearing of free seats."""

import secrets
from collections.abc import Callable, Sequence
from typing import Any

from msgspec import json

from rumpus.engine.errors import Refused
from rumpus.engine.inputs import Join
from rumpus.matchmaking.inputs import Grant, Input, NotSeated, RoomClosed, Seated, Vacancies
from rumpus.matchmaking.outputs import SeatPlayers
from rumpus.protocols.match.fitting import plan_for, reservations
from rumpus.protocols.match.usher import Usher
from rumpus.runtime.hosted import Seat
from rumpus.runtime.peer import Link, Nobody, Peer, Request
from rumpus.runtime.rooms import Rooms
from rumpus.wire import Message

_decode_vacancies = json.Decoder(Vacancies).decode


class Bookings:
    def __init__(self, rooms: Rooms, tell: Callable[[Input], None]) -> None:
        self._rooms = rooms
        self._tell = tell
        self._key = f"match:{secrets.token_hex(8)}"
        self.watchers: dict[str, _Watcher] = {}

    def seat(self, order: SeatPlayers) -> None:
        if order.room is None:
            self._rooms.tasks.start(self._open(order))
        else:
            latecomers: Sequence[Join] = reservations(self._rooms.games[order.game], order)
            self._send(order.room, _Booking(order, self._tell), Usher.reserve, latecomers, call=1)

    def give_up(self, room: str, grants: Sequence[Grant]) -> None:
        """Frees seats whose tokens reached nobody."""
        if grants:
            self._send(room, Nobody(), Usher.give_up, [grant.player for grant in grants])

    def watch(self, room: str) -> None:
        watcher = self.watchers[room] = _Watcher(room, self._tell, self._closed, self._lost)
        self._send(room, watcher, Usher.watch, None)

    def forget(self, room: str) -> None:
        if watcher := self.watchers.pop(room, None):
            self._send(room, watcher, Usher.forget, None)

    def _lost(self, watcher: "_Watcher") -> None:
        if self.watchers.get(watcher.room) is watcher:
            self.watch(watcher.room)

    def _closed(self, watcher: "_Watcher") -> None:
        if self.watchers.get(watcher.room) is watcher:
            del self.watchers[watcher.room]
            self._tell(RoomClosed(watcher.room))

    async def _open(self, order: SeatPlayers) -> None:
        address = next(place.who.address for place in order.places if place.who)
        try:
            plan = plan_for(self._rooms.games[order.game], order, f"{self._key}:{order.order}")
            opened = await self._rooms.open(plan, address)
        except Refused as refusal:
            self._tell(_outcome(order, refusal))
        else:
            self._send(opened.room, Nobody(), Usher.attend, None)
            self._tell(_outcome(order, opened.seats))

    def _send(
        self, room: str, peer: Peer, method: Callable[[Any, Link, Any], object], argument: object, call: int = 0
    ) -> None:
        self._rooms.send(room, peer, Usher, method.__name__, argument, Request(method.__name__, None, call))


class _Booking(Nobody):
    """Waits for a running room's answer to one order."""

    def __init__(self, order: SeatPlayers, tell: Callable[[Input], None]) -> None:
        self._order = order
        self._tell = tell

    def answer(self, request: Request, outcome: Any) -> None:
        self._tell(_outcome(self._order, outcome))


class _Watcher(Nobody):
    def __init__(
        self,
        room: str,
        tell: Callable[[Input], None],
        closed: Callable[["_Watcher"], None],
        lost: Callable[["_Watcher"], None],
    ) -> None:
        self._lost = lost
        self.room = room
        self._tell = tell
        self._closed = closed

    def deliver(self, message: object) -> None:
        assert isinstance(message, Message)
        self._tell(_decode_vacancies(message.body))

    def answer(self, request: Request, outcome: object) -> None:
        self._closed(self)

    def detached(self, code: str) -> None:
        self._closed(self)

    def cut(self) -> None:
        self._lost(self)


def _outcome(order: SeatPlayers, seats: Sequence[Seat] | Refused) -> Seated | NotSeated:
    if isinstance(seats, Refused):
        return NotSeated(order.order, seats.message)
    people = [place.who.id for place in order.places if place.who]
    if len(seats) != len(people):
        return NotSeated(order.order, "The game did not keep a seat for everyone.")
    grants = {who: Grant(seat.seat or 0, seat.token, seat.id) for who, seat in zip(people, seats, strict=True)}
    return Seated(order.order, seats[0].room, grants)
