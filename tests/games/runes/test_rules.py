import pytest
from msgspec import json

from rumpus import Refused
from rumpus.engine import inputs
from rumpus.games.runes.bot import Partner
from rumpus.games.runes.rules import Runes
from rumpus.games.runes.stones import RUNES
from rumpus.games.runes.views import Hint
from rumpus.testing import Table


def started(loads=False, **options):
    table = Table(Runes, options=options)
    solver, explorer = table.join("Sol", loads=loads), table.join("Eve", loads=loads)
    table.start()
    return table, solver, explorer


def find(table, explorer, times=1):
    for _ in range(times):
        assert table.act(explorer, Runes.check, value=table.game.wanted.value, color=table.game.wanted.color)


def timeouts(table):
    return [event.data.clock for event in table.events if event.name == "timed_out"]


def refusal(table, player, action, **args):
    with pytest.raises(Refused) as caught:
        table.act(player, action, **args)
    return caught.value.code


def test_three_runes_open_a_side_and_three_sides_win():
    table, _, explorer = started()
    progress = []
    for _ in range(9):
        table.advance(2)
        find(table, explorer)
        progress.append((table.view().sides, table.view().count))
    assert progress == [(0, 2), (0, 1), (1, 3), (1, 2), (1, 1), (2, 3), (2, 2), (2, 1), (3, 3)]
    assert table.winners == ["Sol", "Eve"]
    assert (table.view().ending, table.view().seconds) == ("escaped", 18)


def test_a_wrong_rune_brings_another_and_keeps_the_count():
    table, solver, explorer = started()
    find(table, explorer)
    for _ in range(40):
        wanted = table.game.wanted
        table.act(solver, Runes.hint, color="Red")
        other = next(rune for rune in RUNES if rune.value == wanted.value and rune != wanted)
        assert table.act(explorer, Runes.check, value=other.value, color=other.color) is False
        assert table.game.wanted != wanted
        assert (table.view().count, table.view().hint) == (2, Hint())
        assert sorted(rune.id for rune in table.view().field) == list(range(1, 17))


def test_a_rune_may_be_named_in_any_case():
    table, _, explorer = started()
    wanted = table.game.wanted
    assert table.act(explorer, Runes.check, value=wanted.value.upper(), color=f" {wanted.color.lower()}")


def test_each_role_keeps_to_its_own_action():
    table, solver, explorer = started()
    wanted, watcher = table.game.wanted, table.join("Wat", spectate=True)
    assert refusal(table, solver, Runes.check, value=wanted.value, color=wanted.color) == "not_the_explorer"
    assert refusal(table, watcher, Runes.check, value=wanted.value, color=wanted.color) == "not_seated"
    assert refusal(table, explorer, Runes.hint, color="Red") == "not_the_solver"
    assert refusal(table, solver, Runes.hint, color="Mauve") == "bad_args"
    assert refusal(table, explorer, Runes.swap) == "partner_is_human"


def test_an_action_meant_for_the_last_rune_is_refused():
    table, solver, explorer = started()
    table.advance(15)
    assert refusal(table, solver, Runes.hint, color="Red", turn=1) == "too_late"
    assert refusal(table, explorer, Runes.check, value="Box", color="Red", turn=1) == "too_late"


def test_what_the_explorer_sees_does_not_depend_on_the_wanted_rune():
    table, solver, explorer = started()
    seen = set()
    for rune in RUNES:
        table.game.wanted = rune
        assert table.private_view(solver).rune == rune
        seen.add(json.encode((table.view(), table.private_view(explorer))))
    assert len(seen) == 1
    assert table.seen_by(explorer) == []


def test_the_rune_clock_brings_a_new_rune_and_the_side_clock_resets_the_count():
    table, _, explorer = started()
    table.advance(10)
    find(table, explorer)
    table.advance(14.9)
    assert timeouts(table) == []
    table.advance(50)
    assert (timeouts(table), table.view().count) == (["rune"] * 4, 2)
    table.advance(0.2)
    assert (timeouts(table)[4:], table.view().count) == (["side"], 3)


def test_clocks_that_run_out_together_make_one_timeout():
    table, _, _ = started()
    table.advance(76)
    assert timeouts(table) == ["rune"] * 4 + ["side"]


def test_clocks_pause_while_a_player_is_away():
    table, solver, _ = started()
    table.advance(10)
    table.drop(solver)
    table.advance(11)
    table.resume(solver)
    table.advance(4.9)
    assert timeouts(table) == []
    table.advance(0.2)
    assert (timeouts(table), table.view().clocks.side_ends) == (["rune"], 86)


def test_a_rune_drawn_during_a_pause_gets_its_whole_time():
    table, solver, explorer = started()
    table.drop(solver)
    table.advance(5)
    find(table, explorer)
    table.advance(5)
    table.resume(solver)
    assert table.view().clocks.rune_ends == 25


@pytest.mark.parametrize("both", [False, True])
def test_the_game_is_lost_when_the_grace_runs_out(both):
    table, solver, explorer = started(grace=5)
    table.drop(explorer)
    if both:
        table.drop(solver)
    table.advance(4.9)
    assert table.result is None
    table.advance(0.2)
    assert (table.view().ending, table.winners, len(table.result)) == ("abandoned", [], 2)
    assert table.room.phase == ("closed" if both else "finished")


def test_leaving_or_closing_the_room_loses_the_game():
    for ending in (inputs.Leave(1), inputs.Close(None)):
        table, _, _ = started()
        table.step(ending)
        assert (table.view().ending, table.winners, len(table.result)) == ("abandoned", [], 2)


def test_a_drop_before_play_keeps_the_role_for_two_minutes():
    for start in (False, True):
        table = Table(Runes, ["Sol", "Eve"])
        table.drop(table.players[1])
        if start:
            table.start()
        table.advance(119)
        assert (len(table.players), timeouts(table)) == (2, [])
        table.advance(2)
        assert len(table.players) == 1


def test_clocks_and_grace_wait_until_both_pages_have_loaded():
    table, solver, explorer = started(loads=True)
    table.drop(explorer)
    assert table.act(solver, Runes.loaded) is False
    table.advance(100)
    table.resume(explorer)
    table.advance(100)
    assert (table.result, timeouts(table)) == (None, [])
    assert table.act(explorer, Runes.loaded) is True
    table.advance(15)
    assert timeouts(table) == ["rune"]
    table.drop(solver)
    table.advance(12)
    assert (table.view().ending, table.view().seconds) == ("abandoned", 27)


def test_a_partner_who_never_reports_loading_is_not_waited_for():
    table, solver, _ = started()
    assert table.act(solver, Runes.loaded) is True
    table.advance(15)
    assert timeouts(table) == ["rune"]


def test_a_rematch_is_a_fresh_game():
    table, solver, explorer = started(count=1, eachSideCount=1)
    find(table, explorer)
    table.rematch(solver)
    table.rematch(explorer)
    table.advance(3)
    assert (table.room.phase, table.view().sides, table.view().ending) == ("playing", 0, None)
    assert "map_read" not in [event.name for event in table.events]


def test_a_bot_follows_hints_and_after_a_swap_gives_them():
    table = Table(Runes, ["Ann"], bot=Partner, bots=1)
    ann = table.players[0]
    table.start()
    wanted = table.game.wanted
    table.act(ann, Runes.hint, value=wanted.value)
    table.advance(3)
    assert table.view().turn == 1
    table.act(ann, Runes.hint, color=wanted.color)
    table.advance(1)
    assert table.view().count == 2
    table.act(ann, Runes.swap)
    table.advance(2)
    assert (table.private_view(ann).role, table.private_view(ann).rune, table.view().count) == ("explorer", None, 3)
    assert table.view().hint == Hint(table.game.wanted.value, table.game.wanted.color)


def test_200_games_between_bots_finish_and_replay():
    for seed in range(200):
        table = Table(Runes, bot=Partner, bots=2, seed=seed, check=seed < 3)
        assert [placing.won for placing in table.play_out(120)] == [True, True]
        assert table.refused_moves == []
        assert table.replay().snapshot() == table.machine.snapshot()
