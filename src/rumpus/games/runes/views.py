"""What a room's creator chooses, and what its players see and hear."""

from typing import Annotated, Literal

from rumpus import Meta, Struct, field
from rumpus.games.runes.clocks import Clocks
from rumpus.games.runes.stones import Color, Rune, Shape

Role = Literal["solver", "explorer"]
Ending = Literal["escaped", "abandoned"]
Cause = Literal["start", "right", "side", "wrong", "timeout"]
Seconds = Annotated[float, Meta(ge=0.05, le=86_400)]
Count = Annotated[int, Meta(ge=1, le=1000)]


class Options(Struct, frozen=True, rename="camel"):
    max_response_time: Annotated[Seconds, Meta(title="Seconds for a rune")] = 15.0
    count: Annotated[Count, Meta(title="Runes on each side")] = 3
    each_side_count: Annotated[Count, Meta(title="Sides to open")] = 3
    sides_time: Annotated[Seconds, Meta(title="Seconds for a side")] = 75.0
    # A field called `grace` would replace the lobby's, which cannot wait for a page to load.
    absence: Annotated[float, Meta(ge=0, le=86_400, title="Seconds to wait for a lost connection")] = field(
        default=12.0, name="grace"
    )


class Hint(Struct, frozen=True):
    value: Shape | None = None
    color: Color | None = None


class Vault(Struct):
    settings: Options
    story: str
    solver: int
    turn: int
    count: int
    sides: int
    field: list[Rune]
    hint: Hint
    clocks: Clocks
    ending: Ending | None
    seconds: float | None


class Part(Struct):
    role: Role
    rune: Rune | None


class Drawn(Struct):
    """For the solver alone."""

    rune: Rune
    turn: int
    count: int
    cause: Cause


class Checked(Struct):
    right: bool
    picked: Rune | None
    wanted: Rune


class TimedOut(Struct):
    clock: Literal["rune", "side"]


class SideOpened(Struct):
    sides: int


class Ended(Struct):
    ending: Ending
    seconds: float


class MapRead(Struct):
    """The players have had a moment to look at the whole map."""


class Record(Struct):
    """The details of a result."""

    solver: str
    explorer: str
    seconds: float
    finished: bool
