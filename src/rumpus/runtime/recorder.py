"""Gathers what one room has to write down, and says how soon."""

from enum import IntEnum

from msgspec import msgpack

from rumpus.engine.machine import Machine
from rumpus.store.journal import Entry

_encode = msgpack.Encoder().encode
_SNAPSHOT_EVERY = 1000


class Need(IntEnum):
    NOTHING = 0
    SOON = 1
    """Output may go ahead of the commit."""
    NOW = 2


class Recorder:
    __slots__ = ("_changed", "_game", "_machine", "_memories", "_revision", "_snapshot_at", "ending")

    def __init__(self, game: str, machine: Machine) -> None:
        self._game = game
        self._machine = machine
        self._memories: dict[str, bytes] = {}
        self._changed: dict[str, bytes] = {}
        self._revision = -1
        self._snapshot_at = 0
        self.ending: str | None = None

    def remember(self, name: str, memory: object) -> None:
        encoded = _encode(memory)
        if self._memories.get(name) != encoded:
            self._memories[name] = self._changed[name] = encoded

    def need(self) -> Need:
        machine = self._machine
        if machine.core.revision != self._revision or self.ending:
            return Need.NOW
        durability = machine.core.definition.durability
        if durability == "seats":
            machine.steps.clear()
        if not machine.steps and not self._changed:
            return Need.NOTHING
        return Need.SOON if durability == "lagged" else Need.NOW

    def take(self) -> Entry:
        machine = self._machine
        state = machine.core.state
        steps, machine.steps = machine.steps, []
        changed, self._changed = self._changed, {}
        self._revision = machine.core.revision
        snapshot = None
        if machine.core.definition.durability == "seats":
            steps, snapshot = [], machine.snapshot()
        elif state.number >= self._snapshot_at + _SNAPSHOT_EVERY and not self.ending:
            self._snapshot_at, snapshot = state.number, machine.snapshot()
        return Entry(state.code, self._game, state.epoch, state.number, _encode(steps), snapshot, changed, self.ending)
