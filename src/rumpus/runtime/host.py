"""One running room: its machine, the adapters that speak for it, and its way to the commit."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from rumpus.engine.bots import Bots, Move
from rumpus.engine.errors import BrokenRoom, Refused
from rumpus.engine.events import Closed, Left
from rumpus.engine.inputs import Act, Drop, Input, Restart, Step, Wake
from rumpus.engine.machine import Machine
from rumpus.engine.results import RESULT_SERVICE
from rumpus.engine.state import CLOSED
from rumpus.runtime.calls import run_call
from rumpus.runtime.clock import RESOLUTION
from rumpus.runtime.hosted import Hosted
from rumpus.runtime.links import Links
from rumpus.runtime.listing import Presence
from rumpus.runtime.outbox import Outbox
from rumpus.runtime.peer import Link, Peer, Renderer, Request
from rumpus.runtime.recorder import Need, Recorder
from rumpus.runtime.refusals import game_error, no_such_room
from rumpus.runtime.restoring import BOTS, KEYS, memory_name, recall
from rumpus.store.journal import ASIDE, ASLEEP, Entry, Status, Stored

if TYPE_CHECKING:
    from rumpus.runtime.rooms import Rooms

log = logging.getLogger("rumpus")

_INPUTS_PER_WAKE = 64
"""Timers that keep setting each other cannot hold the loop for longer."""
_WALL_DRIFT = 5.0
"""A shorter stall is not worth an input to every room, to set its wall time right."""
_GATHERING = 10.0
"""After a restart a ticking room waits this long for its players. Socket.IO clients try again within 7.5 s."""


class Host:
    __slots__ = (
        "_awaited",
        "_calls",
        "_origin",
        "_revision",
        "_views",
        "bots",
        "code",
        "dirty",
        "hosted",
        "links",
        "machine",
        "outbox",
        "presence",
        "quiet_number",
        "quiet_since",
        "recorder",
        "renderers",
        "restored",
        "rooms",
        "storing_results",
    )

    def __init__(self, rooms: Rooms, hosted: Hosted, machine: Machine, stored: Stored | None = None) -> None:
        self.rooms = rooms
        self.hosted = hosted
        self.machine = machine
        self.code = machine.core.state.code
        self.outbox = Outbox()
        self.links = Links(self.code, self.outbox)
        self.presence = Presence(rooms.local_directory, hosted.name, machine.core)
        self.recorder = Recorder(hosted, machine, self.presence, stored)
        self.renderers: dict[type[Renderer], Renderer] = {}
        self.bots: Bots | None = None
        self.restored = stored is not None
        """Whether it was loaded from the journal."""
        self.dirty = False
        self.storing_results = False
        """Output waits for a result to be stored, since clients ask for their scores as soon as they see it."""
        self.quiet_number = -1
        self.quiet_since = 0.0
        """Since when the room's input number has been `quiet_number`."""
        self._origin = rooms.time() - machine.core.state.now
        self._awaited: list[int] = []
        """The players for whom the clock stands still after a restart."""
        self._revision = -1
        self._views: dict[int | None, Any] = {}
        self._calls: dict[str, bool] = {}
        """Each unanswered call that a commit has taken, and whether it has been started."""

    @property
    def now(self) -> float:
        return max(self.rooms.time() - self._origin, self.machine.core.state.now)

    # Coming and going

    def resume(self, stored: Stored) -> None:
        """Carries on from the journal. Raises BrokenRoom, and has then changed nothing outside this object."""
        machine = self.machine
        state = machine.core.state
        recall(self, stored.saved.memories)
        clock = max(state.now, stored.saved.clock + stored.elapsed) if state.next_tick is None else state.now
        self._origin = self.rooms.time() - clock
        if state.phase != CLOSED:
            if state.next_tick is not None:
                people = [player for player in state.players if not player.is_bot]
                self._awaited = [one.id for one in [one for one in people if one.connected] or people]
            given = (Wake if stored.header.status == ASLEEP else Restart)(time.time())
            try:
                machine.insist(given, clock, self.report)
            except Exception as error:
                raise BrokenRoom(f"It could not be started again: {error!r}") from error
        if self._awaited:
            self._origin += _GATHERING  # A room's time never goes back, so it stands still until this has passed.
        if self.bots is not None:
            self.bots.follow([])

    def make_up_for(self, seconds: float) -> None:
        """Takes a time for which the room stood still off its clock."""
        self._origin += seconds
        if seconds > _WALL_DRIFT and self.machine.core.state.phase != CLOSED:
            self.happen(Wake(time.time()))

    def is_idle_for(self, seconds: float) -> bool:
        """Whether nothing will happen in the room for this long, unless someone comes."""
        state = self.machine.core.state
        attended = any(link.renderer.keeps_awake for link in self.links.by_peer.values())
        busy = attended or self.outbox or state.calls or state.next_tick is not None
        return not busy and (self.bots is None or self.bots.resting) and self.machine.due > self.now + seconds

    def put_down(self, status: Status) -> None:
        """Ends the room in this process, with a snapshot in the next commit."""
        if status == ASLEEP:
            self._detach_all("asleep")
        self._end(status)
        self.settle()

    # What reaches the room

    def handle(self, peer: Peer, kind: type[Renderer], method: str, argument: object, request: Request) -> None:
        """Runs a method of an adapter's room half for a connection."""
        try:
            link = self.links.by_peer.get(peer) or Link(peer, self._renderer(kind))
            link.request = request
            outcome = getattr(link.renderer, method)(link, argument)
            if request.call:
                self.outbox.post(partial(peer.answer, request), outcome)
        except Exception as error:
            self.outbox.post(partial(peer.answer, request), self._refusal(error))
        self.settle()

    def disconnect(self, peer: Peer) -> None:
        if link := self.links.by_peer.get(peer):
            self._guarded(self.release, link, "disconnected")
            self.settle()

    def release(self, link: Link, reason: str) -> None:
        core = self.machine.core
        for player in self.links.detach(link, reason):
            if player in core.members and core.state.phase != CLOSED:
                self.insist(Drop(player))

    def happen(self, given: Input) -> None:
        """Applies an input that no connection sent."""
        self.insist(given)
        self.settle()

    def play(self, player: int, move: Move) -> None:
        if self.recorder.ending:
            return
        try:
            self.step(Act(player, move.name, move.args))
        except Exception as error:
            log.debug("A bot's `%s` in room %s was refused: %s", move.name, self.code, self._refusal(error))
        else:
            self.settle()

    def advance(self) -> None:
        """Runs the timers, ticks and bots that are due."""
        now = self.now + RESOLUTION
        for _ in range(_INPUTS_PER_WAKE):
            if self.recorder.ending or (due := self.machine.next_due(now)) is None:
                break
            self.insist(*due)
            self.drain()
        if self.bots is not None and self.bots.due <= now and not self.recorder.ending:
            self._guarded(self.rooms.thinking.wake, self, self.bots, now)
        self.settle()

    def step(self, given: Input) -> Any:
        if self._views:
            self._views = {}
        at = self.rooms.time() - self._origin
        try:
            result = self.machine.step(given, at)
        except Exception as error:
            if not isinstance(error, Refused):
                self.machine.steps.append(Step(at, given, 0))
            raise
        if self.bots is not None:
            self.bots.rouse()
        return result

    def insist(self, given: Input, at: float | None = None) -> None:
        """Applies an input that cannot be refused."""
        if self.recorder.ending:
            return
        self._views = {}
        try:
            self.machine.insist(given, self.now if at is None else at, self.report)
        except BrokenRoom as error:
            self.set_aside(error)
        except Exception as error:
            self.set_aside(BrokenRoom(f"{type(given).__name__} could not be applied: {error!r}"))
        if self.bots is not None:
            self.bots.rouse()

    def view(self, player: int | None = None) -> Any:
        """The public view, or a player's private one, made at most once between steps."""
        if player not in self._views:
            self._views[player] = self.machine.view() if player is None else self.machine.private_view(player)
        return self._views[player]

    def rouse_bots(self) -> None:
        if self.bots is not None:
            self.bots.rouse()
            self.settle()

    # What follows from it

    def drain(self) -> None:
        """Hands the events so far to the bots and the adapters."""
        core = self.machine.core
        while core.events:
            events, core.events = core.events, []
            if core.revision != self._revision:
                self._follow_roster()
            if self.bots is not None:
                self._guarded(self.bots.follow, events)
            for event in events:
                for renderer in self.renderers.values():
                    try:
                        renderer.on_event(event)
                    except Exception as error:
                        self.report(error)
                if event.encoded is None:
                    self._follow_notice(event.data)

    def settle(self) -> None:
        machine = self.machine
        if machine.core.events:
            self.drain()
        if machine.core.revision != self._revision:
            self._follow_roster()
        if not self.recorder.ending:
            due = machine.due if self.bots is None else min(machine.due, self.bots.due)
            self.rooms.clock.wake_by(self.code, self._origin + due)
        if not self.dirty:
            self.rooms.commits.touch(self)

    def render(self) -> Need:
        """Ends this turn's output, and says how soon the room has to be committed."""
        recorder = self.recorder
        for kind, renderer in self.renderers.items():
            try:
                renderer.on_flush()
                if renderer.memory is not None:
                    recorder.remember(memory_name(kind), renderer.memory)
            except Exception as error:
                self.report(error)
        if self.bots is not None:
            self._guarded(recorder.remember, BOTS, self.bots.seated)
        if self.presence.own_keys is not None:
            recorder.remember(KEYS, self.presence.own_keys)
        self.dirty = False
        return recorder.need()

    def take_entry(self) -> Entry | None:
        calls = self.machine.core.state.calls
        if calls or self._calls:
            self._calls = {key: self._calls.get(key, False) for key in calls}
        return self.recorder.take(self.rooms.time() - self._origin)

    def committed(self) -> None:
        rooms, calls = self.rooms, self.machine.core.state.calls
        for key, started in self._calls.items():
            if not started and key in calls and not self.recorder.ending:
                self._calls[key] = True
                rooms.tasks.start(run_call(self, key, calls[key], rooms.services, rooms.limits.call_seconds))

    def set_aside(self, error: BrokenRoom) -> None:
        log.error("Room %s of %s is set aside. %s", self.code, self.hosted.name, error, exc_info=error)
        self.machine.core.events.clear()
        self._detach_all("broken")
        self._end(ASIDE)
        # The room may have broken while its last snapshot was being taken.
        self.recorder.ending = ASIDE
        self.rooms.aside[self.code] = str(error)
        self.settle()

    def report(self, error: Exception) -> None:
        self.recorder.keep_replay()
        log.error("%s raised in room %s", self.hosted.name, self.code, exc_info=error)

    def _renderer(self, kind: type[Renderer]) -> Renderer:
        core = self.machine.core
        if core.state.phase == CLOSED or (kind.game is not None and not isinstance(core.game, kind.game)):
            raise no_such_room()
        if kind not in self.renderers:
            self.renderers[kind] = kind(self)
        return self.renderers[kind]

    def _refusal(self, error: Exception) -> Refused:
        if isinstance(error, Refused):
            return error.with_traceback(None)
        if isinstance(error, BrokenRoom):
            self.set_aside(error)
        else:
            self.report(error)
        return game_error()

    def _guarded(self, work: Callable[..., object], *args: object) -> None:
        try:
            work(*args)
        except Exception as error:
            self.report(error)

    def _follow_notice(self, notice: object) -> None:
        if type(notice) is Left:
            self._guarded(self.links.unseat, notice.player.id, notice.reason)
        elif type(notice) is Closed:
            self._detach_all(notice.reason)

    def _detach_all(self, reason: str) -> None:
        for link in list(self.links.by_peer.values()):
            self._guarded(self.links.detach, link, reason)

    def _follow_roster(self) -> None:
        core = self.machine.core
        state = core.state
        self._revision = core.revision
        if self.recorder.ending:
            return
        if (fault := self.machine.late_fault) is not None:
            self.machine.late_fault = None
            self.report(fault)
            self.recorder.ask_snapshot()
        if self._awaited and all(one not in core.members or core.members[one].connected for one in self._awaited):
            self._awaited = []
            self._origin = min(self._origin, self.rooms.time() - state.now)
        self.storing_results = any(call.target == RESULT_SERVICE for call in state.calls.values())
        if self.storing_results:
            self.recorder.keep_replay()
        if state.phase != CLOSED:
            self.presence.publish()
        else:
            self.presence.withdraw()
            if not state.calls:
                self._end(self.recorder.closed())
        if self.bots is None and self.hosted.bot is not None and any(player.is_bot for player in state.players):
            self.bots = Bots(self.machine, self.hosted.bot, self.rooms.random)

    def _end(self, ending: Status) -> None:
        if not self.recorder.ending:
            self.recorder.ending = ending
            self.storing_results = False
            self.presence.unload()
            self.rooms.remove(self)
            self.outbox.defer(self._untie)

    def _untie(self) -> None:
        """In a cycle, an ended room would stay in memory until a full collection, which is rare and stalls play."""
        self.renderers = {}
        del self.machine.core.room
