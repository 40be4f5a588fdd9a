"""A location game: the coolest robot built from junk wins."""

from rumpus import Bundle
from rumpus.games.trashbot.bot import Scavenger
from rumpus.games.trashbot.rules import Trashbot

bundle = Bundle("trashbot", Trashbot, Scavenger)
