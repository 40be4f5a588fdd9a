"""A game in which a lost or doubled action shows."""

from rumpus import Game, Lobby, Player, Room, Struct, action, field


class Written(Struct):
    text: str


class Ledger(Game):
    lobby = Lobby(seats=4, start="open", grace=30)
    lines: list[str] = field(default_factory=list)
    rung: int = 0

    @action
    def write(self, room: Room, player: Player, text: str) -> int:
        self.lines.append(text)
        room.emit(Written(text))
        return len(self.lines)

    @action
    def read(self, room: Room, player: Player) -> list[str]:
        return self.lines

    @action
    def remind(self, room: Room, player: Player, seconds: float) -> None:
        room.after(seconds, self.ring)

    @action
    def end(self, room: Room, player: Player) -> None:
        room.finish(winners=[player])
        room.close()

    def ring(self, room: Room) -> None:
        self.rung += 1
        room.finish(winners=room.players)

    def view(self, room: Room) -> int:
        return self.rung
