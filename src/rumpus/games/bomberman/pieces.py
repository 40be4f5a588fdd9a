"""What a world holds, and what clients see of it. Times are in ticks and distances in tiles."""

from typing import Final, Literal

from rumpus import Struct

TICKS: Final = 40
"""In a second."""
LARGEST_WORLD: Final = 64

FLOOR: Final = "."
CRATE: Final = "+"
WALL: Final = "#"

Cell = tuple[int, int]
Tiles = tuple[str, ...]
"""Rows from the top, with a character for each tile."""
BonusKind = Literal["range", "fuse", "cooldown", "speed", "health", "bombs", "last_bomb", "shield"]


class Bomber(Struct, gc=False):
    id: int
    player: int
    seat: int
    name: str
    immune_until: int
    speed: float = 3.0
    """Tiles a second."""
    range: int = 1
    bombs: int = 1
    fuse: int = 2 * TICKS
    cooldown: int = 5 * TICKS // 2
    ready_at: int = 0
    health: int = 1
    shield: bool = False
    last_bomb: bool = False
    """Whether it drops a bomb as it dies."""
    score: int = 0
    died_at: int | None = None


# These three are frozen and kept in tuples, so that a view in which they did not change costs nothing to compare.


class Bomb(Struct, frozen=True, gc=False):
    id: int
    x: int
    y: int
    owner: int
    range: int
    explodes_at: int


class Ray(Struct, frozen=True, gc=False):
    id: int
    x: int
    y: int
    owner: int
    until: int
    crate: bool
    """Whether a crate stood here, which may leave a bonus."""


class Bonus(Struct, frozen=True, gc=False):
    id: int
    x: int
    y: int
    kind: BonusKind


class View(Struct, gc=False):
    tick: int
    world: str
    tiles: Tiles
    closes_at: int
    bombers: list[Bomber]
    positions: list[float]
    """The x and y of each of `bombers` in turn: flat, since this is all that most ticks change."""
    bombs: tuple[Bomb, ...]
    rays: tuple[Ray, ...]
    bonuses: tuple[Bonus, ...]


class Exploded(Struct):
    x: int
    y: int


class Hurt(Struct):
    player: int


class Died(Struct):
    player: int
    cause: Literal["blast", "wall", "left"]
    by: int | None


class PickedUp(Struct):
    player: int
    kind: BonusKind
