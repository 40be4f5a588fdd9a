import math

import pytest

from examples.arena.game import REACH, SIGHT, Arena
from rumpus import Refused
from rumpus.testing import Table


def test_fifty_drop_in_and_each_sees_exactly_those_in_sight():
    table = Table(Arena, 50)
    with pytest.raises(Refused, match="full"):
        table.join()
    for player in table.players:
        table.act(player, "steer", dx=math.cos(player.id), dy=math.sin(player.id))
    table.advance(1)
    places = {who: (blob.x, blob.y) for who, blob in table.game.blobs.items()}
    for player in table.players:
        in_sight = {who: place for who, place in places.items() if math.dist(place, places[player.id]) <= SIGHT}
        assert table.private_view(player) == in_sight
        assert len(in_sight) < 50
    assert table.replay().snapshot() == table.machine.snapshot()


def test_a_player_who_is_caught_starts_elsewhere():
    table = Table(Arena, 2)
    hunter, prey = table.players
    assert table.act(hunter, "tag") == 0
    while True:
        me, other = table.game.blobs.values()
        if (gap := math.hypot(other.x - me.x, other.y - me.y)) <= REACH:
            break
        table.act(hunter, "steer", dx=(other.x - me.x) / gap, dy=(other.y - me.y) / gap)
        table.advance(0.1)
    assert table.act(hunter, "tag") == 1
    assert table.view().tags == [(hunter.id, 1), (prey.id, 0)]


def test_a_dropped_player_is_gone_after_the_grace_period_and_the_seat_is_free():
    table = Table(Arena, 2)
    first = table.players[0]
    table.drop(first)
    table.advance(11)
    newcomer = table.join()
    assert (newcomer.seat, list(table.game.blobs)) == (first.seat, [2, 3])
