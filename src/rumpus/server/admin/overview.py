"""Every process's status, as one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec import Struct, structs

from rumpus.server.admin.questions import GameCount, Point, QueueRow, Status

Row = TypeVar("Row", Point, GameCount)

_LONGEST = frozenset({"loop_lag", "tick_lateness", "commit_time"})
_QUEUES_SHOWN = 200


class Overview(Struct):
    processes: int
    uptime: float
    memory: int
    connections: int
    stalled: bool
    set_aside: int
    games: list[GameCount]
    queues: list[QueueRow]
    drops: dict[str, int]
    points: list[Point]


def overview(statuses: Sequence[Status]) -> Overview:
    queues = sorted((queue for status in statuses for queue in status.queues), key=lambda queue: -queue.players)
    points = _merged((point for status in statuses for point in status.points), "time")
    return Overview(
        processes=len(statuses),
        uptime=max(status.uptime for status in statuses),
        memory=sum(status.memory or 0 for status in statuses),
        connections=sum(status.connections for status in statuses),
        stalled=any(status.stalled for status in statuses),
        set_aside=sum(status.set_aside for status in statuses),
        games=_merged((game for status in statuses for game in status.games), "game"),
        queues=queues[:_QUEUES_SHOWN],
        drops=dict(sum((Counter(status.drops) for status in statuses), Counter[str]())),
        points=points,
    )


def _merged(rows: Iterable[Row], key: str) -> list[Row]:
    """One row for each key, in order, with the longest of each duration and the sum of everything else."""
    merged: dict[int | str, Row] = {}
    for row in rows:
        if other := merged.get(getattr(row, key)):
            pairs = {name: (getattr(row, name), getattr(other, name)) for name in row.__struct_fields__ if name != key}
            fields = {name: max(pair) if name in _LONGEST else sum(pair) for name, pair in pairs.items()}
            row = structs.replace(row, **fields)
        merged[getattr(row, key)] = row
    return [merged[name] for name in sorted(merged)]
