"""The part of every native view that describes the room itself."""

from msgspec import Struct

from rumpus.engine.core import Core
from rumpus.engine.state import Placing, Player


class RoomSummary(Struct):
    code: str
    game: str
    phase: str
    deadline: float | None
    players: list[Player]
    spectators: int
    host: int | None
    seats: int
    min_players: int
    teams: int
    start: str
    chat: bool
    has_bot: bool
    fill_with_bots: bool
    locked: bool
    private: bool
    password: bool
    result: list[Placing] | None


def summarise(game: str, core: Core, spectators: int) -> RoomSummary:
    state, lobby = core.state, core.lobby
    return RoomSummary(
        code=state.code,
        game=game,
        phase=state.phase,
        deadline=core.room.deadline,
        players=state.players,
        spectators=spectators,
        host=state.host,
        seats=lobby.seats,
        min_players=lobby.fewest,
        teams=lobby.teams,
        start=lobby.start,
        chat=lobby.chat,
        has_bot=state.has_bot,
        fill_with_bots=lobby.fill_with_bots,
        locked=state.locked,
        private=state.private,
        password=bool(state.password),
        result=state.result,
    )
