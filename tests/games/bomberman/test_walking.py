import math
from random import Random

import pytest

from rumpus import Refused
from rumpus.games.bomberman import worlds
from rumpus.games.bomberman.walking import Body, Obstacles
from tests.games.bomberman.staging import place, run, staged


def steered(table, dx, dy, ticks):
    table.act(table.players[0], "steer", dx=dx, dy=dy)
    run(table, ticks)
    return place(table)


def test_three_tiles_a_second_and_no_faster_on_a_diagonal():
    assert steered(staged(), 1, 0, 40) == (3.5, 0.5)
    assert 2.99 < math.dist(steered(staged(), 1, 1, 40), (0.5, 0.5)) <= 3


def test_edges_walls_and_crates_stop_the_body():
    assert steered(staged(), -1, -1, 10) == (0.375, 0.375)
    assert steered(staged("..#"), 1, 0, 40) == (1.625, 0.5)
    assert steered(staged("", "", "+"), 0, 1, 40) == (0.5, 1.625)


def test_it_slides_along_a_wall_at_full_speed():
    assert steered(staged("", "#########", at=(0.5, 0.625)), 1, 1, 40) == (3.5, 0.625)


def test_it_slides_round_a_corner():
    x, y = steered(staged("", ".#", at=(0.5, 1.2)), 1, 0, 40)
    assert (x > 2.5, y) == (True, 0.625)


def test_one_walks_off_a_bomb_but_not_back_onto_it():
    table = staged()
    table.act(table.players[0], "bomb")
    assert steered(table, 1, 0, 20) == (2.0, 0.5)
    assert steered(table, -1, 0, 20) == (1.375, 0.5)


def test_a_point_is_reached_exactly_at_walking_pace():
    table = staged()
    table.act(table.players[0], "walk_to", x=3.333333, y=2.1)
    run(table, 40)
    assert 2.9 < math.dist(place(table), (0.5, 0.5)) <= 3
    run(table, 10)
    assert place(table) == (3.333333, 2.1)


@pytest.mark.parametrize(
    ("action", "args"),
    [
        ("walk_to", {"x": -0.1, "y": 1}),
        ("walk_to", {"x": 1, "y": 9.1}),
        ("walk_to", {"x": 1e308, "y": 1}),
        ("walk_to", {"x": math.nan, "y": 1}),
        ("walk_to", {"x": "inf", "y": 1}),
        ("steer", {"dx": 2, "dy": 0}),
        ("steer", {"dx": 0.5, "dy": 0}),
    ],
)
def test_impossible_numbers_are_refused(action, args):
    table = staged()
    with pytest.raises(Refused, match=r"out_of_range|bad_args"):
        table.act(table.players[0], action, **args)


@pytest.mark.parametrize("name", worlds.WORLDS)
def test_no_orders_lead_into_a_wall_or_beat_the_speed_and_every_walk_ends(name):
    random = Random(name)
    tiles = tuple(row.replace("+", ".") for row in worlds.generate(name, 13, random))
    obstacles, body = Obstacles(tiles, ()), Body(0.5, 0.5)
    for _ in range(600):
        speed, to_a_point = random.choice([3, 3.5, 6]), random.random() < 0.5
        body.dx, body.dy = random.randint(-1, 1), random.randint(-1, 1)
        body.goal = (random.uniform(0, 13), random.uniform(0, 13)) if to_a_point else None
        for _ in range(600 if to_a_point else 15):
            before = body.x, body.y
            body.walk(obstacles, speed)
            assert math.dist(before, (body.x, body.y)) <= speed / 40 + 0.0015
            corners = [(body.x + dx, body.y + dy) for dx in (-0.374, 0.374) for dy in (-0.374, 0.374)]
            assert all(min(x, y) >= 0 and tiles[int(y)][int(x)] == "." for x, y in corners)
            if to_a_point and body.goal is None:
                break
        assert body.goal is None
