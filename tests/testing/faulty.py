"""Games with one mistake each."""

import random
import time
from functools import cached_property

from rumpus import Game, Lobby, Player, Refused, Room, Struct, action, field


class Solo(Game):
    lobby = Lobby(seats=3, start="open")

    @action
    def idle(self, room: Room, player: Player, note: str) -> None:
        if not note:
            raise Refused("empty")


class CrashesOnASeenValue(Solo):
    code: str = "swordfish"
    armed: bool = False

    @action
    def arm(self, room: Room, player: Player) -> None:
        self.armed = True

    @action
    def enter(self, room: Room, player: Player, code: str) -> int:
        return 1 // (not (self.armed and code == self.code))

    def view(self, room: Room) -> dict[str, str]:
        return {"code": self.code}


class CrashesInATimer(Solo):
    def on_join(self, room: Room, player: Player) -> None:
        room.after(2, self.greet, player.id)

    def greet(self, room: Room, who: int) -> None:
        room.emit("hello", room.player(who).name)


class CrashesInAView(Solo):
    cards: list[int] = field(default_factory=lambda: [1, 2])

    @action
    def draw(self, room: Room, player: Player) -> None:
        self.cards.pop()

    def private_view(self, room: Room, player: Player) -> int:
        return self.cards[-1]


async def look_up(key: str) -> int:
    return 1


class CrashesOnAFailedCall(Solo):
    @action
    def ask(self, room: Room, player: Player) -> None:
        room.call(look_up, then=self.told, otherwise=self.failed)

    def told(self, room: Room, answer: int) -> None:
        room.emit("told", answer + 1)

    def failed(self, room: Room, error: str) -> None:
        room.emit("failed", error.message)


class PaysAPlayerWhoLeft(Solo):
    """It takes luck, and calls that are answered in order."""

    cards: dict[int, int] = {}

    @action
    def buy(self, room: Room, player: Player) -> None:
        room.change_counter(player, "chips", 10, then=self.deal)

    def deal(self, room: Room, chips: int, who: int) -> None:
        self.cards[who] = room.random.randrange(52)
        if len(self.cards) == 2:
            room.record(winners=[room.player(max(self.cards, key=self.cards.get))])
            self.cards = {}


class CrashesOnClosing(Solo):
    def on_close(self, room: Room) -> None:
        if room.players:
            raise KeyError("chips")


class SharesAList(Solo):
    hands: dict[int, list[int]] = {}
    deck: list[int] = []

    @action
    def deal(self, room: Room, player: Player) -> None:
        self.hands[player.id] = self.deck


class KeepsAHugeNumber(Solo):
    bet: int = 0

    @action
    def raise_to(self, room: Room, player: Player, bet: int) -> None:
        self.bet = 4 * bet


class TossesWithRandom(Solo):
    heads: bool = False

    @action
    def toss(self, room: Room, player: Player) -> None:
        self.heads = random.random() < 0.5


class ReadsTheHour(Solo):
    hour: int = 0

    @action
    def look(self, room: Room, player: Player) -> None:
        self.hour = int(time.time() // 3600)


class WalksASet(Solo):
    order: list[str] = []

    @action
    def list_suits(self, room: Room, player: Player) -> None:
        self.order = list({"clubs", "diamonds", "hearts", "spades"})


class ForgetsToClearACache(Solo):
    moves: list[int] = []
    total: int = 0

    @cached_property
    def length(self) -> int:
        return len(self.moves)

    @action
    def play(self, room: Room, player: Player) -> None:
        self.moves.append(1)
        self.total = self.length


class Point(Struct):
    x: float = 0


class Sound(Solo):
    """A whole number in a float field comes back as a float, which is no fault."""

    point: Point = field(default_factory=Point)

    @action
    def reset(self, room: Room, player: Player) -> None:
        self.point.x = 0
