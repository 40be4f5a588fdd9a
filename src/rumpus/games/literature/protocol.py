"""Literature on the card table protocol, whose positions count from 1."""

from rumpus import Player, Struct
from rumpus.cards import CardTable, on
from rumpus.games.literature.rules import Literature
from rumpus.games.literature.views import Asked, Declared, Hand, Transferred, View


class Ask(Struct):
    tpos: int
    card: str


class Declare(Struct):
    declaration: list[list[str]]


class Transfer(Struct):
    tpos: int


class LiteratureTable(CardTable):
    game = Literature
    fleeting = ("ASK", "TAKE")
    view: View

    @on("play-ask")
    def ask(self, player: Player, request: Ask) -> None:
        self.act(player.id, Literature.ask, target=request.tpos - 1, card=request.card)

    @on("play-declare")
    def declare(self, player: Player, request: Declare) -> None:
        self.act(player.id, Literature.declare, declaration=request.declaration)

    @on("play-transfer")
    def transfer(self, player: Player, request: Transfer) -> None:
        self.act(player.id, Literature.transfer, target=request.tpos - 1)

    def hand(self, player: Player) -> list[str]:
        own: Hand = self.private_view(player.id)
        return own.hand

    def score(self, player: Player) -> int:
        return self.view.scores[player.seat] if self.view.scores else 0

    def turn(self) -> int | None:
        return self.view.turn

    def describe(self, event: object) -> None:
        match event:
            case Asked(seat, target, card, hit):
                self.log("TAKE" if hit else "ASK", self.name_at(seat), self.name_at(target), card)
            case Declared(seat, name, correct):
                self.log("DECLARE", self.name_at(seat), name, "CORRECT" if correct else "INCORRECT")
            case Transferred(seat, target):
                self.log("TRANSFER", self.name_at(seat), self.name_at(target))
