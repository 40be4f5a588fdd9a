"""The working state that the engine's parts share while they apply an input."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct, json, structs

from rumpus.engine.definition import Definition
from rumpus.engine.errors import Refused
from rumpus.engine.events import Event, event_name
from rumpus.engine.randomness import KeyedRandom
from rumpus.engine.state import Call, Callback, Player, RoomState, Timer

if TYPE_CHECKING:
    from rumpus.engine.game import Game
    from rumpus.engine.room import Room


class Core:
    __slots__ = (
        "closing",
        "definition",
        "events",
        "game",
        "lobby",
        "members",
        "muted",
        "random",
        "rescheduled",
        "revision",
        "room",
        "state",
        "tick_at",
    )
    room: Room

    def __init__(self, definition: Definition, state: RoomState, game: Game) -> None:
        self.definition = definition
        self.lobby = definition.lobby(state.options)
        self.events: list[Event] = []
        self.random: KeyedRandom | None = None
        self.muted = False
        self.tick_at = 0.0
        """When the tick being applied was due, which is before `now` if an action overtook it."""
        self.revision = 0
        """Grows whenever the members, the phase or the outside calls change."""
        self.load(state, game)

    def load(self, state: RoomState, game: Game) -> None:
        self.state = state
        self.game = game
        self.members = {player.id: player for player in state.players} | state.spectators
        self.rescheduled = True
        self.closing = False

    def member(self, player_id: int) -> Player:
        if player_id not in self.members:
            raise Refused("not_in_room", "That player is not in this room.")
        return self.members[player_id]

    def change(self, player: Player, **fields: object) -> None:
        # Players are frozen so that games go through the room, which then knows that its roster changed.
        for name, value in fields.items():
            structs.force_setattr(player, name, value)
        self.revision += 1

    def hook(self, method: Callable[..., object], *args: object) -> None:
        if not self.muted:
            method(self.room, *args)

    def run_callback(self, method: str, args: bytes) -> None:
        if not self.muted:
            getattr(self.game, method)(self.room, *structs.astuple(self.definition.callback(method)(args)))

    def notice(self, notice: Struct) -> None:
        self.events.append(Event(event_name(type(notice)), notice, None))
        self.revision += 1

    def set_timer(self, key: str, timer: Timer) -> None:
        self.state.timers[key] = timer
        self.rescheduled = True

    def set_own_timer(self, name: str, seconds: float | None, player: int | None = None) -> None:
        """Sets one of the engine's timers, or with None cancels it. A dot keeps their names apart from methods'."""
        key = f".{name}{player or ''}"
        if seconds is None:
            self.cancel_timers(lambda other, _: other == key)
        else:
            self.set_timer(key, Timer(self.state.now + seconds, f".{name}", json.encode(player)))

    def cancel_timers(self, chosen: Callable[[str, Timer], bool]) -> None:
        self.state.timers = {key: timer for key, timer in self.state.timers.items() if not chosen(key, timer)}
        self.rescheduled = True

    def request(self, target: str, args: tuple[object, ...], callback: Callback) -> None:
        state = self.state
        state.last_call += 1
        state.calls[f"{state.uid}-{state.last_call}"] = Call(target, json.encode(args), callback)
        self.revision += 1
