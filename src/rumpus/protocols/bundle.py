"""A game with everything that ships beside it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from rumpus.engine.bots import Bot
from rumpus.engine.game import Game

if TYPE_CHECKING:
    # These bring in the whole server, which a game's tests have no use for.
    from starlette.routing import BaseRoute

    from rumpus.protocols.context import Context
    from rumpus.protocols.route import Route


class Bundle(Struct, frozen=True):
    """A file with one Game and at most one Bot needs none of these: `rumpus serve` finds them."""

    name: str
    game: type[Game]
    bot: type[Bot] | None = None
    routes: Sequence[type[Route]] = ()
    """Adapters for protocols other than the native one."""
    web: Path | None = None
    """A folder that is served at `/games/NAME/`."""
    http: Callable[[Context], Sequence[BaseRoute]] | None = None
    """Makes further HTTP routes."""
    suggested: Mapping[str, object] = {}
    """Options that the browser lobby asks for in place of the game's defaults. The operator's come before both."""
