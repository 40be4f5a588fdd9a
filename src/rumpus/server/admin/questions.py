"""What /admin and /metrics ask of each process, and the answers. msgspec can carry all of it between processes."""

from collections.abc import Awaitable, Callable
from typing import Final

from msgspec import Struct

BUCKETS: Final = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0)


class GetStatus(Struct, tag=True):
    since: int | None = None
    """Also send the points after this Unix time."""


class FindRooms(Struct, tag=True):
    text: str
    """Part of a code, a game, a phase or a player's name."""
    limit: int


class FindPlayers(Struct, tag=True):
    text: str
    limit: int


class GetInputs(Struct, tag=True):
    room: str
    limit: int


class Discard(Struct, tag=True):
    room: str


class Histogram(Struct):
    counts: list[int]
    """For each of `BUCKETS`, and last for what is above them all."""
    total: float = 0.0


class Point(Struct):
    """One second of the charts. Each duration is that second's longest."""

    time: int
    connections: int
    rooms: int
    queued: int
    commits: float
    cpu: float
    loop_lag: float
    tick_lateness: float
    commit_time: float


class GameCount(Struct):
    game: str
    rooms: int = 0
    connected: int = 0
    away: int = 0
    bots: int = 0
    spectators: int = 0


class QueueRow(Struct):
    game: str
    options: str
    tickets: int
    players: int
    longest_wait: float


class Status(Struct, tag=True):
    process: str
    uptime: float
    cpu_seconds: float
    memory: int | None
    connections: int
    stalled: bool
    set_aside: int
    commits: int
    commit_seconds: float
    games: list[GameCount]
    queues: list[QueueRow]
    drops: dict[str, int]
    loop_lag: Histogram
    tick_lateness: Histogram
    commit_time: Histogram
    points: list[Point]


class RoomRow(Struct):
    room: str
    game: str
    phase: str
    names: list[str]
    seats: int
    private: bool
    minutes: int
    """On the room's clock."""


class AsideRow(Struct):
    room: str
    reason: str


class FoundRooms(Struct, tag=True):
    total: int
    rows: list[RoomRow]
    aside: list[AsideRow]


class PlayerRow(Struct):
    room: str
    game: str
    id: int
    seat: int | None
    team: int | None
    name: str
    account: int | None
    status: str
    is_host: bool


class FoundPlayers(Struct, tag=True):
    total: int
    rows: list[PlayerRow]


class InputRow(Struct):
    at: float
    kind: str
    player: int | None
    detail: str
    failed: bool


class Inputs(Struct, tag=True):
    rows: list[InputRow]
    """Newest first. Empty from a process that does not own the room."""


class Discarded(Struct, tag=True):
    found: bool


Question = GetStatus | FindRooms | FindPlayers | GetInputs | Discard
Answer = Status | FoundRooms | FoundPlayers | Inputs | Discarded

AskAll = Callable[[Question], Awaitable[list[Answer]]]
"""Puts a question to every process's `Inspector`. What concerns one room goes by the room's code instead."""
