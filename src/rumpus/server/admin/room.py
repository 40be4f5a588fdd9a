"""One room as the operator sees it. Its seed and its password's digest are never shown."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, json, structs

from rumpus.engine import inputs
from rumpus.engine.state import NO_SEAT, Player
from rumpus.protocols.render import Render
from rumpus.runtime.host import Host
from rumpus.runtime.peer import Link
from rumpus.server.admin.questions import InputRow, PlayerRow

_LONGEST_STATE = 200_000
_LONGEST_DETAIL = 300
_UNSHOWN = frozenset({"seed", "password", "reserved", "player", "wall_time", "code", "n"})


class TimerRow(Struct):
    name: str
    seconds: float


class RoomDetail(Struct):
    room: str
    game: str
    phase: str
    seats: int
    now: float
    number: int
    """How many inputs it has had."""
    flags: list[str]
    players: list[PlayerRow]
    timers: list[TimerRow]
    state: str
    """JSON, unless it had to be cut short or JSON cannot hold it."""
    keeps_inputs: bool


class Inspection(Render):
    __slots__ = ()

    def describe(self, link: Link, _: None) -> RoomDetail:
        host = self._host
        core = host.machine.core
        state, definition = core.state, core.definition
        flags = {"private": state.private, "password": state.password, "locked": state.locked}
        timers = sorted(state.timers.items(), key=lambda pair: pair[1].due)[:50]
        return RoomDetail(
            room=host.code,
            game=host.hosted.name,
            phase=state.phase,
            seats=core.lobby.seats,
            now=host.now,
            number=state.number,
            flags=[name for name, is_set in flags.items() if is_set],
            players=player_rows(host),
            timers=[
                TimerRow(name.lstrip(".").removesuffix("[]"), max(0.0, timer.due - host.now)) for name, timer in timers
            ],
            state=_cut(_as_text(core.game), _LONGEST_STATE),
            keeps_inputs=definition.game.keep_replays and definition.durability != "seats",
        )


def player_rows(host: Host) -> list[PlayerRow]:
    state = host.machine.core.state
    return [
        PlayerRow(
            room=host.code,
            game=host.hosted.name,
            id=player.id,
            seat=None if player.seat == NO_SEAT else player.seat,
            team=player.team,
            name=player.name,
            account=player.account,
            status=_status(player),
            is_host=player.id == state.host,
        )
        for player in (*state.players, *state.spectators.values())
    ]


def input_rows(steps: Sequence[inputs.Step]) -> Iterator[InputRow]:
    """Newest first, and without ticks."""
    for step in reversed(steps):
        given, failed = step.input, step.muted or not step.count
        if isinstance(given, inputs.Act):
            yield InputRow(step.at, given.name, given.player, _detail(given.args), failed)
        elif not isinstance(given, inputs.Tick):
            fields = structs.asdict(given)
            shown = [
                f"{name}: {_detail(value)}"
                for name, value in fields.items()
                if name not in _UNSHOWN and value is not False and value not in (None, "", b"{}")
            ]
            yield InputRow(step.at, type(given).__name__, fields.get("player"), ", ".join(shown), failed)


def _status(player: Player) -> str:
    return "bot" if player.is_bot else "connected" if player.connected else "away"


def _detail(value: object) -> str:
    return _cut(value.decode(errors="replace") if isinstance(value, bytes) else str(value), _LONGEST_DETAIL)


def _as_text(game: object) -> str:
    try:
        return json.encode(game).decode()
    except (TypeError, UnicodeError):
        return repr(game)  # JSON has no keys that are tuples.


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest] + "…"
