"""What an adapter's connection half can reach."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from rumpus.matchmaking.ratings import Rating
from rumpus.protocols.guesses import Guesses
from rumpus.protocols.logged_in import LoggedIn
from rumpus.runtime.rooms import Rooms
from rumpus.store.accounts import User
from rumpus.store.results import Outcome
from rumpus.wire import Handshake

Shared = TypeVar("Shared")


class Accounts(Protocol):
    def has_credentials(self, handshake: Handshake) -> bool:
        """False if there is nothing to look up, so that a guest connects without waiting."""

    async def identify(self, handshake: Handshake) -> User | None: ...

    async def user(self, account: int) -> User | None: ...

    async def rating(self, account: int | None, game: str) -> Rating: ...

    async def best(self, game: str, limit: int) -> list[Outcome]:
        """The results that were given an `order`, lowest first."""


class Context:
    def __init__(self, rooms: Rooms, accounts: Accounts, guesses: Guesses) -> None:
        self.rooms = rooms
        self.accounts = accounts
        self.guesses = guesses
        self.logged_in = LoggedIn()
        self._shared: dict[object, Any] = {}

    def share(self, value: object) -> None:
        """Makes this the one object of its class that all connections use."""
        self._shared[type(value)] = value

    def shared(self, kind: Callable[..., Shared]) -> Shared:
        found: Shared = self._shared[kind]
        return found
