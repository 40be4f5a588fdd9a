"""The `rumpus` command."""

import importlib

import click

# Each is in the module of its name. Its summary is here so that `--help` imports none of them.
COMMANDS = {
    "new": "Start a project: a game, a bot, a page and tests.",
    "dev": "Host games, and reload them on each save.",
    "serve": "Host games.",
    "types": "Print a game's TypeScript types.",
    "load": "Play a game with many bots, and measure the latency.",
    "replay": "Step through a room's game.",
    "secret": "Print a token or a key of the server's.",
    "copy": "Copy a data folder into PostgreSQL, for a cluster.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_Commands)
@click.version_option(package_name="rumpus")
def main() -> None:
    """A multiplayer game server: a game is one small typed class."""
