"""`rumpus load`."""

import asyncio
import contextlib
import os
import re
import sys
import tempfile
import time
from collections.abc import AsyncIterator

import click

from rumpus.cli.load_players import Crowd, Tally
from rumpus.cli.one_game import one_game
from rumpus.engine.errors import Refused
from rumpus.protocols.bundle import Bundle
from rumpus.server import process
from rumpus.server.configuring import game_options
from rumpus.server.loading import SetupError

_SEATING_SECONDS = 60
_PERCENTILES = (50, 90, 99)


@click.command()
@click.argument("game", required=False)
@click.option("--players", type=click.IntRange(1, 10_000), default=40, show_default=True, help="How many connect.")
@click.option("--seconds", type=click.FloatRange(0.1, 3600), default=10, show_default=True, help="How long they play.")
@click.option("--rate", type=click.FloatRange(0.1, 100), default=5, show_default=True, help="Thoughts a second, each.")
@click.option("--room-size", type=click.IntRange(1), default=8, show_default=True, help="As near as the game allows.")
@click.option("--set", "assigned", multiple=True, metavar="GAME.OPTION=VALUE", help="An option for the rooms.")
@click.option("--accounts", is_flag=True, help="Give each player a guest account, as counters and ratings need.")
@click.option("--url", help="A running server of yours, in place of a temporary one on loopback.")
def load(
    game: str | None,
    players: int,
    seconds: float,
    rate: float,
    room_size: int,
    assigned: list[str],
    accounts: bool,
    url: str | None,
) -> None:
    """Play a game with many bots over real sockets, and measure how long their actions take.

    GAME is as for `serve`. With none, ./game.py. A game with no bot gets random actions.
    """
    target, bundle = one_game(game)
    try:
        options = game_options(assigned, "--set")
        if others := options.keys() - {bundle.name.lower()}:
            raise SetupError(f"--set names {min(others)!r}, and the game is {bundle.name}")
        crowd = Crowd(bundle, options.get(bundle.name.lower(), {}), players, room_size, rate, accounts)
        process.raise_file_limit()
        elapsed = process.run(_run(crowd, target, url, seconds))
    except (SetupError, Refused, ConnectionError) as error:
        hint = " Try --accounts." if isinstance(error, Refused) and error.code == "login_required" else ""
        raise click.ClickException(f"{error}{hint}") from None
    _report(bundle, crowd, crowd.tally, elapsed)


async def _run(crowd: Crowd, target: str, url: str | None, seconds: float) -> float:
    async with contextlib.AsyncExitStack() as stack:
        url = url or await stack.enter_async_context(_temporary_server(target))
        try:
            async with asyncio.timeout(_SEATING_SECONDS):
                await stack.enter_async_context(crowd.seated(url))
        except TimeoutError:
            raise SetupError(f"The players were not all seated after {_SEATING_SECONDS} s: try fewer") from None
        began = time.monotonic()
        async with crowd.playing():
            with click.progressbar(length=100, label=f"{crowd.size * crowd.rooms} players", file=sys.stderr) as bar:
                for step in range(1, 101):
                    await asyncio.sleep(began + seconds * step / 100 - time.monotonic())
                    bar.update(1)
            return time.monotonic() - began


@contextlib.asynccontextmanager
async def _temporary_server(target: str) -> AsyncIterator[str]:
    with tempfile.TemporaryDirectory() as data:
        # The author's own settings could name a real database, a webhook or a public address.
        environ = {name: value for name, value in os.environ.items() if not name.startswith("RUMPUS_")}
        flags = ["--port=0", "--log-level=warning", f"--data={data}", f"--config={os.devnull}"]
        server = await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", "rumpus", "serve", *flags, target, stdout=asyncio.subprocess.PIPE, env=environ
        )
        assert server.stdout is not None
        draining = None
        try:
            async for line in server.stdout:
                if found := re.match(rb"Rumpus is serving .* at (http\S+)", line):
                    draining = asyncio.create_task(_discard(server.stdout))
                    yield found[1].decode()
                    return
            raise SetupError("The server did not start. Its error is above.")
        finally:
            with contextlib.suppress(ProcessLookupError):
                server.terminate()
            await asyncio.gather(server.wait(), *filter(None, [draining]))


async def _discard(output: asyncio.StreamReader) -> None:
    """A game that prints would otherwise fill the pipe and stall."""
    while await output.read(65536):
        pass


def _report(bundle: Bundle, crowd: Crowd, tally: Tally, elapsed: float) -> None:
    answered, refused = tally.latencies.total(), tally.refusals.total()
    click.echo(f"{bundle.name}: {crowd.size * crowd.rooms} players in {crowd.rooms} rooms for {elapsed:.1f} s")
    click.echo(f"Actions   {answered} answered ({answered / elapsed:.0f} a second), {answered - refused} accepted")
    if refused:
        click.echo(f"Refused   {', '.join(f'{count} {code}' for code, count in tally.refusals.most_common())}")
    click.echo(f"Games     {tally.finished} finished")
    if answered:
        ranks = [f"p{rank} {tally.percentile(rank):.1f} ms" for rank in _PERCENTILES]
        click.echo(f"Latency   {', '.join(ranks)}, max {tally.percentile(100):.1f} ms")
    if tally.unanswered:
        click.echo(f"Waiting   {tally.unanswered} actions had gone unanswered for over a second at the end")
    if tally.lost:
        click.echo(f"Lost      {', '.join(f'{count} seats {why}' for why, count in tally.lost.most_common())}")
    if tally.busy > 0.8 * elapsed:
        click.echo("The bots kept their own process busy, so these times overstate the server's.")
    if not answered:
        raise click.ClickException("No action was answered. Try more --seconds.")
    if failures := sum(tally.refusals[code] for code in ("game_error", "server_error", "broken")):
        raise click.ClickException(f"{failures} actions failed. The server's log has the cause.")
