from rumpus import Bot, Game, Lobby, Move, Player, Refused, Room, Sight, Struct, action, move

GOAL = 30
TURN_SECONDS = 30


class Public(Struct):
    """What everyone sees."""

    goal: int
    scores: dict[int, int]
    turn: int
    pot: int


class Rolled(Struct):
    """An event, which clients get as `rolled`."""

    die: int


class MyGame(Game):
    """Roll as often as you dare, then bank the pot. A one loses it."""

    lobby = Lobby(seats=4, min_players=2, fill_with_bots=True, bots_after=10)

    # These fields are the whole state. They are saved for you, and hidden unless a view shows them.
    scores: dict[int, int] = {}
    turn: int = 0
    pot: int = 0

    def on_start(self, room: Room) -> None:
        self.scores = {player.seat: 0 for player in room.players}
        self.begin_turn(room, room.players[0].seat)

    @action
    def roll(self, room: Room, player: Player) -> None:
        """Adds a die to the pot."""
        self.require_turn(player)
        die = room.random.randint(1, 6)
        room.emit(Rolled(die), by=player)
        if die == 1:
            self.pass_turn(room)
        else:
            self.pot += die

    @action
    def bank(self, room: Room, player: Player) -> None:
        """Adds the pot to your score, and ends your turn."""
        self.require_turn(player)
        self.scores[player.seat] += self.pot
        self.pass_turn(room)
        if self.scores[player.seat] >= GOAL:
            room.finish(winners=[player])

    def require_turn(self, player: Player) -> None:
        if player.seat != self.turn:
            raise Refused("not_your_turn", "It is not your turn.")

    def pass_turn(self, room: Room) -> None:
        seats = list(self.scores)
        self.begin_turn(room, seats[(seats.index(self.turn) + 1) % len(seats)])

    def begin_turn(self, room: Room, seat: int) -> None:
        self.turn, self.pot = seat, 0
        room.enter("turn", TURN_SECONDS, self.pass_turn)

    def view(self, room: Room) -> Public:
        return Public(GOAL, self.scores, self.turn, self.pot)


class Cautious(Bot):
    def think(self, sight: Sight[Public, None]) -> Move | None:
        if sight.view.turn != sight.me.seat:
            return None
        return move(MyGame.bank if sight.view.pot >= 10 else MyGame.roll)
