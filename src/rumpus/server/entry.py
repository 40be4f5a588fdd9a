"""Runs a server as the whole of a process: what `rumpus serve` does, for Python to call."""

import asyncio
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rumpus.engine.game import Game
from rumpus.protocols.bundle import Bundle
from rumpus.server import process
from rumpus.server.app import running
from rumpus.server.configuring import read_settings
from rumpus.server.loading import bundle_in, bundled_names, load
from rumpus.server.logs import start_logging
from rumpus.server.settings import Settings

AnyGame = type[Game] | Bundle | str | Path


def serve(*games: AnyGame, config: str | Path | None = None, **settings: object) -> None:
    """Serves until SIGINT or SIGTERM. Keywords are settings, and outrank the variables and the file."""
    run_server(read_settings(settings, None if config is None else Path(config)), games)


def run_server(settings: Settings, games: Sequence[AnyGame] = ()) -> None:
    start_logging(settings.log)
    process.raise_file_limit()
    process.run(_until_stopped(bundles_of(games or settings.games), settings))


def bundles_of(games: Iterable[AnyGame]) -> list[Bundle]:
    """With no games, all the bundled ones."""
    return [_bundle(game) for game in list(games) or bundled_names()]


def _bundle(game: AnyGame) -> Bundle:
    if isinstance(game, Bundle):
        return game
    if isinstance(game, str | Path):
        return load(str(game))
    if getattr(module := sys.modules[game.__module__], game.__name__, None) is game:
        return bundle_in(module, game.__name__)
    return Bundle(game.__name__.lower(), game)


async def _until_stopped(bundles: Sequence[Bundle], settings: Settings) -> None:
    stop = asyncio.Event()
    with process.stop_on_signal(stop):
        async with running(bundles, settings) as server:
            print(f"Rumpus is serving {', '.join(server.rooms.offered)} at {server.url}", flush=True)
            await stop.wait()
