"""The class that a game's author extends."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeVar, overload

from msgspec import Struct, StructMeta

from rumpus.engine.definition import Actor, Marks, definition_of
from rumpus.engine.lobby import Lobby
from rumpus.engine.state import Player

if TYPE_CHECKING:
    from rumpus.engine.room import Room

Method = TypeVar("Method", bound=Callable[..., Any])


class _Checked(StructMeta):
    def __init__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> None:
        if any(isinstance(base, _Checked) for base in bases):
            # A type that is defined further down the file is looked up when the game is first used.
            with contextlib.suppress(NameError):
                definition_of(cls)


class Game(Struct, metaclass=_Checked, dict=True):
    """A game's rules. Its fields are its whole state, and each needs a default.

    A field named `options`, whose type is a Struct, holds what the room's creator may choose.
    """

    lobby: ClassVar[Lobby] = Lobby()
    tick_rate: ClassVar[float] = 0
    """How many times a second `on_tick` runs during play."""
    durability: ClassVar[Literal["strict", "lagged", "seats"] | None] = None
    """What survives a crash. By default `lagged` for a game that ticks, and otherwise `strict`."""
    keep_replays: ClassVar[bool] = True
    """False erases a room's inputs once it closes, for games that handle personal data."""
    version: ClassVar[int] = 0
    """Raise it when saved state needs `migrate` to fit the fields."""

    def on_join(self, room: Room, player: Player, *args: Any, **kwargs: Any) -> None:
        """A player has taken a seat. Further typed parameters come from the client's `args`. May raise Refused."""

    def on_leave(self, room: Room, player: Player) -> None:
        """A player is gone for good. If a bot took the seat over, `player.is_bot` is now true."""

    def on_drop(self, room: Room, player: Player) -> None:
        """A player's connection is lost, and their seat is kept for the grace period."""

    def on_return(self, room: Room, player: Player) -> None:
        """A player is connected again, or has arrived at a reserved seat."""

    def on_start(self, room: Room) -> None:
        """Play begins."""

    def on_tick(self, room: Room, dt: float) -> None:
        """One fixed step of `dt` seconds."""

    def on_close(self, room: Room) -> None:
        """The room is ending, for whatever reason."""

    def view(self, room: Room) -> object:
        """What everyone may see, spectators included."""
        return None

    def private_view(self, room: Room, player: Player) -> object:
        """What one seat may see besides."""
        return None

    def clear_cached(self) -> None:
        """Has every `cached_property` rebuilt when it is next read. Call it after changing what one is made from."""
        vars(self).clear()

    @classmethod
    def migrate(cls, state: dict[str, Any], version: int) -> dict[str, Any]:
        """Fits the fields that an earlier `version` saved to the present ones."""
        return state


@overload
def action(method: Method, /) -> Method: ...
@overload
def action(*, phase: str | Iterable[str] | None = None, by: Actor = "player") -> Callable[[Method], Method]: ...
def action(
    method: Method | None = None, /, *, phase: str | Iterable[str] | None = None, by: Actor = "player"
) -> Method | Callable[[Method], Method]:
    """Lets clients call a method `(self, room, player, ...)`, whose annotations check what they send.

    It is allowed during play, or only in the given phases, which may include "lobby" and "finished".
    It is for seated players, for the "host" (who may have no seat), or for "anyone", spectators too.
    """

    def mark(marked: Method) -> Method:
        phases = None if phase is None else frozenset([phase] if isinstance(phase, str) else phase)
        vars(marked)[Marks.attribute] = Marks(phases, by)
        return marked

    return mark if method is None else mark(method)
