"""The solver sees which rune is wanted, and the explorer finds it."""

from functools import partial
from typing import Final

from msgspec import structs

from rumpus import Game, Lobby, Player, Refused, Room, action, field
from rumpus.games.runes import views
from rumpus.games.runes.clocks import Clocks
from rumpus.games.runes.stones import END_STORY, RUNES, START_STORY, Color, Rune, Shape, rune_called

SOLVER_SEAT: Final = 0
EXPLORER_SEAT: Final = 1
PAGE_CHANGE_SECONDS: Final = 120
MAP_SECONDS: Final = 2

_FULL_GAME: Final = views.Options().count * views.Options().each_side_count
_TIER: Final = 1e9
"""More seconds than any game lasts, so that each kind of result ranks wholly after the one before."""


class Runes(Game):
    """One of you sees the rune, and the other has to find it. Open the map before the clocks run down."""

    lobby = Lobby(seats=2, start="ready", bots_after=10, grace=None, lobby_grace=PAGE_CHANGE_SECONDS)

    options: views.Options = views.Options()
    solver: int = SOLVER_SEAT
    names: list[str] = []
    with_bot: bool = False
    wanted: Rune | None = None
    layout: list[Rune] = []
    hinted: views.Hint = views.Hint()
    turn: int = 0
    count: int = 0
    """Runes still to be found on this side."""
    sides: int = 0
    clocks: Clocks = field(default_factory=Clocks)
    loading: dict[int, bool] = {}
    """For each player whose client may say when its page has loaded, whether it has."""
    ending: views.Ending | None = None
    seconds: float | None = None

    # Play

    def on_start(self, room: Room) -> None:
        self.names = [player.name for player in room.players]
        self.with_bot = any(player.is_bot for player in room.players)
        self.sides = 0
        self.clocks = Clocks(began=room.now, stopped=room.now)
        self.begin_side(room.now)
        self.draw(room, "start")
        self.await_absent(room, PAGE_CHANGE_SECONDS)

    @action
    def hint(
        self,
        room: Room,
        player: Player,
        value: Shape | None = None,
        color: Color | None = None,
        turn: int | None = None,
    ) -> None:
        self.require(player, "solver", turn)
        self.hinted = views.Hint(value or self.hinted.value, color or self.hinted.color)

    @action
    def check(self, room: Room, player: Player, value: str, color: str, turn: int | None = None) -> bool:
        self.require(player, "explorer", turn)
        assert self.wanted is not None
        picked = rune_called(value, color)
        right = picked == self.wanted
        room.emit(views.Checked(right, picked, self.wanted))
        if not right:
            self.draw(room, "wrong")
        elif self.count > 1:
            self.count -= 1
            self.draw(room, "right")
        else:
            self.open_side(room)
        return right

    @action
    def swap(self, room: Room, player: Player) -> None:
        """Starts again in the other role. A person would have to agree, so the partner must be a bot."""
        if not self.with_bot:
            raise Refused("partner_is_human", "Roles can be swapped only with a bot. Change seats in the lobby.")
        self.solver = 1 - self.solver
        self.on_start(room)

    def open_side(self, room: Room) -> None:
        self.sides += 1
        self.begin_side(room.now)
        self.draw(room, "side")
        room.emit(views.SideOpened(self.sides))
        if self.sides == self.options.each_side_count:
            self.end(room, "escaped")
            room.after(MAP_SECONDS, self.put_map_away)

    def time_out(self, room: Room) -> None:
        whole_side = self.clocks.side_ends <= self.clocks.rune_ends
        if whole_side:
            self.begin_side(room.now)
        room.emit(views.TimedOut("side" if whole_side else "rune"))
        self.draw(room, "timeout")

    def begin_side(self, now: float) -> None:
        self.count = self.options.count
        self.clocks.side_ends = self.clocks.reading(now) + self.options.sides_time

    def draw(self, room: Room, cause: views.Cause) -> None:
        self.wanted = room.random.choice([rune for rune in RUNES if rune != self.wanted])
        self.layout = room.random.sample(RUNES, len(RUNES))
        self.hinted = views.Hint()
        self.turn += 1
        self.clocks.rune_ends = self.clocks.reading(room.now) + self.options.max_response_time
        self.keep_time(room)
        room.emit(views.Drawn(self.wanted, self.turn, self.count, cause), to=room.at(self.solver) or ())

    def require(self, player: Player, role: views.Role, turn: int | None) -> None:
        if self.role(player) != role:
            raise Refused(f"not_the_{role}", f"Only the {role} can do that.")
        if turn not in (None, self.turn):
            raise Refused("too_late", "The cube has moved on to another rune.")

    def role(self, player: Player) -> views.Role:
        return "solver" if player.seat == self.solver else "explorer"

    # Waiting for a player

    def on_join(self, room: Room, player: Player, loads: bool = False) -> None:
        if loads:
            self.loading[player.id] = False

    @action(phase=("lobby", "playing"))
    def loaded(self, room: Room, player: Player) -> bool:
        """Once one player has said that their page is up, play waits for the other. Gives whether both are."""
        waited = self.waiting
        self.loading[player.id] = True
        if room.playing and waited != self.waiting:
            if waited and self.turn == 1:
                self.clocks.began = room.now
            self.await_absent(room, self.patience)
        return len(room.players) == 2 and not self.waiting

    @property
    def waiting(self) -> bool:
        return any(self.loading.values()) and not all(self.loading.values())

    @property
    def patience(self) -> float:
        return PAGE_CHANGE_SECONDS if self.waiting else self.options.absence

    def on_drop(self, room: Room, player: Player) -> None:
        if room.playing:
            room.after(self.patience, self.give_up, player.id)
            self.keep_time(room)

    def on_return(self, room: Room, player: Player) -> None:
        if room.playing:
            room.cancel(self.give_up, player.id)
            self.keep_time(room)

    def await_absent(self, room: Room, seconds: float) -> None:
        for player in room.players:
            if not player.connected:
                room.after(seconds, self.give_up, player.id)
        self.keep_time(room)

    def keep_time(self, room: Room) -> None:
        if self.waiting or not all(player.connected for player in room.players):
            self.clocks.stop(room.now)
            room.cancel(self.time_out)
        else:
            self.clocks.run(room.now)
            room.after(min(self.clocks.rune_ends, self.clocks.side_ends) - room.now, self.time_out)

    # The end

    def give_up(self, room: Room, player_id: int) -> None:
        self.end(room, "abandoned")
        for player in room.players:
            if not player.connected:
                room.kick(player)

    def on_leave(self, room: Room, player: Player) -> None:
        self.loading.pop(player.id, None)
        self.end(room, "abandoned")

    def on_close(self, room: Room) -> None:
        self.end(room, "abandoned")

    def end(self, room: Room, ending: views.Ending) -> None:
        if not room.playing:
            return
        self.ending, self.wanted = ending, None
        self.clocks.stop(room.now)
        # Time away counts, since the explorer can play on while the clocks stand still.
        seconds, escaped = round(room.now - self.clocks.began, 3), ending == "escaped"
        self.seconds = seconds
        record = views.Record(self.names[self.solver], self.names[1 - self.solver], seconds, escaped)
        tier = 2 if not escaped else 1 if self.options.count * self.sides < _FULL_GAME else 0
        room.emit(views.Ended(ending, seconds))
        finish = partial(
            room.finish,
            winners=room.players if escaped else (),
            scores={player.id: self.sides for player in room.players},
            rated=False,
            details=structs.asdict(record),
        )
        if self.with_bot:
            finish()
        else:
            finish(order=tier * _TIER + seconds)

    def put_map_away(self, room: Room) -> None:
        if self.ending is not None:
            room.emit(views.MapRead())

    # Views

    def view(self, room: Room) -> views.Vault:
        return views.Vault(
            settings=self.options,
            story=END_STORY if self.ending == "escaped" else START_STORY,
            solver=self.solver,
            turn=self.turn,
            count=self.count if self.turn else self.options.count,
            sides=self.sides,
            field=self.layout,
            hint=self.hinted,
            clocks=self.clocks,
            ending=self.ending,
            seconds=self.seconds,
        )

    def private_view(self, room: Room, player: Player) -> views.Part:
        role = self.role(player)
        return views.Part(role, self.wanted if role == "solver" else None)
