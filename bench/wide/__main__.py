"""`python -m bench.wide`: the server's CPU for each operation, and the longest stall that another room saw."""

import asyncio
import gc
import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from time import perf_counter

import click
import uvloop
from msgspec import Struct

from bench.report import table
from bench.servers import share_cores
from bench.wide import bundled, large_rooms, large_servers
from bench.wide.trial import Figure, Trial

_PATIENCE = 60
"""Seconds for one case at its usual size, and again at ten times that."""


class Case(Struct, frozen=True):
    run: Callable[[Trial], Awaitable[None]]
    size: int
    unit: str


CASES = {
    case.run.__name__: case
    for case in (
        Case(bundled.bomberman, 15, "rooms"),
        Case(bundled.literature, 10, "rooms"),
        Case(bundled.runes, 10, "rooms"),
        Case(bundled.trashbot, 6, "players in a room"),
        Case(bundled.relay, 10, "rooms"),
        Case(large_rooms.spectators, 1000, "in a room"),
        Case(large_rooms.views, 10_000, "objects"),
        Case(large_rooms.refusals, 1000, "objects in the state"),
        Case(large_servers.logins, 4, "at once"),
        Case(large_servers.rooms, 1000, "rooms"),
        Case(large_servers.leaderboards, 100_000, "accounts"),
    )
}


async def attempt(case: Case, size: int, patience: float) -> dict[str, Figure]:
    trial = Trial(size)
    try:
        async with asyncio.timeout(patience):
            await case.run(trial)
    except TimeoutError:
        click.echo(f"{case.run.__name__} at {size:,} did not finish in {patience:.0f} s", err=True)
    gc.collect()
    return trial.figures


def rows(name: str, scale: float) -> Iterator[Sequence[str]]:
    case, began = CASES[name], perf_counter()
    size = max(1, round(case.size * scale))
    usual, tenfold = (uvloop.run(attempt(case, times * size, _PATIENCE * max(1, scale))) for times in (1, 10))
    click.echo(f"{name}: {perf_counter() - began:.0f} s", err=True)
    title = f"{name.capitalize()}: {size:,} and {10 * size:,} {case.unit}"
    for label in usual | tenfold:
        both = usual.get(label), tenfold.get(label)
        costs = ("unfinished" if one is None else f"{one.cpu * 1e6:,.{int(one.cpu < 1e-5)}f}" for one in both)
        yield title, label, *costs, *("" if one is None else f"{one.stall * 1e3:,.0f}" for one in both)
        title = ""


@click.command(context_settings={"show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--scale", default=1.0, type=click.FloatRange(0, 10, min_open=True), help="Multiplies every size.")
def main(names: Sequence[str], scale: float) -> None:
    """Time the named cases, or all of them. Needs Linux and two idle cores.

    A stall is how late a tick came in another room, which ticks 100 times a second. For start-up it is the time from
    the command to a seat.
    """
    share_cores()
    gc.disable()
    sys.setswitchinterval(0.0005)  # The witness's thread must not wait long for this one.
    head = ("Case", "Operation", "CPU µs", "CPU µs, tenfold", "Stall ms", "Stall ms, tenfold")
    click.echo(table(head, [row for name in names or CASES for row in rows(name, scale)]))


main()
