"""The queue's policy, as a function: what a ticket could be given now, or when to ask again."""

from collections.abc import Iterable, Sequence
from itertools import chain
from math import inf

from msgspec import Struct

from rumpus.matchmaking.inputs import Format
from rumpus.matchmaking.pool import Pool, Room
from rumpus.matchmaking.rules import Matchmaking, wait_for_spread
from rumpus.matchmaking.teams import Teams, Ticket, heads, pack, spread_out


class Proposal(Struct, frozen=True):
    teams: Teams
    team_size: int
    """Bots make up the teams that have fewer."""


def propose(pool: Pool, near: Sequence[Ticket], rules: Matchmaking, now: float) -> Room | Proposal | float:
    """For the first of these tickets: a room to join, a new match, or the time at which one of them is due."""
    ticket, format = near[0], pool.format
    due = inf
    if room := pool.room_for(ticket):
        due = ticket.since + wait_for_spread(rules, abs(room.rating - ticket.rating), pool.pace)
        if due <= now:
            return room
    if teams := pack(near, format.teams, format.team_size):
        ratings = [each.rating for each in chain(*teams)]
        due = min(due, _oldest(chain(*teams)) + wait_for_spread(rules, max(ratings) - min(ratings), pool.pace))
        if due <= now:
            return Proposal(teams, format.team_size)

    # Any person within the widest window is better company than an empty seat or a bot.
    company = _within(near, rules.max_window)
    short_after = rules.short_after if format.min_seats < format.seats else None
    if short_after and format.late_join and format.min_seats <= ticket.size and not (room or pool.orders):
        # Others can drop in later, so waiting gains nothing.
        short_after = 0.0
    for wait, make in ((short_after, _short_handed), (format.bots_after, _with_bots)):
        if wait is None:
            continue
        at = _oldest(company) + wait
        if at <= now:
            proposal = make(company, format)
            at = _oldest(chain(*proposal.teams)) + wait if proposal else inf
            if proposal and at <= now:
                return proposal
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


def _short_handed(tickets: Sequence[Ticket], format: Format) -> Proposal | None:
    """The most players that the game can start with, in teams of one size."""
    for size in range(min(format.team_size, heads(tickets) // format.teams), 0, -1):
        if format.allows(size * format.teams) and (teams := pack(tickets, format.teams, size)):
            return Proposal(teams, size)
    if format.late_join and format.allows(tickets[0].size):
        # Those who drop in will even the teams out.
        return Proposal(spread_out(tickets[:1], format.teams, format.team_size), 0)
    return None


def _with_bots(tickets: Sequence[Ticket], format: Format) -> Proposal:
    """Everyone who fits. A game that comes in several sizes gets the smallest that holds them."""
    teams = spread_out(tickets, format.teams, format.team_size)
    sizes = (size // format.teams for size in format.sizes)
    return Proposal(teams, min((size for size in sizes if size >= max(map(heads, teams))), default=format.team_size))
