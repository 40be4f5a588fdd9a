"""Turns comparisons into the tables and the chart of docs/performance.md."""

from collections.abc import Iterable, Sequence

from bench.compare import MOST_PLAYERS, Comparison
from bench.servers import RUMPUS

_COLOURS = {RUMPUS: "#e4572e", "Colyseus": "#3d7ea6", "Socket.IO": "#6aa84f", "python-socketio": "#999"}
_LONGEST = 4.0
"""Bars are cut off at this many times Rumpus's cost."""


def table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [f"| {' | '.join(map(str, row))} |" for row in (head, *rows)]
    return "\n".join([lines[0], "|---" * len(head) + "|", *lines[1:]])


def summary(comparisons: Iterable[Comparison]) -> str:
    return table(
        ("Workload", "Rumpus", "Best peer", "Ratio", "Target", "Bound", "p99 ms"), map(_summary_row, comparisons)
    )


def _summary_row(comparison: Comparison) -> Sequence[object]:
    workload, peer, figure = comparison.workload, comparison.best_peer, comparison.figure
    timed = figure == "cost"
    unit = "µs" if timed else "KiB"
    theirs = comparison.median(peer, figure)
    return (
        workload.title,
        f"{comparison.median(RUMPUS, figure):.{0 if timed else 1}f} {unit}",
        f"{theirs:.{0 if timed else 1}f} {unit} ({peer})",
        f"**{comparison.ratio:.2f}**",
        f"{workload.target:g}, {_verdict(comparison)}",
        f"{theirs / comparison.median(RUMPUS, 'kernel'):.1f}" if timed else "",
        f"{comparison.median(RUMPUS, 'p99'):.1f} against {comparison.median(peer, 'p99'):.1f}" if timed else "",
    )


def _verdict(comparison: Comparison) -> str:
    if min(sample.delivered for sample in comparison.samples[RUMPUS]) < 0.99:
        return "void: messages were lost"
    return "met" if comparison.ratio >= comparison.workload.target else "missed"


def details(comparisons: Iterable[Comparison]) -> str:
    head = ("Workload", "Server, players", "CPU µs (range)", "Kernel µs", "Core", "Delivered", "p50 ms", "p99 ms")
    rows = [_detail_row(comparison, server) for comparison in comparisons for server in comparison.samples]
    return table((*head, "Bytes", "KiB a player", "Most players"), rows)


def _detail_row(comparison: Comparison, server: str) -> Sequence[object]:
    samples = comparison.samples[server]
    costs = [sample.cost for sample in samples]
    p99s = [sample.p99 for sample in samples]
    shown = {"kernel": ".0f", "busy": ".0%", "delivered": ".0%", "p50": ".1f"}
    return (
        comparison.workload.name if server == RUMPUS else "",
        f"{server}, {samples[0].players:,}",
        f"{comparison.median(server, 'cost'):.0f} ({min(costs):.0f}–{max(costs):.0f})",
        *(format(comparison.median(server, figure), style) for figure, style in shown.items()),
        f"{comparison.median(server, 'p99'):.1f} ({min(p99s):.1f}–{max(p99s):.1f})",
        f"{comparison.median(server, 'size'):,.0f}",
        f"{comparison.median(server, 'memory'):.1f}",
        _most_players(comparison, server),
    )


def _most_players(comparison: Comparison, server: str) -> str:
    if server not in comparison.capacity:
        return ""
    held = comparison.capacity[server]
    if held is None:
        return "none found"
    capped = held.players + comparison.workload.seats > MOST_PLAYERS
    return f"{held.players:,}{'+' if held.generator > held.busy or capped else ''}"


def chart(comparisons: Sequence[Comparison]) -> str:
    """Each server's cost as a multiple of Rumpus's, as SVG."""
    parts, y = [], 14
    for comparison in comparisons:
        parts.append(f'<text x="10" y="{y + 11}" font-weight="bold">{comparison.workload.title}</text>')
        ours = comparison.median(RUMPUS, comparison.figure)
        for server in comparison.samples:
            ratio = comparison.median(server, comparison.figure) / ours
            width = min(ratio, _LONGEST) * 90
            parts.append(f'<rect x="240" y="{y}" width="{width:.0f}" height="13" fill="{_COLOURS[server]}"/>')
            parts.append(f'<text x="{246 + width:.0f}" y="{y + 11}">{server} {ratio:.2f}</text>')
            y += 15
        y += 12
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 750 {y}" font-family="sans-serif" font-size="12">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )
