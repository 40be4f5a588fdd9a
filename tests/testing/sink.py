"""A game whose actions take every kind of argument."""

import datetime
import enum
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple

from rumpus import Game, Lobby, Meta, Player, Raw, Refused, Room, Struct, action


class Suit(enum.Enum):
    CLUBS = "clubs"
    HEARTS = "hearts"


class Circle(Struct, tag=True, rename="camel"):
    """Round. */"""

    outer_radius: Annotated[float, Meta(gt=0, lt=1)]


class Group(Struct, tag=True):
    parts: "list[Circle | Group]" = []


class Pair(Struct, array_like=True):
    left: int
    right: str = ""


class Spot(NamedTuple):
    x: int
    y: int


@dataclass
class Note:
    text: Annotated[str, Meta(min_length=2, max_length=5)]


class Events(Struct, omit_defaults=True):
    count: int = 0


class Drew(Struct):
    shape: Circle | Group


class Sink(Game):
    lobby = Lobby(seats=4, start="open")
    count: int = 0

    @action
    def draw(self, room: Room, player: Player, shape: Circle | Group, pair: Pair, spot: Spot, note: Note) -> None:
        drew = Drew(shape)
        room.emit(drew)

    @action
    def pick(
        self,
        room: Room,
        player: Player,
        suit: Suit,
        cells: Annotated[list[Annotated[int, Meta(ge=-4, lt=40, multiple_of=4)]], Meta(min_length=1, max_length=3)],
        side: Literal["left", "right"] | None = None,
        loud: bool = False,
    ) -> list[object]:
        room.emit("picked")
        return [suit, cells, side, loud]

    @action
    def keep(
        self, room: Room, player: Player, by_id: dict[int, bytes], day: datetime.date, raw: Raw, free: Any
    ) -> None:
        pass

    @action
    def add(self, room: Room, player: Player, by: Annotated[int, Meta(ge=0, le=9)] = 1) -> int:
        if not by:
            raise Refused("nothing_to_add")
        self.count += by
        room.emit("added", self.count)
        return self.count

    def view(self, room: Room) -> Events:
        return Events(self.count)

    def private_view(self, room: Room, player: Player) -> dict[str, str]:
        return {"secret": f"<b>{player.name}</b>"}
