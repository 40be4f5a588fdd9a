"""Literature, a card game of memory for two teams."""

from rumpus import Bundle
from rumpus.games.literature.bot import LiteratureBot
from rumpus.games.literature.rules import Literature

bundle = Bundle("literature", Literature, LiteratureBot)
