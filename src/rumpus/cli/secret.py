"""`rumpus secret`."""

import asyncio

import click

from rumpus.cli.flags import SettingsCommand
from rumpus.server.accounts.webhook import Webhook
from rumpus.server.admin.settings import token_for
from rumpus.server.loading import SetupError
from rumpus.server.settings import Settings
from rumpus.store.database import Database


@click.command(cls=SettingsCommand)
@click.argument("name", type=click.Choice(["admin", "metrics", "webhook"], case_sensitive=False))
def secret(name: str, settings: Settings) -> None:
    """Print the token for /admin or /metrics, or the key that signs the results webhook.

    Give it the same --data, --database or --config as the server, which may be running.
    """
    location = settings.database or settings.data / "rumpus.db"
    # A new database would give a token that opens nothing.
    if not settings.database and not (settings.data / "rumpus.db").is_file():
        raise SetupError(f"There is no {location}. Start the server once, and give the same --data here.")

    async def read() -> str:
        database = await Database.open(location)
        try:
            if name == "webhook":
                return await Webhook(database, settings.accounts).secret()
            return await token_for(name, (settings.admin if name == "admin" else settings.metrics).token, database)
        finally:
            await database.close()

    click.echo(asyncio.run(read()))
