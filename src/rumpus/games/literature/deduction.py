"""What a player with a perfect memory knows of where the cards are.

A card is its place in the deck, so that the two jokers are apart. A group of seats is a bit mask.
"""

from rumpus import Struct, field
from rumpus.games.literature.deck import DECK, JOKER, SET_OF, SETS
from rumpus.games.literature.views import Asked, View

_SEATS = 8
_ANYONE = (1 << _SEATS) - 1

PLACES = {name: range(6 * index, 6 * index + 6) for index, name in enumerate(SETS)}
_COPIES = {card: [place for place, other in enumerate(DECK) if other == card] for card in DECK}


class Memory(Struct, array_like=True):
    """What the asks so far have told the whole table."""

    holders: list[int] = field(default_factory=lambda: [_ANYONE] * len(DECK))
    """The seats that may have each card."""
    least: dict[str, list[int]] = {}
    """For a set, the fewest of its cards that each seat can have."""

    def hear(self, ask: Asked) -> None:
        asker, target = 1 << ask.seat, 1 << ask.target
        least = self.least.setdefault(SET_OF[ask.card], [0] * _SEATS)
        least[ask.seat] = max(least[ask.seat], 1)
        if ask.hit:
            self.holders[_likeliest_copies(self.holders, ask.card, target)[0]] = asker
            least[ask.seat] += 1
            least[ask.target] = max(least[ask.target] - 1, 0)
        else:
            for place in _COPIES[ask.card]:
                self.holders[place] &= ~(target if ask.card == JOKER else target | asker)


class Odds:
    """The memory, narrowed down by one seat's own hand and by the size of every other."""

    def __init__(self, memory: Memory, view: View, seat: int, hand: list[str]) -> None:
        self._counts = view.counts
        self._least = {name: least for name, least in memory.least.items() if name not in view.won}
        self._live = [place for name, places in PLACES.items() if name not in view.won for place in places]
        others = sum(1 << other for other, count in enumerate(view.counts) if count and other != seat)
        self._holders = [holders & others or others for holders in memory.holders]
        for card in set(hand):
            for place in _likeliest_copies(memory.holders, card, 1 << seat)[: hand.count(card)]:
                self._holders[place] = 1 << seat
        while self._narrow():
            pass
        self._unplaced = [self._share(self._live, other, count) for other, count in enumerate(view.counts)]

    def of_set(self, name: str) -> dict[int, list[float]]:
        """For each card of a set, the chance that each seat has it. Only 0 and 1 are exact."""
        least = self._least.get(name, [0] * _SEATS)
        weights = [
            unplaced + 2 * self._share(list(PLACES[name]), seat, least[seat]) + 0.001
            for seat, unplaced in enumerate(self._unplaced)
        ]
        odds = {}
        for place in PLACES[name]:
            possible = [weight * (self._holders[place] >> seat & 1) for seat, weight in enumerate(weights)]
            odds[place] = [weight / sum(possible) for weight in possible]
        return odds

    def _split(self, places: list[int], seat: int) -> tuple[int, list[int]]:
        """How many of these cards the seat surely has, and which others it may have."""
        holders, bit = self._holders, 1 << seat
        possible = [place for place in places if holders[place] & bit]
        doubtful = [place for place in possible if holders[place] != bit]
        return len(possible) - len(doubtful), doubtful

    def _share(self, places: list[int], seat: int, count: int) -> float:
        sure, doubtful = self._split(places, seat)
        return max(count - sure, 0) / len(doubtful) if doubtful else 0

    def _narrow(self) -> bool:
        before = list(self._holders)
        for seat, count in enumerate(self._counts):
            sure, doubtful = self._split(self._live, seat)
            if sure >= count:
                for place in doubtful:
                    self._holders[place] &= ~(1 << seat)
            self._fill(self._live, seat, count)
            for name, least in self._least.items():
                if least[seat]:
                    self._fill(list(PLACES[name]), seat, least[seat])
        return before != self._holders

    def _fill(self, places: list[int], seat: int, count: int) -> None:
        """A seat that has `count` of these cards, and can have no more than that, has every one that it can."""
        sure, doubtful = self._split(places, seat)
        if sure + len(doubtful) <= count:
            for place in doubtful:
                self._holders[place] = 1 << seat


def _likeliest_copies(holders: list[int], card: str, seat: int) -> list[int]:
    """The card's copies: first those known to be at the seat, then those that may be."""
    return sorted(_COPIES[card], key=lambda place: (holders[place] != seat, not holders[place] & seat))
