"""What the author's own code may ask of a running server."""

from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from msgspec import Struct, convert, json
from starlette.requests import HTTPConnection
from starlette.types import Scope

from rumpus.engine.inputs import Join
from rumpus.protocols.text import read_name
from rumpus.runtime.hosted import Plan
from rumpus.runtime.rooms import Rooms
from rumpus.server.accounts import AccountService
from rumpus.server.accounts.hooked import Identity
from rumpus.server.errands import Errands, ask_room
from rumpus.wire import Handshake

T = TypeVar("T")


# What the methods give are dataclasses, which a web framework can send as they are.


@dataclass(frozen=True)
class Account:
    id: int
    login: str
    """The name that other players see."""
    score: int
    is_guest: bool


@dataclass(frozen=True)
class Seat:
    room: str
    id: int
    seat: int
    token: str


@dataclass(frozen=True)
class NewRoom:
    room: str
    seats: list[Seat]
    """The reserved ones, in the order that they were asked for."""


@dataclass(frozen=True)
class ListedRoom:
    room: str
    game: str
    phase: str
    players: int
    seats: int
    open: bool
    password: bool


class Reservation(Struct, frozen=True):
    """A seat to hold, when who it is for is not all there is to say."""

    player: str | Identity | Account
    """A guest's name, one of your own users, or an account."""
    seat: int | None = None
    team: int | None = None
    args: Mapping[str, object] = {}
    """For the game's `on_join`."""


Holder = str | Identity | Account | Reservation


class Rumpus:
    """Use it on the server's own loop. What a room turns down raises `Refused`."""

    def __init__(
        self, url: str, rooms: Rooms, accounts: AccountService, handshake: Callable[[Scope], Handshake]
    ) -> None:
        self.url = url
        self._rooms = rooms
        self._accounts = accounts
        self._handshake = handshake

    async def create_room(
        self,
        game: str,
        players: Iterable[Holder] = (),
        *,
        options: Mapping[str, object] | None = None,
        bots: int = 0,
        key: str | None = None,
        private: bool = True,
        password: str | None = None,
    ) -> NewRoom:
        """Holds a seat for each player. While a room with this `key` is open, asking again gives that room."""
        if isinstance(players, str):
            raise TypeError(f"players is a list: write [{players!r}]")
        plan = Plan(
            game=game,
            options=dict(options or {}),
            password=self._rooms.secrets.digest(password),
            private=private,
            key=None if key is None else _key(key),
            reserved=tuple([await self._join(player) for player in players]),
            bots=bots,
        )
        return _as(NewRoom, await self._rooms.open(plan))

    async def reserve_seat(self, room: str, player: Holder) -> Seat:
        """Holds a seat in a room that exists, whatever its password or lock."""
        return _as(Seat, await ask_room(self._rooms, room, Errands.reserve, await self._join(player)))

    async def close_room(self, room: str) -> None:
        await ask_room(self._rooms, room, Errands.close, None)

    async def find_room(self, key: str) -> ListedRoom | None:
        """The open room that was created with this key."""
        found = await self._rooms.directory.find(_key(key))
        return _as(ListedRoom, found[0]) if found else None

    async def list_rooms(self, game: str | None = None, limit: int = 100) -> list[ListedRoom]:
        """Public rooms, those with a free seat first."""
        name = None if game is None else self._rooms.game(game).name
        return _as(list[ListedRoom], await self._rooms.directory.listed(name, limit))

    async def account(self, identity: Identity) -> Account:
        """The account that holds one of your users' ratings, history and counters."""
        return _as(Account, await self._accounts.external(str(identity.id), identity.name))

    async def user_of(self, request: HTTPConnection) -> Account | None:
        """Who sent an HTTP request, by the same rules as for a socket."""
        user = await self._accounts.identify(self._handshake(request.scope.get("rumpus.received", request.scope)))
        return None if user is None else _as(Account, user)

    async def _join(self, holder: Holder) -> Join:
        held = holder if isinstance(holder, Reservation) else Reservation(holder)
        who = await self.account(held.player) if isinstance(held.player, Identity) else held.player
        return Join(
            name=who.login if isinstance(who, Account) else read_name(who, self._rooms.limits.name_length),
            account=who.id if isinstance(who, Account) else None,
            seat=held.seat,
            team=held.team,
            args=json.encode(held.args),
            reserved=True,
        )


CURRENT: ContextVar[Rumpus] = ContextVar("rumpus")


def current() -> Rumpus:
    """The server that runs this application: in its lifespan, its handlers, and any task that they start."""
    try:
        return CURRENT.get()
    except LookupError:
        raise RuntimeError("Rumpus is not running this code: start it with `rumpus serve --app module:app`") from None


def _as(kind: type[T], found: object) -> T:
    return convert(found, kind, from_attributes=True)


def _key(key: str) -> str:
    return f"app:{key}"
