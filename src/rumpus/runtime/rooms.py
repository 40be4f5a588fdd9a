"""Every room of this process. Nothing outside the runtime holds a room: it is reached by its code."""

import asyncio
import contextlib
import logging
import secrets
import time
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from random import Random

from msgspec import structs

from rumpus.codes import new_code
from rumpus.engine.errors import BrokenRoom, Refused
from rumpus.engine.inputs import Create
from rumpus.engine.machine import Machine
from rumpus.engine.state import NO_SEAT, Player
from rumpus.runtime.calls import Service
from rumpus.runtime.clock import Clock
from rumpus.runtime.commits import Commits
from rumpus.runtime.finding import WholeDirectory
from rumpus.runtime.host import Host
from rumpus.runtime.hosted import Hosted, Opened, Plan, Seat
from rumpus.runtime.idling import politely, tend
from rumpus.runtime.limits import Limits
from rumpus.runtime.peer import Peer, Renderer, Request
from rumpus.runtime.refusals import game_error, no_such_room, unavailable
from rumpus.runtime.restoring import rebuild
from rumpus.runtime.secrets import Secrets
from rumpus.runtime.tasks import Tasks
from rumpus.runtime.thinking import Thinking
from rumpus.store.directory import Directory, LocalDirectory
from rumpus.store.drivers import Unavailable
from rumpus.store.journal import ASIDE, ASLEEP, ENDED, ERASED, LIVE, Damaged, Entry, Journal, Status, Stored
from rumpus.store.retrying import RETRY_SECONDS, until_available

log = logging.getLogger("rumpus")

_MOST_WAITING = 20_000
"""How many messages may wait for rooms to be loaded, or for the journal to work again."""
_RECOVERY_SLICE = 0.005


class Rooms:
    stop_seconds = 5.0
    """How long `close` waits for the last commit."""

    def __init__(
        self,
        games: Mapping[str, Hosted],
        journal: Journal,
        wake: Callable[[], None],
        *,
        key: bytes,
        services: Mapping[str, Service],
        limits: Limits,
        paranoid: bool = False,
    ) -> None:
        """`wake` asks for one call of `commits.flush` at the end of this turn of the loop."""
        self.games = games
        self.services = services
        self.limits = limits
        self.paranoid = paranoid
        self.secrets = Secrets(key)
        self.time = asyncio.get_running_loop().time
        self.random = Random()
        self.tasks = Tasks()
        self.thinking = Thinking(self.tasks, limits.call_seconds)
        self.clock = Clock(self._advance)
        self.commits = Commits(journal, wake, self._stall)
        self.journal = journal
        self.local_directory = LocalDirectory()
        self.directory: Directory = WholeDirectory(self.local_directory, journal, self._only_stored)
        self.hosts: dict[str, Host] = {}
        """The rooms that are loaded."""
        self.aside: dict[str, str] = {}
        """Why each room that is set aside cannot run."""
        self.stalled = False
        """Whether the rooms stand still, because the journal is failing or the server is stopping."""
        self.recovered = asyncio.Event()
        """Set once every room that was running before this start has been loaded or set aside."""
        self._stopping = False
        self._stalled_at = 0.0
        self._moving = asyncio.Event()
        self._waiting: dict[str, list[Callable[[], None]]] = {}
        self._waiting_count = 0
        self._leaving: dict[str, asyncio.Event] = {}
        """Rooms whose last entry is not yet committed."""
        self._made_by: Counter[str] = Counter()
        self._creators: dict[str, str] = {}

    def start(self, idle_seconds: float) -> None:
        """Brings back the stored rooms in the background. One that is asked for sooner is loaded then."""
        for hosted in self.games.values():
            log.debug("The code of %s is version %s", hosted.name, hosted.version)
        self.tasks.start(self._recover())
        self.tasks.start(tend(self, idle_seconds))

    def game(self, name: str) -> Hosted:
        hosted = self.games.get(name.strip().lower())
        if hosted is None or not hosted.offered:
            raise Refused("no_such_game", f"There is no game {name[:64]!r}. Games: {', '.join(self.offered)}.")
        return hosted

    @property
    def offered(self) -> list[str]:
        """The games that clients may ask for."""
        return [name for name, hosted in self.games.items() if hosted.offered]

    def send(
        self, code: str, peer: Peer, kind: type[Renderer], method: str, argument: object, request: Request
    ) -> None:
        host = self.hosts.get(code)
        if host is not None and not self.stalled and not (self._waiting and code in self._waiting):
            host.handle(peer, kind, method, argument, request)
        elif self._waiting_count >= _MOST_WAITING:
            peer.answer(request, unavailable())
        else:
            self._hold(code, partial(self._deliver, code, peer, kind, method, argument, request))

    def disconnect(self, code: str, peer: Peer) -> None:
        if host := self.hosts.get(code):
            if self.stalled or code in self._waiting:
                self._hold(code, partial(host.disconnect, peer))
            else:
                host.disconnect(peer)

    async def open(self, plan: Plan, address: str | None = None, *, entering: bool = False) -> Opened:
        """Makes a room, or finds the one that holds the plan's key. Reserved seats are committed when it returns.

        With `entering`, no stranger is sent to a new room before the caller has had its turn.
        """
        try:
            host = await self._find_or_create(plan, address, entering)
        except Unavailable as error:
            log.error("A room cannot be made. %s", error)
            raise unavailable() from None
        return await self.opened(host, plan, committed=bool(plan.reserved))

    async def opened(self, host: Host, plan: Plan, *, committed: bool) -> Opened:
        members = host.machine.core.members
        seats = [self.seat(host, members[n]) for n in range(1, len(plan.reserved) + 1) if n in members]
        if committed:
            done = asyncio.Event()
            host.outbox.defer(done.set)
            host.settle()
            await done.wait()
        return Opened(host.code, seats)

    def in_turn(self, name: str, *, everywhere: bool = False) -> contextlib.AbstractAsyncContextManager[None]:
        """A lock for looking in the directory and acting on it. One process needs none, since its looks never wait."""
        return contextlib.nullcontext()

    def seat(self, host: Host, player: Player) -> Seat:
        token = self.secrets.token(host.code, host.machine.core.state.uid, player.id)
        return Seat(host.code, player.id, None if player.seat == NO_SEAT else player.seat, token)

    async def adopt(self, code: str) -> Host | None:
        """The running room, loaded from the journal if need be. None if it has ended or is set aside."""
        while code not in self.hosts and code not in self.aside and not self._stopping:
            if leaving := self._leaving.get(code):
                await leaving.wait()
                continue
            try:
                stored = await self.journal.load(code)
            except Unavailable as error:
                log.error("A room waits to be loaded. %s", error)
                await asyncio.sleep(RETRY_SECONDS)
                continue
            except Damaged as error:
                log.error("Room %s is set aside. %s", code, error)
                self.aside[code] = str(error)
                break
            if stored is None or stored.header.status == ENDED:
                break
            if code not in self.hosts and code not in self._leaving and not self._stopping:
                self._restore(stored)
        return self.hosts.get(code)

    async def put_down(self, code: str) -> list[Peer]:
        """Saves a room and unloads it, for any process to `adopt`. Gives its connections, which are told nothing."""
        host = self.hosts[code]
        host.put_down(LIVE)
        await self._leaving[code].wait()
        return list(host.links.by_peer)

    async def discard(self, code: str) -> bool:
        """Deletes a room that is set aside, and says whether there was one."""
        if leaving := self._leaving.get(code):
            await leaving.wait()
        stored = None
        with contextlib.suppress(Damaged):
            stored = await self.journal.load(code) if code in self.aside else None
        if stored is None or code not in self.aside:
            return False
        del self.aside[code]
        self._leaving[code] = gone = asyncio.Event()
        self._mark(stored, ERASED, lambda: self._leaving.pop(code).set())
        await gone.wait()
        return True

    def remove(self, host: Host) -> None:
        """For a host to call as it ends."""
        code = host.code
        del self.hosts[code]
        self.clock.forget(code)
        self._leaving[code] = asyncio.Event()
        host.outbox.defer(lambda: self._leaving.pop(code).set())
        if host.recorder.ending != ASLEEP and (creator := self._creators.pop(code, None)):
            self._made_by[creator] -= 1
            if not self._made_by[creator]:
                del self._made_by[creator]

    async def close(self) -> None:
        """Saves every room. What reaches one from now on gets no answer, so its client sends it again later."""
        self._stall(True)
        self._stopping = True
        await self.tasks.close()
        self.thinking.close()
        for host in list(self.hosts.values()):
            host.put_down(LIVE)
        self.commits.flush()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(self.stop_seconds):
                for leaving in list(self._leaving.values()):
                    await leaving.wait()
        if self._leaving:
            log.error("%d rooms could not be saved. They will go on from their last commit.", len(self._leaving))
        self.commits.close()

    async def _recover(self) -> None:
        async def stored() -> list[str]:
            return await self.journal.rooms(LIVE) + await self.journal.rooms(ASIDE)

        codes = await until_available(stored, "Rooms wait to be recovered.")
        async for code in politely(codes, _RECOVERY_SLICE):
            await self.adopt(code)
        if codes:
            aside = len(self.aside.keys() & codes)
            log.info("Rooms restored: %d. Set aside: %d.", len(codes) - aside, aside)
        self.recovered.set()

    def _restore(self, stored: Stored) -> None:
        code, header = stored.room, stored.header
        try:
            hosted = self.games.get(header.game)
            if hosted is None:
                raise BrokenRoom("Its game is not being served.")
            host = Host(self, hosted, rebuild(hosted, stored, paranoid=self.paranoid), stored)
            host.resume(stored)
        except BrokenRoom as error:
            log.error("Room %s of %s is set aside. %s", code, header.game, error)
            self.aside[code] = str(error)
            if header.status != ASIDE:
                self._mark(stored, ASIDE)
        else:
            self.hosts[code] = host
            host.settle()

    def _mark(self, stored: Stored, status: Status, done: Callable[[], None] = lambda: None) -> None:
        """Changes the status of a room that is not running."""
        saved, header = stored.saved, structs.replace(stored.header, status=status, due=None, wall_due=None)
        entry = Entry(stored.room, saved.epoch, saved.clock + stored.elapsed, saved.check, None, header=header)
        self.commits.note(entry, done)

    def _only_stored(self, code: str, game: str) -> bool:
        return game in self.games and code not in self.hosts and code not in self.aside

    def _hold(self, code: str, work: Callable[[], None]) -> None:
        if self._stopping:
            return
        if code not in self._waiting:
            self._waiting[code] = []
            self.tasks.start(self._release(code))
        self._waiting[code].append(work)
        self._waiting_count += 1

    async def _release(self, code: str) -> None:
        """Hands a room what has waited for it, in order, once it is running."""
        try:
            await self.adopt(code)
            while self.stalled:
                await self._moving.wait()
                await self.adopt(code)
        finally:
            waiting = self._waiting.pop(code)
            self._waiting_count -= len(waiting)
        for work in waiting:
            work()

    def _deliver(
        self, code: str, peer: Peer, kind: type[Renderer], method: str, argument: object, request: Request
    ) -> None:
        if host := self.hosts.get(code):
            host.handle(peer, kind, method, argument, request)
        elif code in self.aside:
            peer.answer(request, Refused("broken", "This room is kept, but cannot run until its game is mended."))
        else:
            peer.answer(request, no_such_room())

    def _stall(self, stalled: bool) -> None:
        if stalled == self.stalled or self._stopping:
            return
        self.stalled = stalled
        if stalled:
            self._stalled_at = self.time()
            self._moving.clear()
            self.clock.stop()
            return
        seconds = self.time() - self._stalled_at
        for host in list(self.hosts.values()):
            host.make_up_for(seconds)
        self._moving.set()
        self.clock.start()

    async def _find_or_create(self, plan: Plan, address: str | None, entering: bool) -> Host:
        while await self.journal.load(code := new_code()) or code in self.hosts or code in self._leaving:
            pass
        if plan.key:
            for listing in await self.directory.find(plan.key):
                await self.adopt(listing.room)
            if holders := self.local_directory.holders(plan.key):
                return self.hosts[holders[0]]
        if self.stalled:
            raise unavailable()
        return self._create(plan, address, code, entering)

    def _create(self, plan: Plan, address: str | None, code: str, entering: bool) -> Host:
        hosted = (self.games.get(plan.game) if plan.reserved else None) or self.game(plan.game)
        limits = self.limits
        if len(self.hosts) >= limits.loaded_rooms:
            raise Refused(
                "too_many_rooms", f"The server is at its limit of {limits.loaded_rooms} rooms (loaded_rooms)."
            )
        if address is not None and self._made_by[address] >= limits.rooms_per_address:
            most = limits.rooms_per_address
            raise Refused("too_many_rooms", f"One address may have {most} rooms open (rooms_per_address).")
        create = Create(
            code=code,
            seed=secrets.token_bytes(32),
            wall_time=time.time(),
            options=hosted.options(plan.options),
            password=plan.password,
            private=plan.private,
            has_bot=hosted.bot is not None,
            reserved=plan.reserved,
            bots=plan.bots,
        )
        try:
            machine = Machine.create(hosted.definition, create, paranoid=self.paranoid)
        except Refused:
            raise
        except Exception:
            log.exception("%s raised while a room was being made", hosted.name)
            raise game_error() from None
        host = self.hosts[code] = Host(self, hosted, machine)
        if address is not None:
            self._made_by[address] += 1
            self._creators[code] = address
        host.presence.promised = entering
        if plan.key:
            host.presence.bind(plan.key)
        host.settle()
        return host

    def _advance(self, code: str) -> None:
        self.hosts[code].advance()
