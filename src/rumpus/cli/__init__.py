"""The `rumpus` command."""

import click

from rumpus.cli.serve import serve


@click.group()
@click.version_option(package_name="rumpus")
def main() -> None:
    """A multiplayer game server: a game is one small typed class."""


main.add_command(serve)
