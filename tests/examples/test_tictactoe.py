import pytest

from examples.tictactoe.game import RandomBot, TicTacToe
from rumpus import Refused
from rumpus.testing import Table


def play(*cells):
    table = Table(TicTacToe, ["Ann", "Bo"])
    for turn, cell in enumerate(cells):
        table.act(table.players[turn % 2], "place", cell=cell)
    return table


def test_three_in_a_row_wins():
    assert play(0, 3, 1, 4, 2).winners == ["Ann"]


def test_a_full_board_is_a_draw():
    table = play(0, 1, 2, 4, 3, 5, 7, 6, 8)
    assert (table.winners, [place.rank for place in table.result]) == ([], [1, 1])


def test_a_taken_cell_is_refused():
    with pytest.raises(Refused, match="not_allowed"):
        play(4, 4)


def test_each_move_gives_the_other_player_thirty_seconds():
    table = play()
    table.advance(29)
    table.act(table.players[0], "place", cell=0)
    table.advance(29)
    assert table.result is None
    table.advance(2)
    assert table.winners == ["Ann"]


def test_whoever_leaves_loses():
    table = play(0)
    table.leave(table.players[0])
    assert [(place.name, place.rank) for place in table.result] == [("Bo", 1), ("Ann", 2)]


def test_bots_finish_and_the_game_replays():
    table = Table(TicTacToe, bot=RandomBot, bots=2)
    table.play_out()
    assert table.refused_moves == []
    assert table.replay().snapshot() == table.machine.snapshot()
