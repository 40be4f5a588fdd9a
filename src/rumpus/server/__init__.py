"""Puts the parts together into a running server. These names are for fitting it into a program of your own."""

from rumpus.server.accounts.hooked import Identity
from rumpus.server.api import Account, ListedRoom, NewRoom, Reservation, Rumpus, Seat, current
from rumpus.server.entry import serve, serving
from rumpus.server.loading import SetupError
from rumpus.wire import Handshake, Rejected

__all__ = [
    "Account",
    "Handshake",
    "Identity",
    "ListedRoom",
    "NewRoom",
    "Rejected",
    "Reservation",
    "Rumpus",
    "Seat",
    "SetupError",
    "current",
    "serve",
    "serving",
]
