"""A Literature player that remembers every ask, and sees no hand but its own.

A game of bots ends, because each miss tells the table something new and a bot with no such ask left declares.
"""

from math import prod

from rumpus import Bot, Move, Sight, field, move
from rumpus.games.literature.deck import DECK, JOKER, SET_OF
from rumpus.games.literature.deduction import Memory, Odds
from rumpus.games.literature.rules import Literature
from rumpus.games.literature.views import Asked, Hand, View

Seeing = Sight[View, Hand]
Chances = dict[int, list[float]]


class LiteratureBot(Bot):
    memory: Memory = field(default_factory=Memory)

    def on_event(self, name: str, data: object) -> None:
        if isinstance(data, Asked):
            self.memory.hear(data)

    def think(self, sight: Seeing) -> Move | None:
        seat, hand = sight.me.seat, sight.private.hand
        if sight.view.turn != seat:
            return None
        odds = Odds(self.memory, sight.view, seat, hand)
        sets = [odds.of_set(name) for name in dict.fromkeys(SET_OF[card] for card in hand)]
        guesses = [_declaration(sight, chances) for chances in sets]
        chance, declaration = max(guesses, key=lambda guess: guess[0], default=(0, None))
        if chance == 1:
            return declaration
        return _best_ask(sight, sets) or self._hint(sight, sets) or _hand_over(sight) or declaration

    def _hint(self, sight: Seeing, sets: list[Chances]) -> Move | None:
        """An ask that must miss, but shows teammates a card that this seat lacks."""
        seat = sight.me.seat
        unsaid = [
            DECK[place]
            for chances in sets
            for place, chance in chances.items()
            if not chance[seat] and self.memory.holders[place] >> seat & 1 and DECK[place] != JOKER
        ]
        if not unsaid or not (opponents := _opponents(sight)):
            return None
        return move(Literature.ask, target=sight.random.choice(opponents), card=sight.random.choice(unsaid))


def _team(sight: Seeing) -> range:
    return range(sight.me.seat % 2, len(sight.view.counts), 2)


def _opponents(sight: Seeing) -> list[int]:
    return [seat for seat, count in enumerate(sight.view.counts) if count and seat not in _team(sight)]


def _declaration(sight: Seeing, chances: Chances) -> tuple[float, Move]:
    """The likeliest way for the team to hold a set, with the chance that it is right."""
    holders = {place: max(_team(sight), key=chance.__getitem__) for place, chance in chances.items()}
    declaration = [[DECK[place] for place in holders if holders[place] == seat] for seat in _team(sight)]
    chance = prod(chances[place][seat] for place, seat in holders.items())
    return chance, move(Literature.declare, declaration=declaration)


def _best_ask(sight: Seeing, sets: list[Chances]) -> Move | None:
    """The likeliest hit, leaning to the sets that the team is closest to winning."""
    asks = []
    opponents = _opponents(sight)
    for chances in sets:
        ours = sum(chance[seat] for chance in chances.values() for seat in _team(sight))
        asks += [
            (chance[target] + 0.03 * ours + 0.02 * sight.random.random(), target, DECK[place])
            for place, chance in chances.items()
            for target in opponents
            if chance[target]
        ]
    if not asks:
        return None
    _, target, card = max(asks)
    return move(Literature.ask, target=target, card=card)


def _hand_over(sight: Seeing) -> Move | None:
    """A teammate with more cards has less to guess."""
    counts = sight.view.counts
    fullest = max(_team(sight), key=counts.__getitem__)
    if sight.view.can_transfer and counts[fullest] > counts[sight.me.seat]:
        return move(Literature.transfer, target=fullest)
    return None
