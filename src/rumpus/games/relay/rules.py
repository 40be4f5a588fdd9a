"""Whatever one seat sends reaches every seat."""

from typing import Annotated

from rumpus import Game, Lobby, Meta, Player, Raw, Room, Struct, action, field


class Options(Struct):
    seats: Annotated[int, Meta(ge=1, le=64)] = 64


class Relay(Game):
    """Passes messages between players whose clients hold the rules."""

    lobby = Lobby(seats=64, start="open", spectators=0)
    durability = "seats"
    keep_replays = False

    options: Options = field(default_factory=Options)

    @action
    def send(self, room: Room, player: Player, data: Raw) -> None:
        room.emit("message", data, by=player)
