"""An async client for the native protocol. It reconnects by itself, and each action is applied once."""

from rumpus.client.connection import Client, connect
from rumpus.client.seat import Event, Seat

__all__ = ["Client", "Event", "Seat", "connect"]
