import pytest

from rumpus import Refused
from rumpus.games.bomberman import bonuses
from rumpus.games.bomberman.bot import Hunter
from rumpus.games.bomberman.pieces import Bomb, Bonus, Ray
from rumpus.games.bomberman.rules import Bomberman
from rumpus.testing import Table
from tests.games.bomberman.staging import cells, place, put, run, staged


def plant(table, x, y, reach=1, ticks=1, owner=1):
    game = table.game
    game.bombs += (Bomb(game.new_id(), x, y, owner, reach, game.tick + ticks),)
    game.clear_cached()


def offer(table, kind, x=0, y=0):
    table.game.bonuses += (Bonus(table.game.new_id(), x, y, kind),)
    table.game.clear_cached()


def outcome(table):
    return [(placing.name, placing.rank, placing.won, placing.points) for placing in table.play_out(300)]


def test_a_bomb_burns_a_cross_after_two_seconds_for_one_second():
    table = staged(at=(4.9, 4.1))
    assert table.act(table.players[0], "bomb")
    put(table, 0, 0.5, 0.5)
    run(table, 79)
    assert (cells(table.game.bombs), table.game.rays) == ({(4, 4)}, ())
    run(table, 1)
    assert (table.game.bombs, cells(table.game.rays)) == ((), {(4, 4), (3, 4), (5, 4), (4, 3), (4, 5)})
    run(table, 39)
    assert len(table.game.rays) == 5
    run(table, 1)
    assert not table.game.rays


def test_one_bomb_at_a_time_and_two_and_a_half_seconds_between():
    table = staged(at=(4.5, 4.5))
    ann = table.players[0]
    table.act(ann, "bomb")
    put(table, 0, 0.5, 0.5)
    run(table, 99)
    assert not table.act(ann, "bomb")
    run(table, 1)
    assert table.act(ann, "bomb")
    table.game.bombers[0].ready_at = 0
    put(table, 0, 4.5, 4.5)
    assert not table.act(ann, "bomb")


def test_walls_stop_an_arm_and_crates_and_bonuses_burn_and_stop_it():
    table = staged("", "....+", "....+", "", "..#")
    offer(table, "range", 6, 4)
    plant(table, 4, 4, reach=4)
    run(table, 1)
    assert cells(table.game.rays) == {(3, 4), (4, 4), (5, 4), (6, 4), (4, 3), (4, 2), (4, 5), (4, 6), (4, 7), (4, 8)}
    assert ("".join(table.game.tiles).count("+"), table.game.bonuses, table.game.bombers[0].score) == (1, (), 1)


def test_bombs_chain_in_one_tick_with_one_ray_on_each_tile():
    table = staged()
    plant(table, 2, 4, reach=5)
    plant(table, 4, 4, ticks=70)
    plant(table, 4, 5, ticks=70)
    run(table, 1)
    burning = cells(table.game.rays)
    assert not table.game.bombs and len(burning) == len(table.game.rays)
    assert {(5, 4), (4, 6)} <= burning and (6, 4) not in burning


def test_a_spawn_is_immune_for_a_moment_and_a_kill_is_scored():
    table = staged()
    plant(table, 8, 7, ticks=30)
    run(table, 43)
    assert table.game.bombers[1].died_at is None
    run(table, 1)
    with pytest.raises(Refused, match="dead"):
        table.act(table.players[1], "bomb")
    assert outcome(table) == [("Ann", 1, True, 600), ("Bob", 2, False, -100)]
    assert table.game.tick == 44 + 60


def test_the_last_one_alive_must_survive_a_little_longer():
    table = staged()
    plant(table, 8, 7, ticks=50, owner=2)
    plant(table, 1, 0, ticks=105, owner=1)
    assert outcome(table) == [("Ann", 1, False, -100), ("Bob", 2, False, -100)]


def test_one_crate_in_five_leaves_a_bonus_once_the_fire_is_out():
    for extra, kinds in ((False, bonuses.BASIC), (True, bonuses.BASIC + bonuses.EXTRA)):
        table = staged(extra_bonuses=extra)
        table.game.rays = tuple(Ray(n, 4, 4, 1, 2, crate=n < 1000) for n in range(1500))
        run(table, 1)
        assert not table.game.bonuses
        run(table, 1)
        assert 160 < len(table.game.bonuses) < 240
        assert {bonus.kind for bonus in table.game.bonuses} == set(kinds)


@pytest.mark.parametrize(
    ("kind", "field", "first", "many"),
    [
        ("range", "range", 2, 13),
        ("fuse", "fuse", 64, 40),
        ("cooldown", "cooldown", 80, 20),
        ("speed", "speed", 3.5, 6),
        ("health", "health", 2, 13),
        ("bombs", "bombs", 2, 13),
    ],
)
def test_bonuses_add_up_to_their_limits(kind, field, first, many):
    table, values = staged(), []
    for _ in range(12):
        offer(table, kind)
        run(table, 1)
        values.append(getattr(table.game.bombers[0], field))
    assert (values[0], values[-1], table.game.bombers[0].score, table.game.bonuses) == (first, many, 24, ())


@pytest.mark.parametrize("kind", ["shield", "health"])
def test_a_shield_or_a_second_hit_point_outlasts_one_blast(kind):
    table = staged(players=3)
    offer(table, kind)
    plant(table, 1, 0, ticks=50)
    plant(table, 0, 2, reach=2, ticks=100)
    run(table, 120)
    assert table.game.bombers[0].died_at == 100


def test_a_last_bomb_drops_at_death():
    table = staged(players=3)
    offer(table, "last_bomb")
    plant(table, 1, 0, ticks=50)
    run(table, 50)
    assert cells(table.game.bombs) == {(0, 0)}


def test_after_three_minutes_walls_close_in_until_the_game_ends():
    table = staged(at=(4.5, 4.5))
    table.machine.paranoid = False
    put(table, 1, 4.5, 1.1)
    run(table, 180 * 40 - 1)
    assert "#" not in "".join(table.game.tiles)
    run(table, 60)
    assert (table.game.tiles[0], place(table, 1)) == ("#" * 9, (4.5, 1.375))
    assert outcome(table) == [("Ann", 1, True, 500), ("Bob", 2, False, -100)]


@pytest.mark.parametrize(("lead", "bob_at", "winners"), [(0, 0.5, []), (1, 0.5, ["Ann"]), (0, 1.5, ["Bob"])])
def test_the_walls_spare_a_leader_and_stop_for_the_last_one_alive(lead, bob_at, winners):
    table = staged(at=(0.5, 0.5))
    put(table, 1, bob_at, 0.5)
    table.game.bombers[0].score, table.game.closes_at = lead, table.game.tick + 1
    table.play_out(5)
    assert table.winners == winners


def test_a_dropped_player_stops_and_dies_after_five_seconds():
    table = staged()
    ann = table.players[0]
    table.act(ann, "steer", dx=1, dy=0)
    table.drop(ann)
    table.advance(4.9)
    assert (place(table), table.game.bombers[0].died_at) == ((0.5, 0.5), None)
    assert outcome(table) == [("Bob", 1, True, 500), ("Ann", 2, False, -100)]
    assert table.now < 6.6


def test_walking_out_together_does_not_wipe_the_scores():
    table = staged()
    for player in table.players:
        table.leave(player)
    assert [placing.points for placing in table.result] == [-100, -100]


def test_a_countdown_holds_play_back():
    table = staged(countdown=3)
    table.act(table.players[0], "steer", dx=1, dy=0)
    with pytest.raises(Refused, match="wrong_phase"):
        table.act(table.players[0], "bomb")
    table.advance(2.9)
    assert place(table) == (0.5, 0.5)
    table.advance(0.5)
    assert place(table)[0] > 1


def test_a_game_against_bots_alone_scores_nothing_and_closes_in_once_its_player_is_dead():
    table = Table(Bomberman, ["Ann"], bot=Hunter, bots=3, check=False)
    table.start()
    table.act(table.players[0], "bomb")
    assert {placing.points for placing in table.play_out(70)} == {0}
