"""A location game: the coolest robot built from junk wins."""

from pathlib import Path

from rumpus import Bundle
from rumpus.games.trashbot.bot import Scavenger
from rumpus.games.trashbot.protocol import TrashbotRoute
from rumpus.games.trashbot.rules import Trashbot

bundle = Bundle("trashbot", Trashbot, Scavenger, routes=[TrashbotRoute], web=Path(__file__).parent / "web")
