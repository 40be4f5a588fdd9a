"""`rumpus serve`."""

import click

from rumpus.cli.flags import SettingsCommand
from rumpus.server.entry import run_server
from rumpus.server.settings import Settings


@click.command(cls=SettingsCommand)
@click.argument("games", nargs=-1, metavar="[GAME]...")
def serve(settings: Settings) -> None:
    """Host games.

    GAME is an installed name, a file, a folder or module:Class. With none, ./game.py or else all installed games.
    Every flag is also a RUMPUS_ variable, and a key in rumpus.toml.
    """
    run_server(settings)
