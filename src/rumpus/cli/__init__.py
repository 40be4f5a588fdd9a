"""The `rumpus` command."""

import click

from rumpus.cli.secret import secret
from rumpus.cli.replay import replay
from rumpus.cli.serve import serve


@click.group()
@click.version_option(package_name="rumpus")
def main() -> None:
    """A multiplayer game server: a game is one small typed class."""


main.add_command(secret)
main.add_command(serve)
main.add_command(replay)
