"""Answers the questions of /admin and /metrics for one process."""

import contextlib
import mmap
import time
import unicodedata
from collections.abc import AsyncIterator
from itertools import islice
from pathlib import Path

from rumpus.matchmaking.queues import Queues
from rumpus.runtime.host import Host
from rumpus.runtime.idling import politely
from rumpus.runtime.restoring import read_steps
from rumpus.runtime.rooms import Rooms
from rumpus.server.admin import questions as q
from rumpus.server.admin.meter import Meter
from rumpus.server.admin.room import input_rows, player_rows
from rumpus.wire import Wire

_COMMITS_READ = 200


class Inspector:
    def __init__(self, rooms: Rooms, wire: Wire, queues: Queues | None) -> None:
        """Only the process that runs the matchmaker has queues."""
        self._rooms = rooms
        self._wire = wire
        self._queues = queues
        self._meter = Meter(rooms, wire.stats, lambda: queues.waiting if queues else 0)
        rooms.tasks.start(self._meter.run())

    async def answer(self, question: q.Question) -> q.Answer:
        match question:
            case q.GetStatus():
                return await self._status(question.since)
            case q.FindRooms():
                return await self._find_rooms(_folded(question.text), question.limit)
            case q.FindPlayers():
                return await self._find_players(_folded(question.text), question.limit)
            case q.Discard():
                return q.Discarded(await self._rooms.loader.discard(question.room))
            case q.GetInputs():
                owned = question.room in self._rooms.hosts
                stored = await self._rooms.journal.recent(question.room, _COMMITS_READ) if owned else []
                return q.Inputs(list(islice(input_rows(read_steps(stored)), question.limit)))

    async def alone(self, question: q.Question) -> list[q.Answer]:
        """The `AskAll` of a server that is one process."""
        return [await self.answer(question)]

    def _hosts(self) -> AsyncIterator[Host]:
        """Newest first, and without holding up play."""
        return politely(list(reversed(self._rooms.hosts.values())))

    async def _status(self, since: int | None) -> q.Status:
        rooms, meter = self._rooms, self._meter
        games = {name: q.GameCount(name) for name in rooms.games}
        async for host in self._hosts():
            count, state = games[host.hosted.name], host.machine.core.state
            count.rooms += 1
            count.spectators += len(state.spectators)
            for player in state.players:
                if player.is_bot:
                    count.bots += 1
                elif player.connected:
                    count.connected += 1
                else:
                    count.away += 1
        return q.Status(
            process=self._wire.settings.node,
            uptime=time.monotonic() - meter.started,
            cpu_seconds=time.process_time(),
            memory=_resident_bytes(),
            connections=self._wire.stats.connections,
            stalled=rooms.stalled,
            set_aside=len(rooms.aside),
            commits=rooms.commits.count,
            commit_seconds=rooms.commits.seconds,
            games=[count for count in games.values() if count.rooms or rooms.games[count.game].offered],
            queues=self._queue_rows(),
            drops=dict(self._wire.stats.drops),
            loop_lag=meter.loop_lag,
            tick_lateness=meter.tick_lateness,
            commit_time=meter.commit_time,
            points=[] if since is None else [point for point in meter.points if point.time > since],
        )

    def _queue_rows(self) -> list[q.QueueRow]:
        return [
            q.QueueRow(
                pool.game,
                pool.options,
                len(pool.tickets),
                sum(ticket.size for ticket in pool.tickets.values()),
                max(0.0, self._rooms.time() - min(ticket.since for ticket in pool.tickets.values())),
            )
            for pool in (self._queues.pools if self._queues else ())
            if pool.tickets
        ]

    async def _find_rooms(self, text: str, limit: int) -> q.FoundRooms:
        aside = (q.AsideRow(*pair) for pair in self._rooms.aside.items() if text in _folded(pair[0]))
        found = q.FoundRooms(0, [], list(islice(aside, limit)))
        async for host in self._hosts():
            core, game = host.machine.core, host.hosted.name
            state, names = core.state, [player.name for player in core.state.players]
            if not text or text in _folded("\n".join([host.code, game, state.phase, *names])):
                found.total += 1
                if len(found.rows) < limit:
                    minutes = int(host.now // 60)
                    found.rows.append(
                        q.RoomRow(host.code, game, state.phase, names, core.lobby.seats, state.private, minutes)
                    )
        return found

    async def _find_players(self, text: str, limit: int) -> q.FoundPlayers:
        found = q.FoundPlayers(0, [])
        async for host in self._hosts():
            for row in player_rows(host):
                if row.status != "bot" and (not text or text in _folded(row.name) or text == str(row.account)):
                    found.total += 1
                    if len(found.rows) < limit:
                        found.rows.append(row)
        return found


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def _resident_bytes() -> int | None:
    """Only Linux tells."""
    with contextlib.suppress(OSError):
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
    return None
