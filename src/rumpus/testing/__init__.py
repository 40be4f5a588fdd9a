"""Test a game with no sockets and no waiting."""

from rumpus.testing.table import Table

__all__ = ["Table"]
