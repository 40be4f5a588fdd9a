from typing import Annotated

from rumpus import Bot, Game, Lobby, Meta, Move, Player, Refused, Room, Sight, Struct, action, field, move

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Board(Struct):
    cells: list[int | None]
    turn: int


class TicTacToe(Game):
    """Three in a row wins."""

    lobby = Lobby(seats=2, start="full")
    cells: list[int | None] = field(default_factory=lambda: [None] * 9)
    turn: int = 0

    def on_start(self, room: Room) -> None:
        room.after(30, self.forfeit)

    @action
    def place(self, room: Room, player: Player, cell: Annotated[int, Meta(ge=0, le=8)]) -> None:
        if player.seat != self.turn or self.cells[cell] is not None:
            raise Refused("not_allowed", "It is not your turn, or that cell is taken.")
        self.cells[cell] = player.seat
        if any(all(self.cells[i] == player.seat for i in line) for line in LINES):
            room.finish(winners=[player])
        elif None not in self.cells:
            room.finish()
        else:
            self.turn = 1 - self.turn
            room.after(30, self.forfeit)

    def forfeit(self, room: Room) -> None:
        room.finish(winners=[player for player in room.players if player.seat != self.turn])

    def on_leave(self, room: Room, player: Player) -> None:
        room.finish(winners=room.players)

    def view(self, room: Room) -> Board:
        return Board(self.cells, self.turn)


class RandomBot(Bot):
    def think(self, sight: Sight[Board, None]) -> Move | None:
        free = [i for i, cell in enumerate(sight.view.cells) if cell is None]
        return move(TicTacToe.place, cell=sight.random.choice(free)) if sight.view.turn == sight.me.seat else None
