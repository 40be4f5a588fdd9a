"""Where a bomb's fire goes."""

from collections.abc import Container, Iterator, Sequence

from rumpus.games.bomberman.pieces import CRATE, WALL, Bomb, Bonus, Cell, Tiles


def chain(
    lit: Sequence[Bomb], tiles: Tiles, bombs: Sequence[Bomb], bonuses: Sequence[Bonus]
) -> Iterator[tuple[Bomb, list[Cell]]]:
    """The lit bombs and all that they set off, each with the tiles that it burns.

    They explode together, so whatever stops one arm stops every arm that reaches it.
    """
    waiting = {(bomb.x, bomb.y): bomb for bomb in bombs}
    stops = {*waiting, *((bonus.x, bonus.y) for bonus in bonuses)}
    queue = [waiting.pop((bomb.x, bomb.y)) for bomb in lit]
    for bomb in queue:
        cells = cross(bomb.x, bomb.y, bomb.range, tiles, stops)
        queue += [waiting.pop(cell) for cell in cells if cell in waiting]
        yield bomb, cells


def cross(x: int, y: int, reach: int, tiles: Tiles, stops: Container[Cell] = ()) -> list[Cell]:
    size, cells = len(tiles), [(x, y)]
    for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
        for distance in range(1, reach + 1):
            i, j = cell = x + dx * distance, y + dy * distance
            if not (0 <= i < size and 0 <= j < size) or tiles[j][i] == WALL:
                break
            cells.append(cell)
            if tiles[j][i] == CRATE or cell in stops:
                break
    return cells
