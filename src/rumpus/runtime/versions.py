"""Names the code of a game, so that a journal can tell whether it has changed."""

import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

from rumpus.engine.game import Game


@cache
def code_version(game: type[Game]) -> str:
    """A digest of the release of Rumpus, and of the Python files in the folders that define the game."""
    modules = [sys.modules.get(kind.__module__) for kind in game.__mro__ if Game in kind.__mro__[1:]]
    folders = {Path(file).parent for module in modules if (file := getattr(module, "__file__", None))}
    digest = hashlib.blake2b(f"{version('rumpus')} {game.__qualname__} {game.version}".encode(), digest_size=6)
    for source in sorted(file.read_bytes() for folder in folders for file in _sources(folder)):
        digest.update(source)
    return digest.hexdigest()


def _sources(folder: Path) -> Iterator[Path]:
    """Its packages count too, but not other folders, which may hold a whole virtual environment."""
    yield from filter(Path.is_file, folder.glob("*.py"))
    for marker in folder.glob("*/__init__.py"):
        if not marker.parent.is_symlink():
            yield from _sources(marker.parent)
