"""Puts the parts together into a running server. These names are for fitting it into a program of your own."""

from rumpus.runtime.hosted import Opened, Seat
from rumpus.server.accounts import User
from rumpus.server.accounts.hooked import Identity
from rumpus.server.api import Reservation, Rumpus, current
from rumpus.server.entry import serve, serving
from rumpus.server.loading import SetupError
from rumpus.wire import Handshake, Rejected

__all__ = [
    "Handshake",
    "Identity",
    "Opened",
    "Rejected",
    "Reservation",
    "Rumpus",
    "Seat",
    "SetupError",
    "User",
    "current",
    "serve",
    "serving",
]
