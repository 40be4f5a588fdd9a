"""The table of docs/scaling.md: what was measured, and what follows from it for many players."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from bench.workloads import Workload

GOAL = 1.75
BUSY = 0.7
"""The share of a core that a process is planned to use."""
ACTIONS_PER_PLAYER = {"relay4": 5.0, "relay16": 1.25, "turn": 1 / 30, "hidden": 1 / 30}
"""A second: a relay room sends 20, and a table of six moves every five seconds."""


class Cost(Struct, frozen=True):
    """Microseconds of CPU for one action, milliseconds of latency, and KiB for one player."""

    total: float
    rumpus: float
    redis: float
    postgres: float
    p99: float
    memory: float


class Case(Struct, frozen=True):
    bus: str
    workload: Workload
    near: Cost
    far: Cost

    @property
    def ratio(self) -> str:
        ratio = self.far.total / self.near.total
        return f"{ratio:.2f}" + (f" (misses {GOAL})" if self.bus == "workers" and ratio > GOAL else "")

    def cores(self, players: int, microseconds: float) -> float:
        return players * ACTIONS_PER_PLAYER[self.workload.name] * microseconds / 1e6


Row = tuple[str, str, Callable[[Case], str]]


def _projected(players: int) -> list[Row]:
    def service(case: Case, microseconds: float) -> str:
        return f"{case.cores(players, microseconds):.2f}" if case.bus == "redis" else ""

    label = f"{players:,} players"
    return [
        (f"{label}: processes", "Projected", lambda case: f"{max(1, case.cores(players, case.far.rumpus) / BUSY):.0f}"),
        (f"{label}: their GiB", "Projected", lambda case: f"{players * case.far.memory / 2**20:.1f}"),
        (f"{label}: Redis cores", "Projected", lambda case: service(case, case.far.redis)),
        (f"{label}: PostgreSQL cores", "Projected", lambda case: service(case, case.far.postgres)),
    ]


def table(cases: Sequence[Case]) -> str:
    rows: list[Row] = [
        ("µs for an action at the owner", "Measured", lambda case: f"{case.near.total:.0f}"),
        ("µs for an action at another process", "Measured", lambda case: f"{case.far.total:.0f}"),
        (
            "Of which Redis; PostgreSQL",
            "Measured",
            lambda case: f"{case.far.redis:.0f}; {case.far.postgres:.0f}" if case.bus == "redis" else "",
        ),
        ("Ratio", "Measured", lambda case: case.ratio),
        ("p99 in ms: owner; another", "Measured", lambda case: f"{case.near.p99:.1f}; {case.far.p99:.1f}"),
        ("KiB for a player", "Measured", lambda case: f"{case.far.memory:.0f}"),
        *_projected(100_000),
        *_projected(1_000_000),
    ]
    lines = [["", "", *(f"{case.bus}, {case.workload.name}" for case in cases)], ["---"] * (len(cases) + 2)]
    lines += [[label, kind, *map(cell, cases)] for label, kind, cell in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
