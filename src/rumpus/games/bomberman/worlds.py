"""The maps. Each looks the same after a quarter turn, so no corner is better than another."""

from collections.abc import Callable, Iterable
from functools import cache
from random import Random
from typing import Final, Literal

from rumpus.games.bomberman.pieces import CRATE, FLOOR, TICKS, WALL, Cell, Tiles

WorldName = Literal["classic", "spiral", "courtyard"]

CLOSING_PACE: Final = 8
"""Ticks between one fall of the closing walls and the next."""
CLOSING_NOTICE: Final = 3 * TICKS
"""Ticks that it takes to get out of their way."""
_CRATES = 0.32
_CLEARING = 3
"""Nothing stands within this many steps of a corner but walls, so that one's first bomb can be survived."""


def _classic(x: int, y: int, size: int) -> bool:
    return min(x, size - 1 - x) % 2 == 1 and min(y, size - 1 - y) % 2 == 1


def _spiral(x: int, y: int, size: int) -> bool:
    """One of four arms that wind inward, with a door every so often."""
    return y % 3 == 2 and y <= x < size - 3 - y and (x - y) % 8 != 5


def _courtyard(x: int, y: int, size: int) -> bool:
    """Yards with a gate in each side and a pillar in the middle."""
    across, down = min(x, size - 1 - x), min(y, size - 1 - y)
    if max(across, down) >= size // 2 - 1 or min(across, down) == 0:
        return False
    return (across % 6, down % 6) == (1, 1) or (down % 6 == 4 and across % 6 != 1)


WORLDS: Final[dict[WorldName, Callable[[int, int, int], bool]]] = {
    "classic": _classic,
    "spiral": _spiral,
    "courtyard": _courtyard,
}


def title(name: WorldName) -> str:
    return f"{name.capitalize()} world"


def generate(name: WorldName, size: int, random: Random) -> Tiles:
    is_wall = WORLDS[name]
    rows = [[FLOOR] * size for _ in range(size)]
    for cells in inward(size):
        if any(is_wall(x, y, size) for x, y in cells):
            tile = WALL
        else:
            tile = CRATE if min(x + y for x, y in cells) > _CLEARING and random.random() < _CRATES else FLOOR
        for x, y in cells:
            rows[y][x] = tile
    return tuple("".join(row) for row in rows)


def corner(seat: int, size: int) -> Cell:
    """The first two seats face each other across the world."""
    last = size - 1
    return ((0, 0), (last, last), (last, 0), (0, last))[seat]


@cache
def inward(size: int) -> tuple[tuple[Cell, ...], ...]:
    """Every tile with its three counterparts, ring by ring from the edge: the order in which the walls close in."""
    last = size - 1
    rings = [(x, y) for y in range(size // 2) for x in range(y, last - y)]
    turned = tuple(((x, y), (last - y, x), (last - x, last - y), (y, last - x)) for x, y in rings)
    return (*turned, ((size // 2, size // 2),)) if size % 2 else turned


def with_tile(tiles: Tiles, cells: Iterable[Cell], tile: str) -> Tiles:
    rows = list(tiles)
    for x, y in cells:
        rows[y] = rows[y][:x] + tile + rows[y][x + 1 :]
    return tuple(rows)
