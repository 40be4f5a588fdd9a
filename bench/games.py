"""The compared workloads as Rumpus games. Relay is the bundled one."""

from rumpus import Game, Lobby, Player, Room, Struct, action, field

WORLD = 1000
HAND = 8
DECK = 52


class Played(Struct):
    seat: int
    card: int
    stamp: str


class Scored(Struct):
    scores: list[int]
    stamp: str


class Next(Struct):
    turn: int
    stamp: str


class Turn(Game):
    lobby = Lobby(seats=6, start="full")
    turn: int = 0
    scores: list[int] = field(default_factory=lambda: [0] * 6)

    @action
    def play(self, room: Room, player: Player, data: str) -> None:
        self.turn += 1
        self.scores[player.seat] += 1
        room.emit(Played(player.seat, self.turn % DECK, data))
        room.emit(Scored(self.scores, data))
        room.emit(Next(self.turn, data))


class Mover(Struct):
    id: int
    x: int
    y: int


class Moving(Game):
    tick_rate = 20
    movers: list[Mover] = []

    def on_start(self, room: Room) -> None:
        self.movers = [Mover(player.seat, 100 * player.seat, 50 * player.seat) for player in room.players]

    def on_tick(self, room: Room, dt: float) -> None:
        for mover in self.movers:
            mover.x = (mover.x + 3) % WORLD
            mover.y = (mover.y + 2) % WORLD


class Stream(Moving):
    lobby = Lobby(seats=4, start="full")
    tick_rate = 40

    def on_tick(self, room: Room, dt: float) -> None:
        super().on_tick(room, dt)
        for mover in self.movers:
            room.emit("moved", mover)


class Thing(Struct, frozen=True):
    id: int
    x: int
    y: int


class Options(Struct):
    things: int = 0


class World(Struct):
    movers: list[Mover]
    things: tuple[Thing, ...]


class Sync(Moving):
    lobby = Lobby(seats=8, start="full")
    options: Options = field(default_factory=Options)
    things: tuple[Thing, ...] = ()

    def on_start(self, room: Room) -> None:
        super().on_start(room)
        self.things = tuple(Thing(n, n * 7 % WORLD, n * 13 % WORLD) for n in range(self.options.things))

    def view(self, room: Room) -> World:
        return World(self.movers, self.things)


class Table(Struct):
    turn: int
    played: list[int]
    stamp: str


class Hidden(Game):
    lobby = Lobby(seats=6, start="full")
    turn: int = 0
    played: list[int] = field(default_factory=lambda: [0] * 6)
    hands: list[list[int]] = field(
        default_factory=lambda: [[seat * HAND + n for n in range(HAND)] for seat in range(6)]
    )
    stamp: str = ""

    @action
    def play(self, room: Room, player: Player, data: str) -> None:
        self.turn += 1
        hand, place = self.hands[player.seat], self.turn % HAND
        self.played[player.seat] = hand[place]
        hand[place] = (hand[place] + 1) % DECK
        self.stamp = data

    def view(self, room: Room) -> Table:
        return Table(self.turn, self.played, self.stamp)

    def private_view(self, room: Room, player: Player) -> list[int]:
        return self.hands[player.seat]
