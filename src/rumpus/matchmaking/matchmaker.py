"""The matchmaker: inputs and the time go in, and outputs come out."""

from collections.abc import Callable
from typing import Any

from rumpus.matchmaking import inputs
from rumpus.matchmaking.context import Context, Declined, Unrated
from rumpus.matchmaking.entrances import Entrances
from rumpus.matchmaking.inputs import News, Request
from rumpus.matchmaking.matches import Matches
from rumpus.matchmaking.orders import Orders
from rumpus.matchmaking.outputs import Answer, Output
from rumpus.matchmaking.parties import Parties
from rumpus.matchmaking.queues import Queues
from rumpus.matchmaking.rules import Matchmaking

# About a millisecond. What a pass leaves undone is still due, so the next pass follows at once.
_WORK_PER_PASS = 200
_WORK_PER_DEADLINE = 4


class Matchmaker:
    def __init__(self, secret: bytes, rules: Callable[[str], Matchmaking]) -> None:
        """Match ids, party codes and game servers' keys derive from `secret`. `rules` gives each game's."""
        context = self._context = Context(secret, rules)
        orders = Orders(context)
        parties = self._parties = Parties(context)
        queues = self.queues = Queues(context, parties, orders)
        matches = self.matches = Matches(context, orders)
        entrances = self._entrances = Entrances(context, parties, matches)
        servers = matches.servers
        self._handlers: dict[type[Request | News], Callable[[Any], str | None]] = {
            inputs.CreateParty: parties.create,
            inputs.JoinParty: parties.join,
            inputs.LeaveParty: lambda request: parties.leave(request.who.id),
            inputs.Queue: queues.queue,
            inputs.Unqueue: queues.unqueue,
            inputs.FindMatch: entrances.find,
            inputs.CancelFind: lambda request: entrances.cancel(request.who.id),
            inputs.CreateMatch: entrances.create,
            inputs.JoinMatch: entrances.join,
            inputs.Ready: lambda request: matches.ready(request.who.id),
            inputs.LeaveMatch: self._leave_match,
            inputs.PlayerGone: self._player_gone,
            inputs.Seated: orders.settle,
            inputs.NotSeated: orders.settle,
            inputs.Vacancies: queues.vacancies,
            inputs.RoomClosed: self._room_closed,
            inputs.ServerUp: servers.up,
            inputs.ServerGone: lambda news: servers.gone(news.server),
            inputs.ServerConfirmed: servers.confirmed,
            inputs.ServerLostPlayer: servers.lost_player,
            inputs.ServerEndedMatch: servers.ended,
        }

    @property
    def next_due(self) -> float | None:
        """When `advance` next has work."""
        return self._context.agenda.next_due

    def step(self, input: Request | News, now: float) -> list[Output]:
        outputs = self._begin(now)
        handler = self._handlers[type(input)]
        if isinstance(input, News):
            handler(input)
            return outputs
        to = (input.who.id,)
        try:
            answer = Answer(to, input.event, input.ack, party=handler(input))
        except Declined as declined:
            answer = Answer(to, input.event, input.ack, declined.code, str(declined))
        except Unrated as unrated:
            return [unrated.chore]
        return [answer, *outputs]

    def advance(self, now: float) -> list[Output]:
        """One pass: handle what is due, up to a fixed amount of work."""
        outputs, context = self._begin(now), self._context
        while context.work < _WORK_PER_PASS and (due := self.next_due) is not None and due <= now:
            context.work += _WORK_PER_DEADLINE
            context.agenda.run_next()
        return outputs

    def _begin(self, now: float) -> list[Output]:
        context = self._context
        context.now, context.work, context.outputs = now, 0, []
        return context.outputs

    def _leave_match(self, request: inputs.LeaveMatch) -> None:
        self._entrances.cancel(request.who.id)
        if request.who.id in self.matches.by_player:
            self.matches.withdraw(request.who.id, None)

    def _player_gone(self, news: inputs.PlayerGone) -> None:
        self._context.roster.withdraw(news.player, None)
        self._parties.drop(news.player)

    def _room_closed(self, news: inputs.RoomClosed) -> None:
        self.queues.room_closed(news.room)
        self.matches.room_closed(news.room)
