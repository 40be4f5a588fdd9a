"""Runs the matchmaker on the loop, and does its chores."""

import asyncio
import logging
import secrets
import time
from collections import deque
from collections.abc import Callable
from math import inf

from msgspec import json, structs

from rumpus.engine.results import RESULT_SERVICE
from rumpus.matchmaking import inputs, outputs
from rumpus.matchmaking.inputs import Input, Request
from rumpus.matchmaking.matchmaker import Matchmaker
from rumpus.matchmaking.outputs import Answer, Notice, Output
from rumpus.matchmaking.rules import Matchmaking
from rumpus.protocols.context import Accounts
from rumpus.protocols.match.bookings import Bookings
from rumpus.runtime.rooms import Rooms
from rumpus.store.database import Unavailable
from rumpus.store.results import Outcome, Placing

log = logging.getLogger("rumpus")

_MOST_HELD = 64
"""Requests of one connection that may wait behind a look-up of its ratings. Further ones are refused."""


class MatchService:
    """One process runs it. It knows connections only by the ids in what it is given and what it delivers."""

    def __init__(
        self, rooms: Rooms, accounts: Accounts, rules: Callable[[str], Matchmaking], deliver: Callable[[Notice], None]
    ) -> None:
        self.core = Matchmaker(secrets.token_bytes(32), rules)
        self.bookings = Bookings(rooms, self.submit)
        self._rooms = rooms
        self._accounts = accounts
        self._deliver = deliver
        self._loop = asyncio.get_running_loop()
        self._now = self._loop.time()
        self._inbox: deque[Input] = deque()
        self._busy = False
        self._closed = False
        self._held: dict[str, list[Input]] = {}
        """By connection, what it has sent since its ratings were asked for."""
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = inf

    def submit(self, given: Input) -> None:
        if not self._closed:
            self._inbox.append(given)
            self._work()

    def close(self) -> None:
        self._closed = True
        self._arm(inf)

    def _work(self, due: bool = False) -> None:
        """A chore can answer at once, and its answer has to wait for the outputs that came with that chore."""
        if self._busy:
            return
        self._busy = True
        try:
            self._now = max(self._now, self._loop.time())
            if due:
                self._carry_out(self.core.advance(self._now))
            while self._inbox:
                self._step(self._inbox.popleft())
        finally:
            self._busy = False
            if (when := self.core.next_due) is not None and when < self._timer_at:
                self._arm(when)

    def _arm(self, when: float) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer_at = when
        self._timer = None if when == inf else self._loop.call_at(when, self._wake)

    def _wake(self) -> None:
        # The loop's timers count whole milliseconds, and may ring just before their time.
        self._now = max(self._now, self._timer_at)
        self._arm(inf)
        self._work(due=True)

    def _step(self, given: Input) -> None:
        if (held := self._held.get(_sender(given))) is not None:
            if isinstance(given, Request) and len(held) >= _MOST_HELD:
                self._refuse(given, "too_fast", "Too many requests are waiting for an earlier one to finish.")
            else:
                held.append(given)
            return
        results = self.core.step(given, self._now)
        self._carry_out(results)
        if isinstance(given, inputs.Seated):
            told = {player for each in results if isinstance(each, _SEAT_NOTICES) for player in each.to}
            self.bookings.give_up(given.room, [grant for who, grant in given.grants.items() if who not in told])

    def _carry_out(self, results: list[Output]) -> None:
        for output in results:
            match output:
                case Notice():
                    self._deliver(output)
                case outputs.SeatPlayers():
                    self.bookings.seat(output)
                case outputs.WatchRoom():
                    self.bookings.watch(output.room)
                case outputs.ForgetRoom():
                    self.bookings.forget(output.room)
                case outputs.RatingsNeeded():
                    self._held[output.request.who.id] = []
                    self._rooms.tasks.start(self._add_ratings(output))
                case outputs.RecordResult():
                    self._rooms.tasks.start(self._record(output))
                case outputs.HookFailed():
                    log.error("Matchmaking's %s raised for %r\n%s", output.hook, output.game, output.traceback)

    async def _add_ratings(self, chore: outputs.RatingsNeeded) -> None:
        request = chore.request
        again: list[Input] = []
        try:
            found = {account: (await self._accounts.rating(account, chore.game)).mu for account in chore.accounts}
            again.append(structs.replace(request, ratings=request.ratings | found))
        except Exception as error:
            if not isinstance(error, Unavailable):
                log.exception("Reading ratings failed")
            self._refuse(request, "unavailable", "The server cannot read ratings just now. Try again.")
        for given in again + self._held.pop(request.who.id):
            self.submit(given)

    async def _record(self, chore: outputs.RecordResult) -> None:
        order = sorted(chore.ranks)
        players = [(who, number) for number, team in enumerate(chore.teams) for who in team]
        placings = [
            Placing(who.name or f"Player {seat + 1}", seat, team, who.account, rank=order.index(chore.ranks[team]) + 1)
            for seat, (who, team) in enumerate(players)
        ]
        outcome = Outcome(chore.game, str(chore.match), time.time(), placings)
        try:
            await self._rooms.services[RESULT_SERVICE](chore.key, chore.game, json.encode([outcome]))
        except Exception:
            log.exception("Storing the result of match %d failed", chore.match)
            message = f"Match {chore.match}: The result could not be stored. Send match_end again."
            self._deliver(Answer(chore.receipt.to, "match_end", chore.receipt.ack, "unavailable", message))
        else:
            self._deliver(chore.receipt)

    def _refuse(self, request: Request, code: str, message: str) -> None:
        self._deliver(Answer((request.who.id,), request.event, request.ack, code, message))


_SEAT_NOTICES = (outputs.Matched, outputs.MatchStarted)


def _sender(given: Input) -> str:
    if isinstance(given, Request):
        return given.who.id
    return given.player if isinstance(given, inputs.PlayerGone) else ""
