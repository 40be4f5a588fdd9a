"""The GAME argument of the commands that work on one game."""

import click

from rumpus.engine.errors import DefinitionError
from rumpus.protocols.bundle import Bundle
from rumpus.server.loading import SetupError, game_here, installed, load


def one_game(target: str | None) -> tuple[str, Bundle]:
    """With no target, the current folder's game."""
    try:
        if not (chosen := target or next(iter(game_here()), None)):
            raise SetupError(f"There is no game.py here: give a file, module:Class, or one of {', '.join(installed())}")
        return chosen, load(chosen)
    except (SetupError, DefinitionError) as error:
        raise click.ClickException(str(error)) from None
