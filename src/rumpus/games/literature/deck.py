"""The 54 cards, and the nine sets of six that they make."""

from collections.abc import Iterable

from rumpus import Refused

JOKER = "JOKER"

_SUITS = {"C": "Clubs", "D": "Diamonds", "S": "Spades", "H": "Hearts"}
_HALVES = {"Low": ("2", "3", "4", "5", "6", "7"), "High": ("9", "10", "J", "Q", "K", "A")}

SETS = {
    f"{half} {suit}": [rank + letter for rank in ranks]
    for letter, suit in _SUITS.items()
    for half, ranks in _HALVES.items()
} | {"Jokers": [*(f"8{letter}" for letter in _SUITS), JOKER, JOKER]}
SET_OF = {card: name for name, cards in SETS.items() for card in cards}
DECK = [card for cards in SETS.values() for card in cards]

_PLACE = {card: place for place, card in enumerate(DECK)}


def in_order(cards: Iterable[str]) -> list[str]:
    """By set, then by rank."""
    return sorted(cards, key=_PLACE.__getitem__)


def read_card(typed: str) -> str:
    card = typed.strip().upper()
    if card not in SET_OF:
        raise Refused("bad_card", f"There is no card {typed[:16]!r}. Cards are written like 2C, 10H, AS and JOKER.")
    return card


def lacks(hand: list[str], card: str) -> bool:
    """Whoever has one joker still lacks the other."""
    return hand.count(card) < (2 if card == JOKER else 1)
