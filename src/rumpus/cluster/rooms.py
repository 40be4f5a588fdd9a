"""Every room of the cluster, behind the interface of one process's rooms."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec import Struct, json

from rumpus.cluster.placement import Placement
from rumpus.cluster.topics import NodeLost, Topics
from rumpus.cluster.turns import Turns
from rumpus.cluster.visitors import Visitors
from rumpus.cluster.visits import Visits
from rumpus.codes import is_code, new_code
from rumpus.engine.errors import Refused
from rumpus.runtime.host import Host
from rumpus.runtime.hosted import Opened, Plan
from rumpus.runtime.idling import politely
from rumpus.runtime.peer import Peer, Renderer, Request
from rumpus.runtime.refusals import no_such_room, server_error, unavailable
from rumpus.runtime.rooms import Rooms
from rumpus.store.drivers import Unavailable
from rumpus.store.registry import Registry

log = logging.getLogger("rumpus")

_RETRY_SECONDS = 0.1
_PROMISE_SECONDS = 2
_ROUNDS_PER_SWEEP = 10
_MOST_SEEKING = 20_000
_CONGESTED = 8 << 20
"""Requests for a node's rooms are refused while this many bytes wait for it."""


class _Order(Struct):
    plan: Plan
    address: str | None
    entering: bool
    holder: str | None = None
    """The room that already holds the plan's key."""


class ClusterRooms(Rooms):
    def __init__(self, topics: Topics, registry: Registry, release: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.directory = self._registry = registry
        self._mesh = mesh = topics.mesh
        self.visits = Visits(mesh)
        self.visitors = Visitors(mesh, super().send, super().disconnect)
        self._far = self.visits.rooms
        self._seeking: dict[str, list[Callable[[str | None], None]]] = {}
        """By room, what waits for the name of its owner."""
        self._seeking_count = 0
        self._congested: set[str] = set()
        self._placement = Placement(topics, release, self.hosts.__len__)
        self._turns = Turns(registry)
        self._ask_to_open = topics.question("open", _Order, Opened, self._take_order, json)
        self._changed = asyncio.Event()
        self._journal_failing = self._cut_off = False
        mesh.when_up.append(lambda _: self._changed.set())
        mesh.when_down.append(lambda _: self._changed.set())
        mesh.when_out.append(self._on_outage)

    def start(self, idle_seconds: float) -> None:
        super().start(idle_seconds)
        self._placement.report()
        self.tasks.start(self._inherit())
        self.tasks.start(self._keep_up())

    def send(
        self, code: str, peer: Peer, kind: type[Renderer], method: str, argument: object, request: Request
    ) -> None:
        if room := self._far.get(code):
            if self._congested and room.line.node in self._congested:
                peer.answer(request, _overloaded())
            else:
                self.visits.send(room, peer, kind, method, argument, request)
        elif code in self.hosts and code not in self._seeking:
            Rooms.send(self, code, peer, kind, method, argument, request)
        elif not is_code(code):
            peer.answer(request, no_such_room())
        elif self._seeking_count >= _MOST_SEEKING:
            peer.answer(request, _overloaded())
        elif not self.stopping:
            if code not in self._seeking:
                self._seeking[code] = []
                self.tasks.start(self._seek(code))
            self._seeking[code].append(partial(self._send_to, code, peer, kind, method, argument, request))
            self._seeking_count += 1

    def disconnect(self, code: str, peer: Peer) -> None:
        if room := self._far.get(code):
            self.visits.disconnect(room, peer)
        elif code in self._seeking:
            self._seeking[code].append(lambda _: self.disconnect(code, peer))
            self._seeking_count += 1
        else:
            super().disconnect(code, peer)

    async def open(self, plan: Plan, address: str | None = None, *, entering: bool = False) -> Opened:
        order = _Order(plan, address, entering)
        try:
            if found := await self._existing(order):
                return found
            try:
                return await self._ask_to_open(self._placement.choose(), order)
            except NodeLost:
                return await self._take_order(order)
        except Unavailable as error:
            log.error("A room cannot be made. %s", error)
            raise unavailable() from None

    def in_turn(self, name: str, *, everywhere: bool = False) -> contextlib.AbstractAsyncContextManager[None]:
        return self._turns.everywhere(name) if everywhere else self._turns.here(name)

    async def close(self) -> None:
        await self._turns.close()
        await super().close()

    # Reaching a room

    async def _owner(self, code: str) -> str | None:
        """Waits while the owner is down, or the registry is."""
        while True:
            with contextlib.suppress(Unavailable):
                owner = await self._registry.owner(code)
                if owner is None or owner == self._mesh.name or owner in self._mesh.others:
                    return owner
            await asyncio.sleep(_RETRY_SECONDS)

    async def _seek(self, code: str) -> None:
        try:
            owner = await self._owner(code)
        finally:
            waiting = self._seeking.pop(code)
            self._seeking_count -= len(waiting)
        for work in waiting:
            work(owner)

    def _send_to(
        self,
        code: str,
        peer: Peer,
        kind: type[Renderer],
        method: str,
        argument: object,
        request: Request,
        owner: str | None,
    ) -> None:
        if owner is None:
            peer.answer(request, no_such_room())
        elif owner == self._mesh.name:
            super().send(code, peer, kind, method, argument, request)
        else:
            try:
                self.visits.send(self.visits.room(code, owner), peer, kind, method, argument, request)
            except Exception:
                log.exception("The argument of %s.%s cannot be sent to another process", kind.__name__, method)
                peer.answer(request, server_error())

    # Making one

    async def _existing(self, order: _Order) -> Opened | None:
        if not order.plan.key or not (holders := await self._registry.find(order.plan.key)):
            return None
        code = holders[0].room
        if not order.plan.reserved:
            return Opened(code, [])
        owner = await self._owner(code)
        return await self._ask_to_open(owner, _Order(order.plan, None, False, code)) if owner else None

    async def _take_order(self, order: _Order) -> Opened:
        # Even if the asker is lost, the key stays locked until its room is stored.
        return await asyncio.shield(self._fill(order))

    async def _fill(self, order: _Order) -> Opened:
        plan = order.plan
        try:
            if order.holder is not None:
                if (host := await self.adopt(order.holder)) is None:
                    raise no_such_room()
                return await self.opened(host, plan, committed=True)
            async with self._turns.everywhere(f"key:{plan.key}") if plan.key else contextlib.nullcontext():
                # Other nodes find a room by what is stored of it.
                return await self._existing(order) or await self.opened(await self._make(order), plan, committed=True)
        except Unavailable as error:
            log.error("A room cannot be made. %s", error)
            raise unavailable() from None

    async def _make(self, order: _Order) -> Host:
        if self.stopping:
            raise NodeLost
        while self._in_use(code := new_code()) or not await self._registry.reserve(code):
            pass
        try:
            if self.stalled:
                raise NodeLost if self.stopping else unavailable()
            return self._maker.create(order.plan, order.address, code, order.entering)
        except Refused:
            await self._registry.release(code)
            raise

    def _advance(self, code: str) -> None:
        """A new room's timers wait a little for its maker, who is a commit and perhaps a node away."""
        host = self.hosts[code]
        if host.presence.promised and not host.links.by_peer and host.now < _PROMISE_SECONDS:
            self.clock.wake_by(code, self.time() + _RETRY_SECONDS)
        else:
            host.advance()

    # Upkeep

    def _stall(self, stalled: bool) -> None:
        self._journal_failing = stalled
        super()._stall(stalled or self._cut_off)

    def _on_outage(self, out: bool) -> None:
        """Nobody loses on time because their moves cannot get through."""
        self._cut_off = out
        self._stall(self._journal_failing)

    async def _inherit(self) -> None:
        """Whenever nodes come or go, takes this node's share of the running rooms that have no owner."""
        while True:
            self._changed.clear()
            try:
                codes = await self._registry.inherit()
            except Unavailable:
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            if codes := [code for code in codes if code not in self.hosts and code not in self.aside]:
                async for code in politely(codes):
                    await self.adopt(code)
                log.info("Rooms taken over from other nodes: %d.", len(codes))
            await self._changed.wait()

    async def _keep_up(self) -> None:
        bus = self._mesh.bus
        while True:
            for _ in range(_ROUNDS_PER_SWEEP):
                await asyncio.sleep(1)
                self._placement.measure()
                self._congested = {node for node in self._mesh.others if bus.unsent(node) > _CONGESTED}
            if not self.stalled:
                self.visits.sweep()


def _overloaded() -> Refused:
    return Refused("unavailable", "The room cannot be reached just now. Try again shortly.")
