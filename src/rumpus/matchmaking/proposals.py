"""The queue's policy, as a function: what a ticket could be given now, or when to ask again."""

from collections.abc import Iterable, Sequence
from itertools import chain
from math import ceil, inf

from msgspec import Struct

from rumpus.matchmaking.inputs import Format
from rumpus.matchmaking.pool import Pool, Room
from rumpus.matchmaking.rules import Matchmaking, wait_for_spread
from rumpus.matchmaking.teams import Teams, Ticket, pack, spread_out


class Proposal(Struct, frozen=True):
    teams: Teams
    bots: bool = False
    """Whether bots take the seats that are left."""


def propose(pool: Pool, near: Sequence[Ticket], rules: Matchmaking, now: float) -> Room | Proposal | float:
    """For the first of these tickets: a room to join, a new match, or the time at which one of them is due."""
    ticket, format = near[0], pool.format
    due = inf
    if room := pool.room_for(ticket):
        due = ticket.since + wait_for_spread(rules, abs(room.rating - ticket.rating))
        if due <= now:
            return room
    if teams := pack(near, format.teams, format.team_size):
        ratings = [each.rating for each in chain(*teams)]
        due = min(due, _oldest(chain(*teams)) + wait_for_spread(rules, max(ratings) - min(ratings)))
        if due <= now:
            return Proposal(teams)

    # Any person within the widest window is better company than an empty seat or a bot.
    company = _within(near, rules.max_window)
    short_after = rules.short_after if format.min_seats < format.seats else None
    if short_after and format.late_join and format.min_seats <= ticket.size and not (room or pool.orders):
        # Others can drop in later, so waiting gains nothing.
        short_after = 0.0
    bots_after = rules.bots_after if format.bots else None
    for wait, bots in ((short_after, False), (bots_after, True)):
        if wait is None:
            continue
        at = _oldest(company) + wait
        if at <= now:
            teams = spread_out(company, format.teams, format.team_size) if bots else _largest_match(company, format)
            at = _oldest(chain(*teams)) + wait if teams else inf
            if teams and at <= now:
                return Proposal(teams, bots)
        due = min(due, at)
    return due


def _oldest(tickets: Iterable[Ticket]) -> float:
    return min(ticket.since for ticket in tickets)


def _within(tickets: Sequence[Ticket], window: float) -> list[Ticket]:
    low = high = tickets[0].rating
    kept = []
    for ticket in tickets:
        if max(high, ticket.rating) - min(low, ticket.rating) <= window:
            low, high = min(low, ticket.rating), max(high, ticket.rating)
            kept.append(ticket)
    return kept


def _largest_match(tickets: Sequence[Ticket], format: Format) -> Teams | None:
    """The most players that the game can start with, in teams of one size."""
    if format.teams == 1:
        teams = spread_out(tickets, 1, format.seats)
        return teams if sum(ticket.size for ticket in teams[0]) >= format.min_seats else None
    largest = min(format.team_size, sum(ticket.size for ticket in tickets) // format.teams)
    sizes = range(largest, ceil(format.min_seats / format.teams) - 1, -1)
    return next(filter(None, (pack(tickets, format.teams, size) for size in sizes)), None)
