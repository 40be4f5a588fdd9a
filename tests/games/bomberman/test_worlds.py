from random import Random

import pytest

from rumpus.games.bomberman import worlds
from rumpus.games.bomberman.rules import Bomberman
from rumpus.testing import Table


def reachable(tiles, through):
    found, size = [(0, 0)], len(tiles)
    seen = set(found)
    for x, y in found:
        for i, j in {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} - seen:
            if 0 <= i < size and 0 <= j < size and tiles[j][i] in through:
                seen.add((i, j))
                found.append((i, j))
    return seen


@pytest.mark.parametrize("name", worlds.WORLDS)
def test_every_size_is_fair_connected_and_survivable(name):
    for size in range(7, 65):
        tiles = worlds.generate(name, size, Random(size))
        assert tuple("".join(row) for row in zip(*tiles[::-1], strict=True)) == tiles
        assert len(reachable(tiles, ".+")) == size * size - "".join(tiles).count("#"), size
        assert {(2, 0), (0, 2)} <= reachable(tiles, ".")
        assert len({cell for cells in worlds.inward(size) for cell in cells}) == size * size


def test_the_rooms_seed_chooses_a_world_of_32_by_32():
    views = [Table(Bomberman, 1, seed=seed).view() for seed in (*range(20), 0)]
    assert {view.world for view in views} == {"Classic world", "Spiral world", "Courtyard world"}
    assert len({view.tiles for view in views}) == 20
    assert {len(row) for view in views for row in (view.tiles, *view.tiles)} == {32}
