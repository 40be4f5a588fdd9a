"""The tickets, and the rooms with free seats, of one game under one set of options."""

from collections.abc import Iterator
from heapq import merge
from itertools import islice

from msgspec import Struct

from rumpus.matchmaking.inputs import Format
from rumpus.matchmaking.ladder import Ladder
from rumpus.matchmaking.teams import Ticket

_ROOMS_TRIED = 16
_QUIET_TRAFFIC = 2


class Room(Struct, gc=False):
    """A room that the queue made, in a game that allows late joins."""

    serial: int
    code: str
    rating: float
    free: tuple[int, ...] = ()


class Pool:
    def __init__(self, serial: int, game: str, options: str, format: Format) -> None:
        self.serial = serial
        self.game = game
        self.options = options
        self.format = format
        self.tickets: dict[int, Ticket] = {}
        self.open_rooms: dict[int, Room] = {}
        self.rooms = 0
        self.orders = 0
        self.traffic = 0
        """Over the recent matches, how many others a player had to wait for."""
        # A ladder for each size of party, so that a crowd of one size cannot hide the size that completes a team.
        self._by_size: dict[int, Ladder] = {}
        self._room_ladder = Ladder()

    @property
    def is_empty(self) -> bool:
        return not (self.tickets or self.rooms or self.orders or self.traffic)

    @property
    def pace(self) -> float:
        """How many times faster windows widen, so that waits shrink with the time that seats take to fill."""
        return max(1.0, self.traffic / _QUIET_TRAFFIC)

    def add(self, ticket: Ticket) -> None:
        self.tickets[ticket.serial] = ticket
        if ticket.size not in self._by_size:
            self._by_size[ticket.size] = Ladder()
        self._by_size[ticket.size].add(ticket.rating, ticket.serial)

    def remove(self, ticket: Ticket) -> None:
        del self.tickets[ticket.serial]
        self._by_size[ticket.size].remove(ticket.rating, ticket.serial)

    def near(self, rating: float, seats: int, largest: int) -> Iterator[Ticket]:
        """Nearest first: of each size up to `largest`, as many tickets as these seats could hold."""
        ladders = [
            islice(ladder.nearest(rating), seats // size)
            for size, ladder in self._by_size.items()
            if ladder and size <= largest
        ]
        return (self.tickets[serial] for _, serial in merge(*ladders))

    def around(self, ticket: Ticket) -> list[Ticket]:
        """The ticket, and then those that it could play with."""
        others = self.near(ticket.rating, self.format.seats, self.format.seats - ticket.size)
        return [ticket, *(other for other in others if other is not ticket)]

    def set_free(self, room: Room, free: tuple[int, ...]) -> None:
        room.free = free
        if any(free) and room.serial not in self.open_rooms:
            self.open_rooms[room.serial] = room
            self._room_ladder.add(room.rating, room.serial)
        elif not any(free) and room.serial in self.open_rooms:
            del self.open_rooms[room.serial]
            self._room_ladder.remove(room.rating, room.serial)

    def room_for(self, ticket: Ticket) -> Room | None:
        if not self.open_rooms:
            return None
        rooms = (self.open_rooms[serial] for _, serial in self._room_ladder.nearest(ticket.rating))
        return next((room for room in islice(rooms, _ROOMS_TRIED) if max(room.free) >= ticket.size), None)
