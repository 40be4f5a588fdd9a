"""Test a game with no sockets and no waiting."""

from rumpus.testing.random_play import Fault, Played, play_randomly
from rumpus.testing.replays import Diverged
from rumpus.testing.table import Table

__all__ = ["Diverged", "Fault", "Played", "Table", "play_randomly"]
