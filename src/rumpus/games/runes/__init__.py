"""Runes: a co-operative game for a solver and an explorer."""

from pathlib import Path

from rumpus import Bundle
from rumpus.games.runes import leaderboard
from rumpus.games.runes.bot import Partner
from rumpus.games.runes.protocol import RunesRoute
from rumpus.games.runes.rules import Runes

bundle = Bundle(
    "runes", Runes, Partner, routes=[RunesRoute], web=Path(__file__).parent / "web", http=leaderboard.routes
)
