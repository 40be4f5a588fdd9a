"""Names that cannot be mistaken for a part of a log line, or for an empty seat."""

from rumpus.engine.errors import Refused
from rumpus.engine.state import Player

AVAILABLE = "<Available>"

_FULL_WIDTH = str.maketrans({":": "：", "/": "／"})


def check_name(typed: str) -> str:
    if ":" in typed or "/" in typed:
        raise Refused("bad_name", "A name cannot hold : or /, since the log's lines use them.")
    if typed.strip() == AVAILABLE:
        raise Refused("bad_name", f"{AVAILABLE} is what an empty seat is called. Choose another name.")
    return typed


def shown(player: Player) -> str:
    """Players who came by another protocol may have a name that this one refuses."""
    return "‹Available›" if player.name == AVAILABLE else player.name.translate(_FULL_WIDTH)
