"""What a page needs to know of each game: the answer of `/api/games`."""

import inspect
import re
from typing import Any

from msgspec import Struct, json

from rumpus.protocols.bundle import Bundle
from rumpus.runtime.hosted import Hosted

_FILES = ("game.js", "game.css", "rules.html", "cover.svg", "index.html")


class Entry(Struct):
    name: str
    title: str
    description: str
    seats: int
    min_players: int
    sizes: tuple[int, ...]
    teams: int
    start: str
    has_bot: bool
    bots_after: float | None
    spectators: int
    options: dict[str, Any]
    """A JSON Schema for each option."""
    defaults: dict[str, Any]
    """The options of a room whose creator chooses none."""
    suggested: dict[str, object]
    """Those that the lobby asks for instead."""
    files: list[str]
    """Which of the files that the lobby looks for are at `/games/NAME/`."""


def describe(bundle: Bundle, hosted: Hosted) -> Entry:
    game, lobby, kind = bundle.game, bundle.game.lobby, hosted.definition.options
    named_alike = game.__name__.lower() == hosted.name
    return Entry(
        name=hosted.name,
        title=re.sub(r"(?<=[a-z])(?=[A-Z])", " ", game.__name__) if named_alike else hosted.name.title(),
        description=" ".join(inspect.cleandoc(game.__doc__ or "").partition("\n\n")[0].split()),
        seats=lobby.seats,
        min_players=lobby.fewest,
        sizes=lobby.sizes,
        teams=lobby.teams,
        start=lobby.start,
        has_bot=hosted.bot is not None,
        bots_after=lobby.bots_after,
        spectators=lobby.spectators,
        options={} if kind is None else _schemas(kind),
        defaults={} if kind is None else json.decode(hosted.options({})),
        suggested={name: value for name, value in bundle.suggested.items() if name not in hosted.defaults},
        files=[name for name in _FILES if bundle.web and (bundle.web / name).is_file()],
    )


def _schemas(options: type[Struct]) -> dict[str, Any]:
    (root,), parts = json.schema_components([options], ref_template="{name}")
    fields = parts[root["$ref"]].get("properties", {})
    return {name: parts.get(schema.pop("$ref", None), {}) | schema for name, schema in fields.items()}
