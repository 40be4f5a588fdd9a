"""Runes: a co-operative game for a solver and an explorer."""

from rumpus import Bundle
from rumpus.games.runes import leaderboard
from rumpus.games.runes.bot import Partner
from rumpus.games.runes.protocol import RunesRoute
from rumpus.games.runes.rules import Runes

bundle = Bundle("runes", Runes, Partner, routes=[RunesRoute], http=leaderboard.routes)
