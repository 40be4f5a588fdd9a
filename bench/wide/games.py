"""The games that the cases need beside the bundled ones."""

from rumpus import Game, Lobby, Player, Refused, Room, Struct, action, field

PULSE = 100
CHANGED = 3
"""How many objects one action moves."""


class Pulse(Game):
    """The well-behaved room."""

    lobby = Lobby(seats=1, start="open")
    tick_rate = PULSE

    def on_tick(self, room: Room, dt: float) -> None:
        room.emit("beat")


class Options(Struct):
    things: int = 0


class Board(Game):
    lobby = Lobby(seats=2, start="open", spectators=1_000_000, grace=None, abandon=None)
    options: Options = field(default_factory=Options)
    moves: int = 0

    @action
    def move(self, room: Room, player: Player) -> None:
        self.moves += 1
        if things := self.options.things:
            self.shift([(self.moves * CHANGED + n) * 7919 % things for n in range(CHANGED)])

    @action
    def cheat(self, room: Room, player: Player) -> None:
        raise Refused("illegal", "That is against the rules.")

    def shift(self, places: list[int]) -> None:
        raise NotImplementedError


class Gallery(Board):
    def view(self, room: Room) -> int:
        return self.moves


class Thing(Struct):
    x: int
    y: int


class Listed(Struct):
    things: list[Thing]


class Lists(Board):
    things: list[Thing] = []

    def on_start(self, room: Room) -> None:
        self.things = [Thing(n % 1000, n // 1000) for n in range(self.options.things)]

    def shift(self, places: list[int]) -> None:
        for place in places:
            self.things[place].x += 1

    def view(self, room: Room) -> Listed:
        return Listed(self.things)


class Keyed(Struct):
    things: dict[int, Thing]


class Dicts(Board):
    things: dict[int, Thing] = {}

    def on_start(self, room: Room) -> None:
        self.things = {n: Thing(n % 1000, n // 1000) for n in range(self.options.things)}

    def shift(self, places: list[int]) -> None:
        for place in places:
            self.things[place].x += 1

    def view(self, room: Room) -> Keyed:
        return Keyed(self.things)


class Fixed(Struct, frozen=True):
    x: int
    y: int


class Frozen(Struct):
    things: tuple[Fixed, ...]


class Tuples(Board):
    things: tuple[Fixed, ...] = ()

    def on_start(self, room: Room) -> None:
        self.things = tuple(Fixed(n % 1000, n // 1000) for n in range(self.options.things))

    def shift(self, places: list[int]) -> None:
        things = list(self.things)
        for place in places:
            things[place] = Fixed(things[place].x + 1, things[place].y)
        self.things = tuple(things)

    def view(self, room: Room) -> Frozen:
        return Frozen(self.things)
