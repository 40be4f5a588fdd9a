"""How a game's rooms are filled, started and given up."""

from typing import Literal, get_args

from msgspec import Struct

from rumpus.engine.errors import DefinitionError

StartRule = Literal["host", "ready", "full", "open"]


class Lobby(Struct, frozen=True, kw_only=True):
    """A field of the game's `options` that has the name of one of these replaces it for that room."""

    seats: int = 2
    min_players: int | None = None
    """The fewest that may start. By default all the seats, or one in an open room."""
    sizes: tuple[int, ...] = ()
    """The only numbers of players that may start, if some in between may not. Seats close up to fit."""
    teams: int = 0
    """Seats take turns between this many teams: seat 0 is in team 0, seat 1 in team 1, and so on."""
    start: StartRule = "host"
    """When the host says so, when all are ready, when every seat is taken, or at creation."""
    late_join: bool = False
    """Whether a free seat can be taken during play. In an open room it always can."""
    fill_with_bots: bool = False
    """Bots make up the numbers when the host starts, and take over from a player who leaves during play."""
    bots_after: float | None = None
    """Seconds in the matchmaking queue after which bots take the seats that are still free."""
    grace: float | None = 60
    """Seconds for which a dropped player keeps their seat once play has begun. None is for ever."""
    lobby_grace: float | None = 60
    """The same before the start, and for spectators."""
    abandon: float | None = 300
    """Seconds with nobody connected after which the room closes. None is never."""
    linger: float = 300
    """Seconds for which a finished room stays, to show its result and offer a rematch."""
    chat: bool = True
    spectators: int = 1000
    unique_names: bool = False

    def __post_init__(self) -> None:
        if self.start not in get_args(StartRule):
            raise DefinitionError(f"Lobby start is {self.start!r}: write one of {get_args(StartRule)}")
        if not 1 <= self.fewest <= self.seats or any(size > self.seats for size in self.sizes):
            raise DefinitionError("A Lobby needs 1 <= min_players <= seats, and no size above seats")

    @property
    def fewest(self) -> int:
        if self.sizes:
            return min(self.sizes)
        if self.min_players is not None:
            return self.min_players
        return 1 if self.start == "open" else self.seats

    def size_for(self, players: int) -> int:
        """The smallest game that holds this many players."""
        allowed = self.sizes or range(self.fewest, self.seats + 1)
        return min((size for size in allowed if size >= players), default=self.seats)
