"""Literature, a card game of memory for two teams."""

from pathlib import Path

from rumpus import Bundle
from rumpus.cards import card_route
from rumpus.games.literature.bot import LiteratureBot
from rumpus.games.literature.protocol import LiteratureTable
from rumpus.games.literature.rules import Literature

bundle = Bundle(
    "literature",
    Literature,
    LiteratureBot,
    routes=[card_route("literature", LiteratureTable)],
    web=Path(__file__).parent / "web",
)
