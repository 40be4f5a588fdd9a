"""`rumpus copy`."""

import asyncio

import click

from rumpus.cli.flags import SettingsCommand
from rumpus.server.loading import SetupError
from rumpus.server.settings import Settings
from rumpus.store.database import Database
from rumpus.store.drivers import Postgres, driver_for
from rumpus.store.folder import claim_folder, journal_paths


@click.command(cls=SettingsCommand)
def copy(settings: Settings) -> None:
    """Copy the data folder (--data) into an empty PostgreSQL database (--database), to serve it with --redis.

    Accounts, results, secrets, rooms and replays all go, or else nothing does. Stop the server first.
    """
    folder, url = settings.data, settings.database
    if url is None or not isinstance(driver_for(url), Postgres):
        raise SetupError("Name the database to copy into: --database postgresql://USER:PASSWORD@HOST/NAME")
    if not journal_paths(folder):
        raise SetupError(f"There is no server's data in {folder}. Give its folder with --data.")

    async def bring_up_to_date() -> None:
        for location in (url, *map(str, folder.glob("rumpus.db"))):
            await (await Database.open(location)).close()

    with claim_folder(folder):
        asyncio.run(bring_up_to_date())
        from rumpus.store.copying import copy_folder  # Only now is the library known to be installed.

        copied = copy_folder(folder, url)
    click.echo("Copied " + ", ".join(f"{name}: {copied[name]}" for name in ("accounts", "results", "rooms")))
