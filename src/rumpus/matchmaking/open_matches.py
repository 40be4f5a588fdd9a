"""The matches that a search may be offered."""

from collections.abc import Iterator
from heapq import merge
from itertools import takewhile
from math import ceil

from rumpus.matchmaking.context import Context
from rumpus.matchmaking.inputs import Terms
from rumpus.matchmaking.ladder import Ladder
from rumpus.matchmaking.match import DECIMALS, Match

# A search gives up, and makes its own match, after turning down matches with this many players in all.
_PLAYERS_EXAMINED = 1000

_Kind = tuple[str, str, int, int]


def _kind(terms: Terms, team_size: int) -> _Kind:
    return terms.game, terms.map, terms.max_players, team_size


class OpenMatches:
    def __init__(self, context: Context) -> None:
        self._context = context
        # Matches share a ladder with those whose gap is about as wide, so a walk along it knows where to stop.
        self._ladders: dict[_Kind, dict[int, Ladder]] = {}
        self._listed: dict[int, tuple[Match, float]] = {}

    def offer(self, match: Match) -> None:
        self.retract(match)
        ladders = self._ladders.setdefault(_kind(match.terms, match.team_size), {})
        if (reach := _reach(match)) not in ladders:
            ladders[reach] = Ladder()
        grade = match.grade
        ladders[reach].add(grade, match.serial)
        self._listed[match.serial] = match, grade

    def retract(self, match: Match) -> None:
        if listed := self._listed.pop(match.serial, None):
            kind, reach = _kind(match.terms, match.team_size), _reach(match)
            ladders = self._ladders[kind]
            ladders[reach].remove(listed[1], match.serial)
            if not ladders[reach]:
                del ladders[reach]
            if not ladders:
                del self._ladders[kind]

    def candidates(self, terms: Terms, team_size: int, grade: float, count: int) -> Iterator[Match]:
        """The matches with room for `count` players of this grade: nearest mean grade first, then oldest."""
        ladders = self._ladders.get(_kind(terms, team_size), {})
        examined = 0
        for _, serial in merge(*(_walk(ladder, grade, reach) for reach, ladder in ladders.items())):
            match = self._listed[serial][0]
            if match.team_for(count) is not None and match.within_gap(grade):
                yield match
            self._context.work += 1
            if (examined := examined + 1 + len(match.members)) > _PLAYERS_EXAMINED:
                return


def _reach(match: Match) -> int:
    """The match's gap, rounded up to one less than a power of two."""
    return (1 << ceil(match.gap).bit_length()) - 1


def _walk(ladder: Ladder, grade: float, reach: int) -> Iterator[tuple[float, int]]:
    rounded = ((round(distance, DECIMALS), serial) for distance, serial in ladder.nearest(grade))
    return takewhile(lambda found: found[0] <= reach, rounded)
