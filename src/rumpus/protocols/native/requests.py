"""What native clients send."""

from typing import Annotated

from msgspec import Meta, Raw, Struct

Count = Annotated[int, Meta(ge=0, lt=2**53)]


class Entering(Struct, kw_only=True):
    name: str | None = None
    password: str | None = None
    spectate: bool = False
    seat: Count | None = None
    args: dict[str, Raw] | None = None
    options: dict[str, object] | None = None


class Create(Entering, kw_only=True):
    game: str
    private: bool = False


class Join(Entering, kw_only=True):
    room: str | None = None
    game: str | None = None


class Resume(Struct):
    token: str | None = None
    seq: Count | None = None
    room: str | None = None
    """With no token: the room in which the connection's account has a seat."""


class Act(Struct, gc=False):
    name: str
    args: Raw = Raw(b"{}")
    n: Count | None = None


class Ready(Struct):
    ready: bool = True


class Lock(Struct):
    locked: bool = True


class Seat(Struct):
    seat: Count


class Kick(Struct):
    seat: Count | None = None
    id: Count | None = None
    """For a spectator, who has no seat."""


class Chat(Struct):
    text: str


class List(Struct):
    game: str | None = None
    mine: bool = False
