"""Every room of this process. Nothing outside the runtime holds a room: it is reached by its code."""

import asyncio
import logging
import secrets
import time
from collections import Counter
from collections.abc import Callable, Mapping
from random import Random

from rumpus.engine.errors import Refused
from rumpus.engine.inputs import Create
from rumpus.engine.machine import Machine
from rumpus.engine.state import NO_SEAT, Player
from rumpus.runtime.calls import Service
from rumpus.runtime.clock import Clock
from rumpus.runtime.commits import Commits
from rumpus.runtime.host import Host, game_error, no_such_room
from rumpus.runtime.hosted import Hosted, Opened, Plan, Seat
from rumpus.runtime.limits import Limits
from rumpus.runtime.peer import Peer, Renderer, Request
from rumpus.runtime.secrets import Secrets, new_code
from rumpus.runtime.tasks import Tasks
from rumpus.runtime.thinking import Thinking
from rumpus.store.directory import Directory, LocalDirectory
from rumpus.store.journal import Journal

log = logging.getLogger("rumpus")


class Rooms:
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
        self.commits = Commits(journal, wake)
        self.local_directory = LocalDirectory()
        self.directory: Directory = self.local_directory
        self.hosts: dict[str, Host] = {}
        self._made_by: Counter[str] = Counter()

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
        if host is None:
            peer.answer(request, no_such_room())
        else:
            host.handle(peer, kind, method, argument, request)

    def disconnect(self, code: str, peer: Peer) -> None:
        if host := self.hosts.get(code):
            host.disconnect(peer)

    async def open(self, plan: Plan, address: str | None = None) -> Opened:
        """Makes a room, or finds the one that holds the plan's key. Reserved seats are committed when it returns."""
        holders = self.local_directory.holders(plan.key) if plan.key else None
        host = self.hosts[holders[0]] if holders else self._create(plan, address)
        members = host.machine.core.members
        seats = [self.seat(host, members[n]) for n in range(1, len(plan.reserved) + 1) if n in members]
        if plan.reserved:
            committed = asyncio.Event()
            host.outbox.defer(committed.set)
            host.settle()
            await committed.wait()
        return Opened(host.code, seats)

    def seat(self, host: Host, player: Player) -> Seat:
        token = self.secrets.token(host.code, host.machine.core.state.uid, player.id)
        return Seat(host.code, player.id, None if player.seat == NO_SEAT else player.seat, token)

    def remove(self, host: Host) -> None:
        del self.hosts[host.code]
        self.clock.forget(host.code)
        if host.creator is not None:
            self._made_by[host.creator] -= 1
            if not self._made_by[host.creator]:
                del self._made_by[host.creator]

    async def close(self) -> None:
        self.clock.close()
        await self.tasks.close()
        self.thinking.close()
        self.commits.close()

    def _create(self, plan: Plan, address: str | None) -> Host:
        hosted = (self.games.get(plan.game) if plan.reserved else None) or self.game(plan.game)
        limits = self.limits
        if len(self.hosts) >= limits.loaded_rooms:
            raise Refused(
                "too_many_rooms", f"The server is at its limit of {limits.loaded_rooms} rooms (loaded_rooms)."
            )
        if address is not None and self._made_by[address] >= limits.rooms_per_address:
            most = limits.rooms_per_address
            raise Refused("too_many_rooms", f"One address may have {most} rooms open (rooms_per_address).")
        while (code := new_code()) in self.hosts or code in self.local_directory:
            pass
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
        host = self.hosts[code] = Host(self, hosted, machine, address)
        if address is not None:
            self._made_by[address] += 1
        if plan.key:
            host.presence.bind(plan.key)
        host.settle()
        return host

    def _advance(self, code: str) -> None:
        self.hosts[code].advance()
