"""Gathers what one room has to write down, and says how soon."""

import logging
from enum import IntEnum
from math import inf
from zlib import crc32

from msgspec import msgpack

from rumpus.engine.machine import Machine
from rumpus.runtime.hosted import Hosted
from rumpus.runtime.listing import Presence
from rumpus.store.journal import ASIDE, ASLEEP, ENDED, ERASED, LIVE, Entry, Header, Status, Stored

log = logging.getLogger("rumpus")

_encode = msgpack.Encoder().encode
_SPACING = {"strict": (8, 160), "lagged": (64, 16), "seats": (0, inf)}
"""The fewest inputs between snapshots, and the most bytes that snapshots add to each input.

A start replays what came after, and a process holds far more turn-based rooms than ticking ones.
"""
_NOTABLE = "notable"


class Need(IntEnum):
    NOTHING = 0
    SOON = 1
    """Output may go ahead of the commit."""
    NOW = 2


class Recorder:
    __slots__ = (
        "_changed",
        "_durability",
        "_header",
        "_hosted",
        "_machine",
        "_memories",
        "_personal",
        "_presence",
        "_revision",
        "_snapshot_at",
        "_snapshot_due",
        "ending",
    )

    def __init__(self, hosted: Hosted, machine: Machine, presence: Presence, stored: Stored | None) -> None:
        self._hosted = hosted
        self._machine = machine
        self._presence = presence
        self._durability = hosted.definition.durability
        self._personal = not hosted.definition.game.keep_replays
        self._header = None if stored is None else stored.header
        self._memories = {} if stored is None else dict(stored.saved.memories)
        self._changed: dict[str, bytes] = {}
        self._revision: int | None = -1
        """The room's revision at its latest entry, or None once that was its last."""
        self._snapshot_at = -1
        self._snapshot_due = 0
        self.ending: Status | None = None
        """How the room leaves this process. `LIVE` is to be carried on at once, here or elsewhere."""

    def remember(self, name: str, memory: object) -> None:
        encoded = _encode(memory)
        if self._memories.get(name) != encoded:
            self._memories[name] = self._changed[name] = encoded

    def keep_replay(self) -> None:
        """The room has had a result or a fault, so someone may want to see how."""
        self.remember(_NOTABLE, True)

    def closed(self) -> Status:
        return ENDED if _NOTABLE in self._memories and self._has_history else ERASED

    def ask_snapshot(self) -> bool:
        """Has a snapshot taken, unless the latest is up to date."""
        if self._durability == "seats" or self._snapshot_at == self._machine.core.state.number or self.ending:
            return False
        self._snapshot_due, self._revision = 0, -1
        return True

    def need(self) -> Need:
        machine = self._machine
        if machine.core.revision != self._revision or self._presence.changed or self.ending:
            return Need.NOTHING if self._revision is None else Need.NOW
        if self._durability == "seats":
            machine.steps.clear()
        if not machine.steps and not self._changed:
            return Need.NOTHING
        return Need.SOON if self._durability == "lagged" else Need.NOW

    def take(self, clock: float) -> Entry | None:
        if self._revision is None:
            return None
        machine = self._machine
        state = machine.core.state
        try:
            if self.ending or self._personal or state.number >= self._snapshot_due:
                entry = self._with_snapshot(clock)
            else:
                entry = Entry(state.code, state.epoch, clock, crc32(machine.encoded_game()), _encode(machine.steps))
        except (OverflowError, TypeError, UnicodeError):
            # Other rooms share this commit, and a snapshot stands for the inputs as well.
            log.exception("An input of room %s cannot be stored, so its replay will have a gap", state.code)
            machine.steps = []
            entry = self._with_snapshot(clock)
        machine.steps = []
        if self._changed:
            entry.memories, self._changed = self._changed, {}
        if self._presence.changed or self.ending or self._personal:
            self._presence.changed = False
            header = self._make_header(clock)
            if header != self._header or self._personal:
                entry.header = self._header = header
        self._revision = None if self.ending else machine.core.revision
        return entry

    @property
    def _has_history(self) -> bool:
        return not self._personal and self._durability != "seats"

    def _with_snapshot(self, clock: float) -> Entry:
        machine = self._machine
        state = machine.core.state
        entry = Entry(state.code, state.epoch, clock, None, None)
        # A broken room's state is trusted only if it was saved before it broke. Otherwise its steps stand for it.
        if self.ending not in (ENDED, ERASED) and (self.ending != ASIDE or machine.saved):
            entry.snapshot = machine.snapshot()
            self._snapshot_at = state.number
            fewest, most_bytes = _SPACING[self._durability]
            self._snapshot_due = state.number + max(fewest, int(len(entry.snapshot) / most_bytes))
        if machine.steps and (self._has_history or (entry.snapshot is None and self._durability != "seats")):
            entry.steps = _encode(machine.steps)
        return entry

    def _make_header(self, clock: float) -> Header:
        state, hosted, presence = self._machine.core.state, self._hosted, self._presence
        timers = state.timers.values() if self.ending == ASLEEP else ()
        return Header(
            game=hosted.name,
            version=hosted.version,
            status=self.ending or LIVE,
            listing=presence.listing,
            keys=presence.keys,
            history=self._has_history,
            personal=self._personal,
            due=min((timer.due - clock for timer in timers if not timer.wall), default=None),
            wall_due=min((state.born + timer.due for timer in timers if timer.wall), default=None),
        )
