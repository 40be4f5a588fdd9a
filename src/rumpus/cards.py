"""Everything that puts a card game on the card table protocol."""

from rumpus.protocols.cards.route import card_route
from rumpus.protocols.cards.table import CardTable
from rumpus.protocols.route import on

__all__ = ["CardTable", "card_route", "on"]
