import os

import pytest

from rumpus.games.literature import Literature, LiteratureBot
from rumpus.games.literature.deck import DECK, SETS
from rumpus.games.literature.deduction import Odds
from rumpus.games.literature.views import Asked, Declared
from rumpus.testing import Table
from tests.games.literature.test_rules import dealt, play

GAMES = int(os.environ.get("LITERATURE_GAMES", "15"))
"""At each size of table."""


@pytest.mark.timeout(120 + GAMES)
@pytest.mark.parametrize("seats", [6, 8])
def test_games_of_bots_finish_by_legal_plays_and_replay(seats):
    right = 0
    for seed in range(GAMES):
        table = Table(Literature, bot=LiteratureBot, bots=seats, seed=seed, check=seed == 0)
        table.start()
        table.play_out()
        assert (len(table.winners), sum(table.view().scores)) == (seats // 2, 9)
        assert not table.refused_moves
        assert all(event.name != "timed_out" for event in table.events)
        assert table.replay().snapshot() == table.machine.snapshot()
        right += sum(event.data.correct for event in table.events if isinstance(event.data, Declared))
    assert right > 0.85 * 9 * GAMES


@pytest.mark.parametrize("seed", range(4))
def test_a_bot_is_never_sure_of_something_false(seed):
    table = Table(Literature, bot=LiteratureBot, bots=6 + seed % 2 * 2, seed=seed, check=False)
    table.start()

    def check():
        me, hands = table.players[seed], table.game.hands
        odds = Odds(table.bots.seated[me.id].memory, table.view(), me.seat, hands[me.seat])
        for name in SETS.keys() - table.view().won.keys():
            chances = odds.of_set(name)
            for seat, hand in enumerate(hands):
                sure = [DECK[place] for place, chance in chances.items() if chance[seat] == 1]
                possible = [DECK[place] for place, chance in chances.items() if chance[seat]]
                assert all(sure.count(card) <= hand.count(card) <= possible.count(card) for card in SETS[name])
        return table.result

    assert table.play_until(check)


def test_a_bot_takes_the_card_that_it_saw_change_hands():
    table = dealt()
    table.leave(table.players[3])
    play(table, 0, "ask", target=5, card="AH")
    play(table, 0, "ask", target=3, card="JH")
    table.advance(2.6)
    assert table.view().log[-1] == Asked(3, 0, "AH", True)


def test_a_bot_declares_once_a_teammates_asks_have_placed_every_card():
    table = dealt(["2C 8C", "3C 4C 8D", "5C 6C 7C", "8S", "8H", "JOKER JOKER"])
    table.leave(table.players[2])
    play(table, 0, "ask", target=1, card="3C")
    play(table, 0, "ask", target=1, card="4C")
    play(table, 0, "ask", target=1, card="8S")
    play(table, 1, "ask", target=2, card="8H")
    table.advance(2.6)
    assert table.view().log[-1] == Declared(2, "Low Clubs", True, 2, (0, 0, 0, 2, 2, 2))


def test_bots_play_at_the_rooms_pace():
    table = Table(Literature, bot=LiteratureBot, bots=6, options={"bot_pace": 4})
    table.start()
    table.advance(21)
    assert len(table.events) == 5
