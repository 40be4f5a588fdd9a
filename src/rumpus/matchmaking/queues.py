"""The queue: the life of a ticket, from its arrival to its seats."""

from functools import partial
from itertools import chain, islice
from statistics import fmean

from rumpus.matchmaking.context import Context, Declined
from rumpus.matchmaking.inputs import Format, NotSeated, Queue, Seated, Unqueue, Vacancies
from rumpus.matchmaking.orders import Orders, Outcome
from rumpus.matchmaking.outputs import Matched, Place, WatchRoom
from rumpus.matchmaking.parties import Parties
from rumpus.matchmaking.pool import Pool, Room
from rumpus.matchmaking.proposals import Proposal, propose
from rumpus.matchmaking.teams import Ticket, balance, heads

_WOKEN_BY_VACANCY = 8
# A pool's traffic counts matches and not arrivals, which one player could multiply by queueing over and over.
_RECENT_SECONDS = 15.0


class Queues:
    """Nothing sweeps the pools. A ticket is looked at on arrival, and next when its window could give it a match."""

    def __init__(self, context: Context, parties: Parties, orders: Orders) -> None:
        self._context = context
        self._parties = parties
        self._orders = orders
        self._pools: dict[tuple[str, str, Format], Pool] = {}
        self._pools_by_serial: dict[int, Pool] = {}
        self._pool_of: dict[int, int] = {}
        """By ticket, while it waits. The garbage collector skips a table of plain numbers."""
        self._recent: dict[int, tuple[Pool, int]] = {}
        """Each recent match's pool, and its share of that pool's traffic."""
        self._tickets: dict[str, Ticket] = {}
        """By player, until they have a seat."""
        self._rooms: dict[str, tuple[Pool, Room]] = {}
        self._looks = context.agenda.kind(self._look)
        self._fadings = context.agenda.kind(self._fade)

    @property
    def waiting(self) -> int:
        return len(self._pool_of)

    @property
    def pools(self) -> list[Pool]:
        return list(self._pools.values())

    def queue(self, request: Queue) -> None:
        context, format = self._context, request.format
        players = self._parties.led_by(request.who)
        if len(players) > format.team_size:
            raise Declined("party_too_large", f"A party in {request.game} has at most {format.team_size} players.")
        rating = fmean(context.grades(request, request.game, players))
        context.roster.clear(players)
        key = (request.game, request.options, format)
        if key not in self._pools:
            serial = next(context.serials)
            self._pools[key] = self._pools_by_serial[serial] = Pool(serial, *key)
        ticket = Ticket(next(context.serials), players, len(players), rating, context.now)
        for who in players:
            self._tickets[who.id] = ticket
            context.roster.enter(who, self)
        self._put(self._pools[key], ticket)
        self._look(ticket.serial)

    def unqueue(self, request: Unqueue) -> None:
        if request.who.id in self._tickets:
            self._context.roster.clear([request.who])

    def is_committed(self, player: str) -> bool:
        return self._tickets[player].serial not in self._pool_of

    def is_playing(self, player: str) -> bool:
        return False

    def withdraw(self, player: str, reason: str | None) -> None:
        ticket = self._tickets[player]
        if self.is_committed(player):
            # Only a lost connection gets here. Its seat is reserved already, and its party plays on.
            del self._tickets[player]
            self._context.roster.exit(next(who for who in ticket.players if who.id == player))
            return
        pool = self._take(ticket)
        self._context.tell_party_withdrawn(self._finish(ticket), player, reason)
        self._tidy(pool)

    def vacancies(self, news: Vacancies) -> None:
        if news.room in self._rooms:
            self._set_free(*self._rooms[news.room], news.free)

    def room_closed(self, code: str) -> None:
        if code in self._rooms:
            pool, room = self._rooms.pop(code)
            pool.set_free(room, ())
            pool.rooms -= 1
            self._tidy(pool)

    def _put(self, pool: Pool, ticket: Ticket) -> None:
        pool.add(ticket)
        self._pool_of[ticket.serial] = pool.serial
        self._parties.show_queued(ticket.players[0].id, pool.game)

    def _take(self, ticket: Ticket) -> Pool:
        pool = self._pools_by_serial[self._pool_of.pop(ticket.serial)]
        pool.remove(ticket)
        self._looks.cancel(ticket.serial)
        self._parties.show_queued(ticket.players[0].id, None)
        return pool

    def _finish(self, ticket: Ticket) -> list[str]:
        """Forget a ticket that is in no pool, and return those of its players who are still here."""
        present = [who for who in ticket.players if self._tickets.get(who.id) is ticket]
        for who in present:
            del self._tickets[who.id]
            self._context.roster.exit(who)
        return [who.id for who in present]

    def _tidy(self, pool: Pool) -> None:
        if pool.is_empty:
            del self._pools[pool.game, pool.options, pool.format], self._pools_by_serial[pool.serial]

    def _look(self, serial: int) -> None:
        pool, now = self._pools_by_serial[self._pool_of[serial]], self._context.now
        ticket = pool.tickets[serial]
        near = pool.around(ticket)
        self._context.work += len(near)
        match propose(pool, near, self._context.rules(pool.game), now):
            case Room() as room:
                self._backfill(pool, ticket, room)
            case Proposal() as proposal:
                self._start(pool, proposal)
            case due:
                # Others' comings and goings can bring a match nearer, so look anyway each time the wait doubles.
                self._looks.set(serial, min(due, now + max(1.0, now - ticket.since)))

    def _start(self, pool: Pool, proposal: Proposal) -> None:
        tickets = list(chain(*proposal.teams))
        rating = fmean([ticket.rating for ticket in tickets], [ticket.size for ticket in tickets])
        serials, now = self._context.serials, self._context.now
        teams = [
            team + [Ticket(next(serials), (), 1, rating, now) for _ in range(proposal.team_size - heads(team))]
            for team in proposal.teams
        ]
        if all(teams):
            teams = balance(teams)
        places = tuple(
            Place(who, number)
            for number, team in enumerate(teams)
            for ticket in team
            for who in ticket.players or [None]
        )
        for ticket in tickets:
            self._take(ticket)
        pool.orders += 1
        self._add_traffic(pool, tickets)
        self._context.work += 3 * len(places)
        free = tuple(pool.format.team_size - heads(team) for team in teams)
        then = partial(self._started, pool, tickets, rating, free)
        self._orders.place(then, pool.game, places, options=pool.options)

    def _add_traffic(self, pool: Pool, tickets: list[Ticket]) -> None:
        match, others = tickets[0].serial, max(1, heads(tickets) - 1)
        pool.traffic += others
        self._recent[match] = pool, others
        self._fadings.set(match, self._context.now + _RECENT_SECONDS)

    def _fade(self, match: int) -> None:
        pool, others = self._recent.pop(match)
        pool.traffic -= others
        self._tidy(pool)

    def _started(
        self, pool: Pool, tickets: list[Ticket], rating: float, free: tuple[int, ...], outcome: Outcome
    ) -> None:
        pool.orders -= 1
        self._deliver(tickets, outcome)
        if isinstance(outcome, Seated) and pool.format.late_join:
            room = Room(next(self._context.serials), outcome.room, rating)
            pool.rooms += 1
            self.room_closed(room.code)
            self._rooms[room.code] = pool, room
            self._set_free(pool, room, free)
            self._context.emit(WatchRoom(room.code))
        self._tidy(pool)

    def _backfill(self, pool: Pool, ticket: Ticket, room: Room) -> None:
        team = room.free.index(max(room.free))
        self._take(ticket)
        self._set_free(pool, room, tuple(n - ticket.size * (each == team) for each, n in enumerate(room.free)))
        pool.orders += 1
        places = tuple(Place(who, team) for who in ticket.players)
        then = partial(self._backfilled, pool, ticket, room)
        self._orders.place(then, pool.game, places, options=pool.options, room=room.code)

    def _backfilled(self, pool: Pool, ticket: Ticket, room: Room, outcome: Outcome) -> None:
        pool.orders -= 1
        if isinstance(outcome, NotSeated):
            pool.set_free(room, ())
        if isinstance(outcome, NotSeated) and self._is_whole(ticket):
            self._put(pool, ticket)
            self._looks.set(ticket.serial, self._context.now)
        else:
            self._deliver([ticket], outcome)
        self._tidy(pool)

    def _is_whole(self, ticket: Ticket) -> bool:
        present = all(self._tickets.get(who.id) is ticket for who in ticket.players)
        return present and self._parties.is_exactly([who.id for who in ticket.players])

    def _deliver(self, tickets: list[Ticket], outcome: Outcome) -> None:
        players = [player for ticket in tickets for player in self._finish(ticket)]
        if isinstance(outcome, NotSeated):
            self._context.tell_withdrawn(players, "no_room", outcome.message)
            return
        for player in players:
            grant = outcome.grants[player]
            self._context.emit(Matched((player,), outcome.room, grant.seat, grant.token))

    def _set_free(self, pool: Pool, room: Room, free: tuple[int, ...]) -> None:
        pool.set_free(room, free)
        if any(free):
            for ticket in islice(pool.near(room.rating, sum(free), max(free)), _WOKEN_BY_VACANCY):
                self._looks.set(ticket.serial, self._context.now)
