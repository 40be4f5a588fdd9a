"""What an operator can set about the match protocol."""

from typing import Annotated

from msgspec import Meta, Struct


class MatchSettings(Struct, frozen=True, kw_only=True):
    port: int | None = None
    """A TCP port for players of the match protocol. Off by default."""
    rules: str | None = None
    """`module:Class` of a Matchmaking subclass, for every match type and game that has none of its own."""
    max_players: Annotated[int, Meta(ge=1)] = 256
    """The largest `maxUser` of a match."""


class GameServerSettings(Struct, frozen=True, kw_only=True):
    key: str | None = None
    """The secret with which an outside game server registers. With none, none can."""
    port: int | None = None
    """A TCP port for outside game servers. Off by default, and it needs the key."""

    def __post_init__(self) -> None:
        if self.key is not None and not self.key.strip():
            raise ValueError("the key is blank: give a secret, or leave the key out")
        if self.port is not None and self.key is None:
            raise ValueError("a port needs a key (--game-server-key), the secret with which game servers register")
