"""A game as this server offers it."""

import hashlib
from collections.abc import Mapping

from msgspec import Struct

from rumpus.engine.bots import Bot
from rumpus.engine.definition import Definition
from rumpus.engine.inputs import Join
from rumpus.runtime.versions import code_version


class Hosted(Struct, frozen=True):
    name: str
    definition: Definition
    bot: type[Bot] | None = None
    defaults: Mapping[str, object] = {}
    """The operator's options, which a room's creator may replace."""
    offered: bool = True
    """False if no client may ask for it, and only the server makes its rooms."""

    @property
    def version(self) -> str:
        return code_version(self.definition.game)

    def options(self, chosen: Mapping[str, object]) -> bytes:
        return self.definition.read_options({**self.defaults, **chosen})


class Plan(Struct, frozen=True, kw_only=True):
    """A room to be made."""

    game: str
    options: dict[str, object] = {}
    password: str = ""
    """A digest, from `Secrets.digest`."""
    private: bool = False
    """A private room is not listed, and is joined only by its code."""
    key: str | None = None
    """If a room already holds this key, that one is given and none is made."""
    reserved: tuple[Join, ...] = ()
    """Seats for players who come later with their tokens. Play starts once all have come."""
    bots: int = 0


class Seat(Struct, frozen=True):
    room: str
    id: int
    seat: int | None
    token: str


class Opened(Struct, frozen=True):
    room: str
    seats: list[Seat]
    """The reserved ones, in the plan's order."""


def options_digest(options: bytes) -> str:
    return hashlib.blake2b(options, digest_size=8).hexdigest()
