"""`rumpus serve`."""

import asyncio
import logging
import signal
from collections.abc import Sequence
from pathlib import Path

import click
import uvloop

from rumpus.engine.errors import DefinitionError
from rumpus.protocols.bundle import Bundle
from rumpus.server.app import running
from rumpus.server.loading import SetupError, bundled_names, load
from rumpus.server.settings import Settings
from rumpus.store.database import StoreError


@click.command(context_settings={"auto_envvar_prefix": "RUMPUS", "show_default": True})
@click.argument("games", nargs=-1, metavar="[GAME]...")
@click.option("--host", default="127.0.0.1", help="The address to listen on.")
@click.option("--port", default=8000, help="The port to listen on.")
@click.option(
    "--data", default="rumpus-data", type=click.Path(file_okay=False, path_type=Path), help="The data folder."
)
@click.option("--database", metavar="URL", help="PostgreSQL, in place of SQLite in the data folder.")
@click.option("--static", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Your own pages.")
@click.option(
    "--set", "chosen", multiple=True, envvar="RUMPUS_SET", metavar="GAME.OPTION=VALUE", help="A default option."
)
def serve(
    games: Sequence[str],
    host: str,
    port: int,
    data: Path,
    database: str | None,
    static: Path | None,
    chosen: Sequence[str],
) -> None:
    """Host games. GAME is a bundled name, a file or module:Class; with none, all bundled games."""
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("uvicorn").setLevel(logging.WARNING)
    settings = Settings(host=host, port=port, data=data, database=database, static=static, options=_options(chosen))
    try:
        uvloop.run(_serve([load(game) for game in games or bundled_names()], settings))
    except (SetupError, DefinitionError, StoreError) as error:
        raise click.ClickException(str(error)) from None


def _options(chosen: Sequence[str]) -> dict[str, dict[str, object]]:
    options: dict[str, dict[str, object]] = {}
    for text in chosen:
        name, equals, value = text.partition("=")
        game, dot, option = name.strip().partition(".")
        if not (equals and dot):
            raise click.BadParameter(f"{text!r} should look like trashbot.minutes=5", param_hint="--set")
        options.setdefault(game.lower(), {})[option] = value.strip()
    return options


async def _serve(bundles: Sequence[Bundle], settings: Settings) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with running(bundles, settings) as server:
        click.echo(f"Rumpus is serving {', '.join(server.rooms.games)} at {server.url}")
        await stop.wait()
