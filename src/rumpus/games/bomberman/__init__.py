"""Bomberman: four corners, one survivor."""

from pathlib import Path

from rumpus import Bundle
from rumpus.games.bomberman.bot import Hunter
from rumpus.games.bomberman.protocol import GAME, GameSocket
from rumpus.games.bomberman.rules import Bomberman

# The defaults are those that `/game` clients assume: a world so large that no rival is in sight.
_LIVELY = {"size": 13, "countdown": 3, "close_after": 90, "extra_bonuses": True, "grace": 15}

bundle = Bundle(GAME, Bomberman, Hunter, routes=[GameSocket], web=Path(__file__).parent / "web", suggested=_LIVELY)
