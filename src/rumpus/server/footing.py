"""What differs between a server that is one process and one that is a node of several."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Mapping
from typing import Any, cast

from starlette.types import ASGIApp

from rumpus.cluster.bus import Bus
from rumpus.cluster.guesses import SharedGuesses
from rumpus.cluster.matching import MatchRelay
from rumpus.cluster.mesh import Mesh
from rumpus.cluster.polls import Polls
from rumpus.cluster.rooms import ClusterRooms
from rumpus.cluster.topics import NodeLost, Topics
from rumpus.cluster.tunnels import Tunnels
from rumpus.matchmaking.inputs import Input
from rumpus.matchmaking.outputs import Notice
from rumpus.protocols.guesses import Guesses
from rumpus.protocols.match.lines import Lines
from rumpus.runtime.hosted import Hosted
from rumpus.runtime.rooms import Rooms
from rumpus.server.admin import questions as q
from rumpus.server.admin.inspector import Inspector
from rumpus.store.journal import Journal
from rumpus.store.registry import Registry
from rumpus.wire import Wire

log = logging.getLogger("rumpus")

_ANSWER_SECONDS = 3


class Alone:
    def __init__(self, wire: Wire, journal: Journal) -> None:
        self.wire = wire
        self.journal = journal
        self.polling: ASGIApp = wire.http
        self.expelled = asyncio.Event()
        """Set once the cluster has gone on without this node, which then has to start afresh."""

    def make_rooms(self, games: Mapping[str, Hosted], **settings: Any) -> Rooms:
        rooms = Rooms(games, self.journal, self.wire.wake, **settings)
        self.wire.before_flush = rooms.commits.flush
        return rooms

    def guesses(self, per_minute: int) -> Guesses:
        return Guesses(per_minute)

    def lines(self, submit: Callable[[Input], None]) -> tuple[Lines, Callable[[Notice], None]]:
        """The way to the matchmaker, and the way back from this process's own."""
        lines = Lines(submit, self.wire.settings.node)
        return lines, lines.deliver

    def ask_all(self, inspector: Inspector) -> q.AskAll:
        return inspector.alone

    def everywhere(self, topic: str, hear: Callable[[int], None]) -> Callable[[int], None]:
        """Gives the function that has every process hear an id."""
        return hear

    async def join(self) -> None:
        """Once each of the above has been called."""

    async def leave(self) -> None:
        """Once the rooms are saved."""


class Together(Alone):
    def __init__(self, wire: Wire, journal: Journal, bus: Bus, registry: Registry, release: str) -> None:
        super().__init__(wire, journal)
        self.mesh = Mesh(bus, wire.wake)
        self._registry = registry
        self._release = release
        self._topics = Topics(self.mesh)
        self._tunnels = Tunnels(self._topics, wire)
        self.polling = Polls(self._topics, wire.http, wire.settings)
        wire.ws_protocol = cast(type[asyncio.Protocol], self._tunnels.ws_protocol)
        wire.before_flush = self.mesh.flush

    def make_rooms(self, games: Mapping[str, Hosted], **settings: Any) -> Rooms:
        self._rooms = ClusterRooms(
            self._topics, self._registry, self._release, games, self.journal, self.wire.wake, **settings
        )
        self.mesh.before_flush = self._rooms.commits.flush
        return self._rooms

    def guesses(self, per_minute: int) -> Guesses:
        return SharedGuesses(per_minute, self._topics)

    def lines(self, submit: Callable[[Input], None]) -> tuple[Lines, Callable[[Notice], None]]:
        relay = MatchRelay(self._topics, submit)
        return relay.lines, relay.deliver

    def ask_all(self, inspector: Inspector) -> q.AskAll:
        ask = self._topics.question("admin", q.Question, q.Answer, inspector.answer)

        async def ask_one(node: str, question: q.Question) -> q.Answer | None:
            with contextlib.suppress(NodeLost, TimeoutError):
                async with asyncio.timeout(None if node == self.mesh.name else _ANSWER_SECONDS):
                    return await ask(node, question)
            return None

        async def ask_all(question: q.Question) -> list[q.Answer]:
            nodes = sorted([self.mesh.name, *self.mesh.others])
            return list(filter(None, await asyncio.gather(*(ask_one(node, question) for node in nodes))))

        return ask_all

    def everywhere(self, topic: str, hear: Callable[[int], None]) -> Callable[[int], None]:
        tell: Callable[[str, int], None] = self._topics.notice(topic, int, lambda _, heard: hear(heard))

        def tell_all(told: int) -> None:
            for node in (self.mesh.name, *self.mesh.others):
                tell(node, told)

        return tell_all

    async def join(self) -> None:
        await self.mesh.bus.start(self.mesh)

    async def leave(self) -> None:
        self.mesh.flush()
        await self.mesh.bus.close()
        for node in list(self.mesh.others):
            self.mesh.on_down(node)
        await self._topics.tasks.close()

    def expel(self, reason: str, *, can_save: bool = True) -> None:
        if not self.expelled.is_set():
            log.error("Node %s has to start afresh: %s.", self.mesh.name, reason)
        self.expelled.set()
        self.mesh.on_outage(True)
        if not can_save:
            self._rooms.stop_seconds = 0
