"""From tickets to teams: who fits together without splitting a party, and which sides are most even."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from msgspec import Struct

from rumpus.matchmaking.inputs import Entrant

# Both searches are exponential at worst, so both are cut short.
_BACKTRACKS = 100
_EXHAUSTIVE_TICKETS = 10


class Ticket(Struct, frozen=True, gc=False):
    serial: int
    players: tuple[Entrant, ...]
    """Empty for a bot."""
    size: int
    rating: float
    """The mean over its players."""
    since: float


Teams = list[list[Ticket]]


def pack(tickets: Sequence[Ticket], teams: int, size: int) -> Teams | None:
    """Fill every team exactly, with the first ticket and as few as possible from far down the list."""
    totals = enumerate(accumulate(ticket.size for ticket in tickets), 1)
    length = next((length for length, total in totals if total >= teams * size), None)
    if length is None or tickets[0].size > size:
        return None
    step = 1
    while (packed := _pack_from(tickets[:length], teams, size)) is None and length < len(tickets):
        length += step
        step *= 2
    return packed


def _pack_from(tickets: Sequence[Ticket], teams: int, size: int) -> Teams | None:
    # Tickets of one size are interchangeable here, so the search runs over sizes, largest first.
    spare: defaultdict[int, list[Ticket]] = defaultdict(list)
    for ticket in reversed(tickets[1:]):
        spare[ticket.size].append(ticket)
    sizes = sorted(spare, reverse=True)
    packed: Teams = [[tickets[0]], *([] for _ in range(teams - 1))]
    taken: list[tuple[int, int]] = []
    team, space, largest, backtracks = 0, size - tickets[0].size, size, 0
    while True:
        if not space:
            team, space, largest = team + 1, size, size
            if team == teams:
                return packed
        if fit := next((each for each in sizes if each <= min(space, largest) and spare[each]), None):
            taken.append((team, space))
            packed[team].append(spare[fit].pop())
            space, largest = space - fit, fit
        elif taken and (backtracks := backtracks + 1) <= _BACKTRACKS:
            team, space = taken.pop()
            ticket = packed[team].pop()
            spare[ticket.size].append(ticket)
            largest = ticket.size - 1
        else:
            return None


def spread_out(tickets: Sequence[Ticket], teams: int, size: int) -> Teams:
    """Put each ticket, while it fits, in the emptiest team."""
    spread: Teams = [[] for _ in range(teams)]
    filled = [0] * teams
    for ticket in tickets:
        team = filled.index(min(filled))
        if filled[team] + ticket.size <= size:
            spread[team].append(ticket)
            filled[team] += ticket.size
    return spread


def heads(team: Sequence[Ticket]) -> int:
    return sum(ticket.size for ticket in team)


def strength(team: Sequence[Ticket]) -> float:
    return sum(ticket.rating * ticket.size for ticket in team)


def balance(teams: Teams) -> Teams:
    """Even out teams of equal size, by dealing the strongest and the weakest again until that gains nothing."""
    teams = list(teams)
    for _ in range(len(teams) + 2 if len(teams) > 1 else 0):
        teams.sort(key=strength)
        weak, strong = teams[0], teams[-1]
        exhaustive = len(weak) + len(strong) <= _EXHAUSTIVE_TICKETS
        first, second = _best_split(weak, strong) if exhaustive else _best_swap(weak, strong)
        if abs(strength(first) - strength(second)) >= strength(strong) - strength(weak):
            break
        teams[0], teams[-1] = first, second
        if exhaustive and len(teams) == 2:
            break
    # The side with the oldest ticket comes first, so that a side says nothing about strength.
    return sorted(teams, key=lambda team: min(ticket.serial for ticket in team))


def _best_split(weak: list[Ticket], strong: list[Ticket]) -> tuple[list[Ticket], list[Ticket]]:
    first, *rest = weak + strong
    size = heads(weak)
    half = (strength(weak) + strength(strong)) / 2
    # Each side is its head count, its strength and which of the rest it has, as bits.
    sides = [(first.size, first.rating * first.size, 0)]
    for index, ticket in enumerate(rest):
        more, power, bit = ticket.size, ticket.rating * ticket.size, 1 << index
        sides += [(count + more, total + power, bits | bit) for count, total, bits in sides if count + more <= size]
    _, chosen = min((abs(total - half), bits) for count, total, bits in sides if count == size)
    return (
        [first, *(ticket for index, ticket in enumerate(rest) if chosen >> index & 1)],
        [ticket for index, ticket in enumerate(rest) if not chosen >> index & 1],
    )


def _best_swap(weak: list[Ticket], strong: list[Ticket]) -> tuple[list[Ticket], list[Ticket]]:
    lead = strength(strong) - strength(weak)
    swaps = (
        (abs(lead - 2 * (taken.rating - given.rating) * given.size), i, j)
        for i, given in enumerate(weak)
        for j, taken in enumerate(strong)
        if given.size == taken.size
    )
    weak, strong = list(weak), list(strong)
    if best := min(swaps, default=None):
        _, i, j = best
        weak[i], strong[j] = strong[j], weak[i]
    return weak, strong
