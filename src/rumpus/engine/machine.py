"""One room as a state machine: inputs go in one at a time, and one that fails leaves no trace."""

import hashlib
from collections.abc import Callable
from math import inf
from typing import Any, Final

import msgspec
from msgspec import Raw, msgpack

from rumpus.engine import acting, savable
from rumpus.engine.applying import apply
from rumpus.engine.core import Core
from rumpus.engine.definition import Definition
from rumpus.engine.errors import BrokenRoom, UnsavableState
from rumpus.engine.events import Event
from rumpus.engine.inputs import Act, Create, Fire, Input, Step, Tick
from rumpus.engine.room import Room
from rumpus.engine.state import RoomState

_encode = msgpack.Encoder().encode
_decode_state = msgpack.Decoder(RoomState).decode
_decode_snapshot = msgpack.Decoder(tuple[RoomState, Raw]).decode

TICK: Final = Tick()
CATCH_UP: Final = 5
"""A room that is more ticks behind than this skips the rest."""

_LARGE = 4096
"""State of more bytes than this is saved less often, and rolled back by replaying."""
_TAIL = 64
"""Such a room is saved after this many inputs, or KiB of their arguments."""
_FAILED_TICKS = 3


class Machine:
    __slots__ = (
        "_failed_ticks",
        "_next_timer",
        "_saved_game",
        "_saved_state",
        "_tail",
        "_tail_room",
        "core",
        "paranoid",
        "room",
        "steps",
    )

    def __init__(self, definition: Definition, state: RoomState, game: Any, *, paranoid: bool = False) -> None:
        self.core = Core(definition, state, game)
        self.room = self.core.room = Room(self.core)
        self.paranoid = paranoid
        """Compares the state with its restored copy after every input."""
        self.steps: list[Step] = []
        """Applied since the owner last took them."""
        self._tail: list[Step] = []
        self._next_timer: tuple[float, str] = (inf, "")
        self._failed_ticks = 0
        self._save()

    @classmethod
    def create(cls, definition: Definition, create: Create, *, paranoid: bool = False) -> "Machine":
        state = RoomState(
            code=create.code,
            seed=create.seed,
            uid=hashlib.blake2b(b"uid", key=create.seed, digest_size=12).hexdigest(),
            options=create.options,
            version=definition.game.version,
            born=float(create.wall_time),
            password=create.password,
            private=create.private,
            has_bot=create.has_bot,
            exhibition=create.exhibition,
        )
        machine = cls(definition, state, definition.new_game(create.options), paranoid=paranoid)
        machine.step(create, 0.0)
        return machine

    @classmethod
    def restore(cls, definition: Definition, snapshot: bytes, *, paranoid: bool = False) -> "Machine":
        state, saved = _decode_snapshot(snapshot)
        game, fields = definition.game, bytes(saved)
        if state.version > game.version:
            raise BrokenRoom(f"It was saved by version {state.version} of {game.__name__}, and this is {game.version}")
        try:
            if state.version < game.version:
                fields = _encode(game.migrate(msgpack.decode(fields), state.version))
                state.version = game.version
            return cls(definition, state, definition.decode_game(fields), paranoid=paranoid)
        except Exception as error:
            raise BrokenRoom(f"Its saved state does not fit {game.__name__}: {error}") from error

    def snapshot(self) -> bytes:
        if self._tail:
            self._save_or_break()
        return _encode((Raw(self._saved_state), Raw(self._saved_game)))

    @property
    def saved(self) -> bool:
        """Whether the latest savepoint has every input, so that a snapshot need not trust the live state."""
        return not self._tail

    def encoded_game(self) -> bytes:
        try:
            return _encode(self.core.game) if self._tail else self._saved_game
        except Exception as error:
            raise BrokenRoom(f"{self.core.definition.game.__name__} cannot be saved: {error}") from error

    def step(self, given: Input, at: float, *, muted: bool = False) -> Any:
        """Applies an input at a time on the room's clock, or raises and changes nothing.

        An action gives its result as JSON, and a join gives the player.
        """
        core = self.core
        state = core.state
        checked = None
        if type(given) is Act:
            if given.n is not None and (receipts := state.receipts.get(given.player)) and given.n <= receipts.last:
                return acting.repeat(receipts, given.n)
            checked = acting.check(core, given)
        step = Step(at, given, 1, muted)
        on_time = given is TICK and at == state.next_tick and not muted
        events, revision = len(core.events), core.revision
        try:
            self._begin(step, at)
            result = apply(core, given) if checked is None else acting.run(core, given, checked)  # type: ignore[arg-type]
            if self._tail_room <= 0 or self.paranoid:
                self._save()
            else:
                self._tail.append(step)
                self._tail_room -= 1 if checked is None else 1 + (len(given.args) >> 10)  # type: ignore[union-attr]
        except Exception:
            self._roll_back()
            del core.events[events:]
            core.revision = revision
            raise
        steps = self.steps
        if on_time and steps and (last := steps[-1]).input is TICK and not last.muted:
            steps[-1] = Step(last.at, TICK, last.count + 1)
        else:
            steps.append(step)
        return result

    def insist(self, given: Input, at: float, report: Callable[[Exception], None]) -> None:
        """Applies an input that cannot be turned down. If the game's code raises, it is applied without that code."""
        try:
            self.step(given, at)
        except BrokenRoom:
            raise
        except Exception as error:
            report(error)
            if given is TICK:
                self._failed_ticks += 1
                if self._failed_ticks >= _FAILED_TICKS:
                    raise BrokenRoom(f"{_FAILED_TICKS} ticks in a row raised {error!r}") from error
            self.step(given, at, muted=True)
        else:
            if given is TICK:
                self._failed_ticks = 0

    def replay(self, step: Step) -> None:
        """Applies a stored step again."""
        at = step.at
        for _ in range(step.count):
            self.step(TICK if type(step.input) is Tick else step.input, at, muted=step.muted)
            at = self.core.state.next_tick or at

    @property
    def due(self) -> float:
        """When the next timer or tick is, on the room's clock."""
        core = self.core
        if core.rescheduled:
            core.rescheduled = False
            self._next_timer = core.next_timer()
        timer, tick = self._next_timer[0], core.state.next_tick
        return timer if tick is None or timer < tick else tick

    def next_due(self, now: float) -> tuple[Input, float] | None:
        """The earliest timer or tick that should have run by now, with the time to run it at."""
        due = self.due
        if due > now:
            return None
        if due != self.core.state.next_tick:
            return Fire(self._next_timer[1]), now
        return TICK, max(due, now - (CATCH_UP - 1) * self.core.definition.period)

    def take_events(self) -> list[Event]:
        events, self.core.events = self.core.events, []
        return events

    def view(self) -> Any:
        return self.core.game.view(self.room)

    def private_view(self, player_id: int) -> Any:
        player = self.core.members[player_id]
        return None if player.seat < 0 else self.core.game.private_view(self.room, player)

    def _begin(self, step: Step, at: float) -> None:
        core = self.core
        state = core.state
        state.number += 1
        at = float(at)
        if at > state.now:
            state.now = at
        core.tick_at = at
        core.random = None
        core.muted = step.muted

    def _save(self) -> None:
        core = self.core
        definition = core.definition
        try:
            game = _encode(core.game)
            # Decoding here finds a value of the wrong type while the input that stored it can still be undone.
            restored = definition.decode_game(game)
        except (msgspec.MsgspecError, TypeError, OverflowError, RecursionError) as error:
            raise UnsavableState(f"{definition.game.__name__} cannot be saved: {error}") from None
        if self.paranoid:
            savable.check_value(core.game, restored, definition.game.__name__, {})
        self._saved_state = _encode(core.state)
        self._saved_game = game
        self._tail.clear()
        seldom = definition.period or definition.durability == "seats" or len(game) + len(self._saved_state) > _LARGE
        self._tail_room = _TAIL if seldom else 0

    def _save_or_break(self) -> None:
        try:
            self._save()
        except UnsavableState as error:
            raise BrokenRoom(str(error)) from error

    def _roll_back(self) -> None:
        core = self.core
        core.load(_decode_state(self._saved_state), core.definition.decode_game(self._saved_game))
        if self._tail:
            kept, core.events = core.events, []
            try:
                for step in self._tail:
                    self._begin(step, step.at)
                    apply(core, step.input)
            except Exception as error:
                raise BrokenRoom(f"An input did not replay as it first ran: {error!r}") from error
            finally:
                core.events = kept
            self._save_or_break()
