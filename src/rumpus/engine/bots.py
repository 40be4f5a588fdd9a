"""Bots: what an author writes, and when the bots of one room get to think."""

from collections.abc import Awaitable, Callable
from functools import cache
from math import inf
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

from msgspec import Struct, json, structs

from rumpus.engine.definition import Definition
from rumpus.engine.events import Event, Reset
from rumpus.engine.machine import Machine
from rumpus.engine.state import Player

View = TypeVar("View")
Private = TypeVar("Private")

_encode = json.Encoder().encode
FASTEST_PACE = 0.1


class Move(Struct, frozen=True):
    name: str
    args: bytes


def move(action: Callable[..., object] | str, /, **args: object) -> Move:
    """The action that a bot chooses, as in `move(TicTacToe.place, cell=4)`."""
    return Move(action if isinstance(action, str) else action.__name__, _encode(args))


class Sight(Struct, Generic[View, Private]):
    """All that a bot's seat can see. These are copies, which the room's bots share."""

    me: Player
    players: list[Player]
    phase: str
    now: float
    view: View
    private: Private
    random: Random


class Bot(Struct):
    """Plays one seat. Its fields are its memory, which is saved with the room, and each needs a default."""

    pace: ClassVar[float] = 0.8
    """Seconds from a change in the room until the bot thinks. At least 0.1. An option `bot_pace` replaces it."""
    heavy: ClassVar[bool] = False
    """Whether `think` needs so much CPU that it should run in another process."""

    def on_event(self, name: str, data: Any) -> None:
        """An event that this seat may see."""

    def think(self, sight: Sight[Any, Any]) -> Move | Awaitable[Move | None] | None:
        """What to do now, if anything. It may be an `async def`."""
        raise NotImplementedError(f"{type(self).__name__} needs a method think(self, sight)")


class Bots:
    """The bots of one room. Whoever owns the room runs their `think`, outside any step."""

    __slots__ = ("_busy", "_kind", "_machine", "_random", "_seen", "_woken", "due", "seated")

    def __init__(self, machine: Machine, kind: type[Bot], random: Random) -> None:
        self._machine = machine
        self._kind = kind
        self._random = random
        self._seen = -1
        self._woken = 0.0
        self._busy: dict[int, list[Event]] = {}
        """The events that wait for each bot that is thinking."""
        self.seated: dict[int, Bot] = {}
        self.due = inf

    @property
    def resting(self) -> bool:
        return self.due == inf and not self._busy

    def follow(self, events: list[Event]) -> None:
        """Catches up with the room after it has stepped."""
        core = self._machine.core
        if core.revision != self._seen:
            self._seen = core.revision
            kept = {} if any(type(event.data) is Reset for event in events) else self.seated
            self.seated = {p.id: kept.get(p.id) or self._kind() for p in core.state.players if p.is_bot}
        if self._kind.on_event is not Bot.on_event:
            for event in events:
                for player_id in self.seated:
                    self._tell(player_id, event)
        self.rouse()

    def rouse(self) -> None:
        """Something has changed, so the bots think again after their pause."""
        if self.due == inf and self.seated and self._machine.room.playing:
            pace = getattr(getattr(self._machine.core.game, "options", None), "bot_pace", self._kind.pace)
            self.due = max(self._machine.room.now, self._woken) + max(pace, FASTEST_PACE)

    def wake(self, now: float) -> list[tuple[int, Bot, Sight[Any, Any]]]:
        """Each bot that is free to think, with what it sees. Call `rest` for each when it is done."""
        self.due, self._woken = inf, now
        machine = self._machine
        core = machine.core
        if not core.room.playing:
            return []
        copy_view, copy_private = view_decoders(core.definition)
        view = copy_view(_encode(machine.view()))
        players = {player.id: structs.replace(player) for player in core.state.players}
        everyone = list(players.values())
        turns = []
        for player_id, bot in self.seated.items():
            if player_id not in self._busy:
                private = copy_private(_encode(machine.private_view(player_id)))
                sight = Sight(players[player_id], everyone, core.state.phase, now, view, private, self._random)
                turns.append((player_id, bot, sight))
        self._busy |= {player_id: [] for player_id, _, _ in turns}
        return turns

    def rest(self, player_id: int, before: Bot, after: Bot) -> bool:
        """Ends a bot's thinking, with its memory as it now is. False if it has lost its seat meanwhile."""
        waiting = self._busy.pop(player_id)
        if self.seated.get(player_id) is not before:
            return False
        self.seated[player_id] = after
        for event in waiting:
            self._tell(player_id, event)
        return True

    def _tell(self, player_id: int, event: Event) -> None:
        if event.encoded is None or not event.reaches(player_id):
            return
        if player_id in self._busy:
            self._busy[player_id].append(event)
        else:
            kind: Any = type(event.data) if isinstance(event.data, Struct) else Any
            self.seated[player_id].on_event(event.name, json.decode(event.encoded, type=kind))


@cache
def view_decoders(definition: Definition) -> tuple[Callable[[bytes], Any], Callable[[bytes], Any]]:
    def copier(hook: str) -> Callable[[bytes], Any]:
        kind: Any = definition.returns(hook)
        return json.Decoder(Any if kind is object else kind | None if kind else None).decode

    return copier("view"), copier("private_view")
