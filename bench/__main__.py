"""`make bench`: Rumpus beside Colyseus, Socket.IO and python-socketio. docs/performance.md has the method."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

import click
import uvloop

from bench import report, workloads
from bench.compare import compare
from bench.servers import DIALECTS, RUMPUS, share_cores

_NODE = 24


@click.command(context_settings={"show_default": True})
@click.argument("names", nargs=-1, type=click.Choice(list(workloads.ALL)))
@click.option("--peer", "chosen", multiple=True, type=click.Choice([name for name in DIALECTS if name != RUMPUS]))
@click.option("--runs", default=3, help="Runs of each server.")
@click.option("--seconds", default=3.0, help="The measured length of a run.")
@click.option("--capacity/--no-capacity", default=True, help="Also find the most players that one core holds.")
@click.option("--chart", type=click.Path(dir_okay=False, path_type=Path), help="Write the chart here, as SVG.")
def main(
    names: Sequence[str], chosen: Sequence[str], runs: int, seconds: float, capacity: bool, chart: Path | None
) -> None:
    """Compare the named workloads, or all of them. Needs Linux, two idle cores, and Node 24 on PATH or in $NODE."""
    if set(chosen) != {"python-socketio"}:
        _require_node()
    share_cores()
    comparisons = []
    for workload in map(workloads.ALL.__getitem__, names or workloads.ALL):
        if peers := [peer for peer in workload.peers if not chosen or peer in chosen]:
            comparisons.append(uvloop.run(compare(workload, peers, runs, seconds, capacity)))
            click.echo(f"{workload.name}: {comparisons[-1].ratio:.2f}", err=True)
    click.echo(f"{report.summary(comparisons)}\n\n{report.details(comparisons)}")
    if chart is not None:
        chart.write_text(report.chart(comparisons), encoding="utf-8")


def _require_node() -> None:
    version = subprocess.check_output([os.environ.get("NODE", "node"), "--version"], text=True).strip()
    if int(version[1:].partition(".")[0]) < _NODE:
        raise click.ClickException(f"The peers need Node {_NODE}, and this is {version}: set NODE to its path.")


main()
