"""Bomberman: four corners, one survivor."""

from pathlib import Path

from rumpus import Bundle
from rumpus.games.bomberman.bot import Hunter
from rumpus.games.bomberman.protocol import GAME, GameSocket
from rumpus.games.bomberman.rules import Bomberman

bundle = Bundle(GAME, Bomberman, Hunter, routes=[GameSocket], web=Path(__file__).parent / "web")
