"""Accounts, results, leaderboards and the results webhook, with their HTTP routes."""

from rumpus.server.accounts.service import AccountService
from rumpus.server.accounts.settings import AccountSettings
from rumpus.store.accounts import User
from rumpus.store.counters import BelowFloor, CounterRefused

__all__ = ["AccountService", "AccountSettings", "BelowFloor", "CounterRefused", "User"]
