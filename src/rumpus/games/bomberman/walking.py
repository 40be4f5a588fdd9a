"""How a body moves in one tick. The page predicts with the same steps, in web/walking.js.

Steps are worked out in whole thousandths of a tile, so that both agree exactly and positions stay short as JSON.
"""

from collections.abc import Iterable
from math import sqrt

from rumpus import Struct
from rumpus.games.bomberman.pieces import FLOOR, TICKS, WALL, Bomb, Cell, Tiles

_TILE = 1000
_HALF = 375
"""Half a body's width."""
_FAR = 100 * _TILE
_SOLID = bytes(byte != ord(FLOOR) for byte in range(256))


class Obstacles:
    """The tiles that cannot be entered, with a border for the world's edge."""

    __slots__ = ("solid", "stride")

    def __init__(self, tiles: Tiles, bombs: Iterable[Bomb]) -> None:
        self.stride = stride = len(tiles) + 2
        border = WALL * (stride + 1)
        self.solid = bytearray((border + (2 * WALL).join(tiles) + border).encode().translate(_SOLID))
        for bomb in bombs:
            self.solid[(bomb.y + 1) * stride + bomb.x + 1] = True


class Body(Struct, gc=False):
    """Where a bomber is, and either the direction that it is steered in or the point that it walks to."""

    x: float
    y: float
    dx: int = 0
    dy: int = 0
    goal: tuple[float, float] | None = None

    def walk(self, obstacles: Obstacles, speed: float) -> None:
        goal = self.goal
        x, y = int(self.x * _TILE + 0.5), int(self.y * _TILE + 0.5)
        if goal is None:
            want_x, want_y = self.dx * _FAR, self.dy * _FAR
        else:
            want_x, want_y = int(goal[0] * _TILE + 0.5) - x, int(goal[1] * _TILE + 0.5) - y
        reach = int(speed * _TILE / TICKS)
        if abs(want_y) > abs(want_x):
            new_y, new_x = _step(obstacles.solid, y, x, want_y, want_x, reach, obstacles.stride, 1)
        else:
            new_x, new_y = _step(obstacles.solid, x, y, want_x, want_y, reach, 1, obstacles.stride)
        if goal is not None and new_x - x == want_x and new_y - y == want_y:
            self.x, self.y = goal
            self.goal = None
        elif new_x == x and new_y == y:
            self.goal = None
        else:
            self.x, self.y = new_x / _TILE, new_y / _TILE

    def overlaps(self, cell: Cell) -> bool:
        return max(abs(cell[0] + 0.5 - self.x), abs(cell[1] + 0.5 - self.y)) < 0.5 + _HALF / _TILE

    def tuck_in(self) -> None:
        """Moves the least that puts the whole body on the tile under its middle."""
        half = _HALF / _TILE
        self.x, self.y = (min(max(at, int(at) + half), int(at) + 1 - half) for at in (self.x, self.y))


def _step(
    solid: bytearray, a: int, b: int, want_a: int, want_b: int, reach: int, stride_a: int, stride_b: int
) -> tuple[int, int]:
    """Moves along `a`, the axis with further to go, then along `b`. What one cannot use goes to the other."""
    distance = sqrt(want_a * want_a + want_b * want_b)
    if distance > reach:
        step_a, step_b = int(want_a / distance * reach), int(want_b / distance * reach)
    else:
        step_a, step_b = want_a, want_b
    new_a = _advance(solid, a, b, step_a, stride_a, stride_b)
    if new_a != a + step_a:
        ahead = new_a // _TILE + (1 if want_a > 0 else -1)
        way = _way_round(solid, (ahead + 1) * stride_a, b, stride_b)
        # Unless the way on from the corner is still mostly along `a`, the body would come straight back.
        if way and abs(want_a) > max(abs(want_b - way), abs(want_b), _TILE):
            want_b = way
        return new_a, _advance(solid, b, new_a, _within(want_b, reach - abs(new_a - a)), stride_b, stride_a)
    if not step_b:
        return new_a, b
    new_b = _advance(solid, b, new_a, step_b, stride_b, stride_a)
    if new_b != b + step_b:
        spare = max(0, reach - abs(step_a) - abs(new_b - b))
        new_a = _advance(solid, new_a, new_b, _within(want_a - step_a, spare), stride_a, stride_b)
    return new_a, new_b


def _advance(solid: bytearray, a: int, b: int, step: int, stride_a: int, stride_b: int) -> int:
    """Only tiles that the body is about to enter can stop it, which is how one walks off a bomb."""
    front = a + _HALF - 1 if step > 0 else a - _HALF
    ahead = (front + step) // _TILE
    if ahead != front // _TILE:
        line = (ahead + 1) * stride_a + stride_b
        if solid[line + (b - _HALF) // _TILE * stride_b] or solid[line + (b + _HALF - 1) // _TILE * stride_b]:
            return ahead * _TILE - _HALF if step > 0 else (ahead + 1) * _TILE + _HALF
    return a + step


def _way_round(solid: bytearray, line: int, b: int, stride_b: int) -> int:
    """How far sideways it is to clear the corner ahead, or 0 if the whole body faces a wall."""
    low, high = (b - _HALF) // _TILE, (b + _HALF - 1) // _TILE
    if not solid[line + (low + 1) * stride_b]:
        return high * _TILE - _HALF - b
    if not solid[line + (high + 1) * stride_b]:
        return high * _TILE + _HALF - b
    return 0


def _within(value: int, limit: int) -> int:
    return max(-limit, min(value, limit))
