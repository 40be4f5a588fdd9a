import pytest
from game import GOAL, TURN_SECONDS, Cautious, MyGame

from rumpus import Refused
from rumpus.testing import Table, play_randomly


@pytest.fixture
def table():
    table = Table(MyGame, ["Ann", "Bob"])
    table.start()
    return table


def test_banking_the_goal_wins(table):
    table.game.pot = GOAL
    table.act(table.players[0], MyGame.bank)
    assert table.winners == ["Ann"]


def test_players_take_turns(table):
    with pytest.raises(Refused, match="not_your_turn"):
        table.act(table.players[1], MyGame.roll)


def test_a_slow_player_loses_the_turn(table):
    table.advance(TURN_SECONDS)
    assert table.view().turn == 1


def test_bots_finish_a_game():
    table = Table(MyGame, bot=Cautious, bots=3)
    table.start()
    table.play_out()
    assert max(table.game.scores.values()) >= GOAL


def test_random_play_finds_no_fault():
    assert play_randomly(MyGame, bot=Cautious).accepted["bank"]
