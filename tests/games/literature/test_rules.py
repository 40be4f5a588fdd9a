import pytest

from rumpus import Refused
from rumpus.games.literature import Literature, LiteratureBot
from rumpus.games.literature.deck import DECK, SETS, in_order
from rumpus.games.literature.views import Asked, Declared, TimedOut
from rumpus.testing import Table

LOW_CLUBS = [["2C", "3C"], ["4C"], ["5C", "6C", "7C"]]
HANDS = ["2C 3C 9H JOKER", "10H JOKER", "4C JH", "QH KH", "5C 6C 7C", "AH 8C 8D 8S 8H"]


def dealt(hands=HANDS, bot=LiteratureBot):
    """A game in which the sets that nobody holds went to the teams in turn."""
    table = Table(Literature, list("ABCDEF"), bot=bot)
    table.start()
    game = table.game
    game.hands = [in_order(hand.split()) for hand in hands]
    gone = [name for name, cards in SETS.items() if cards[0] not in " ".join(hands).split()]
    for index, name in enumerate(gone):
        game.won[name] = index % 2
        game.scores[index % 2] += 1
    # An input saves the new state, so that a refusal goes back to it.
    table.join("Watcher", spectate=True)
    return table


def play(table, seat, action, **args):
    return table.act(table.room.at(seat), action, **args)


@pytest.mark.parametrize(("people", "counts"), [(1, [9] * 6), (6, [9] * 6), (7, [7] * 6 + [6] * 2)])
def test_the_whole_deck_is_dealt_to_six_or_eight(people, counts):
    table = Table(Literature, people, bot=LiteratureBot)
    table.start()
    hands = [table.private_view(player).hand for player in table.players]
    assert (table.view().counts, table.view().turn) == (counts, 0)
    assert in_order(card for hand in hands for card in hand) == DECK
    assert all(hand == in_order(hand) for hand in hands)


def test_the_sets():
    assert (len(DECK), len(set(DECK)), len(SETS)) == (54, 53, 9)
    assert SETS["Low Spades"] == ["2S", "3S", "4S", "5S", "6S", "7S"]
    assert SETS["High Hearts"] == ["9H", "10H", "JH", "QH", "KH", "AH"]
    assert SETS["Jokers"] == ["8C", "8D", "8S", "8H", "JOKER", "JOKER"]


def test_a_hit_moves_the_card_and_a_miss_moves_the_turn():
    table = dealt()
    play(table, 0, "ask", target=1, card=" 10h ")
    assert (table.game.hands[0], table.game.hands[1]) == (["2C", "3C", "9H", "10H", "JOKER"], ["JOKER"])
    assert table.view().turn == 0
    play(table, 0, "ask", target=3, card="AH")
    assert table.view().turn == 3
    assert table.view().log == [Asked(0, 1, "10H", True), Asked(0, 3, "AH", False)]


def test_one_joker_may_ask_for_the_other():
    table = dealt()
    play(table, 0, "ask", target=1, card="JOKER")
    assert table.game.hands[0].count("JOKER") == 2
    with pytest.raises(Refused, match="already_held"):
        play(table, 0, "ask", target=5, card="JOKER")


@pytest.mark.parametrize(
    ("seat", "action", "args", "code"),
    [
        (1, "ask", {"target": 0, "card": "9H"}, "not_your_turn"),
        (0, "ask", {"target": 2, "card": "4C"}, "not_an_opponent"),
        (0, "ask", {"target": 0, "card": "4C"}, "not_an_opponent"),
        (0, "ask", {"target": 7, "card": "4C"}, "no_such_seat"),
        (0, "ask", {"target": -1, "card": "4C"}, "no_such_seat"),
        (0, "ask", {"target": 1, "card": "2C"}, "already_held"),
        (0, "ask", {"target": 1, "card": "2D"}, "not_in_set"),
        (0, "ask", {"target": 1, "card": "1C"}, "bad_card"),
        (2, "declare", {"declaration": LOW_CLUBS}, "not_your_turn"),
        (0, "declare", {"declaration": [SETS["Low Clubs"]]}, "bad_declaration"),
        (0, "declare", {"declaration": [[], [], []]}, "bad_declaration"),
        (0, "declare", {"declaration": [["2C", "2C"], ["4C"], ["5C", "6C", "7C"]]}, "bad_declaration"),
        (0, "declare", {"declaration": [["2C", "3D"], ["4C"], ["5C", "6C", "7C"]]}, "bad_declaration"),
        (0, "declare", {"declaration": [SETS["Low Spades"], [], []]}, "set_gone"),
        (0, "transfer", {"target": 2}, "cannot_transfer"),
        (0, "transfer", {"target": 1}, "not_a_teammate"),
        (0, "transfer", {"target": 0}, "not_a_teammate"),
    ],
)
def test_an_illegal_play_is_refused_by_name(seat, action, args, code):
    table = dealt()
    before = table.machine.snapshot()
    with pytest.raises(Refused, match=code):
        play(table, seat, action, **args)
    assert table.machine.snapshot() == before


def test_a_right_declaration_scores_and_allows_transfers_until_the_next_ask():
    table = dealt()
    assert play(table, 0, "declare", declaration=[["3c", "2C"], ["4C"], ["7C", "5C", "6C"]]) is True
    view = table.view()
    assert (view.turn, view.won["Low Clubs"], view.scores[0], view.counts) == (0, 0, 4, [2, 2, 1, 2, 0, 5])
    assert view.log == [Declared(0, "Low Clubs", True, 0, (0, 0, 2, 4, 4, 4))]
    play(table, 0, "transfer", target=4)
    play(table, 4, "transfer", target=2)
    play(table, 2, "ask", target=3, card="QH")
    with pytest.raises(Refused, match="cannot_transfer"):
        play(table, 2, "transfer", target=0)
    play(table, 2, "ask", target=3, card="AH")
    with pytest.raises(Refused, match="no_cards"):
        play(table, 3, "ask", target=4, card="AH")


def test_a_wrong_declaration_gives_the_next_seat_the_set_and_the_turn():
    table = dealt()
    assert play(table, 0, "declare", declaration=[["2C", "3C"], ["5C"], ["4C", "6C", "7C"]]) is False
    view = table.view()
    assert (view.turn, view.won["Low Clubs"], view.scores[1], view.can_transfer) == (1, 1, 4, True)


def test_the_turn_passes_from_a_team_with_no_cards_and_the_most_sets_win():
    table = dealt(["2C 3C", "", "4C", "8C 8D JOKER", "5C 6C 7C", "8S 8H JOKER"])
    play(table, 0, "declare", declaration=LOW_CLUBS)
    assert table.view().turn == 3
    play(table, 3, "declare", declaration=[[], ["8C", "8D", "JOKER"], ["8S", "8H", "JOKER"]])
    assert table.winners == ["A", "C", "E"]
    assert table.view().scores == [5, 3, 0, 1, 0, 0]


def test_the_log_keeps_only_the_last_three_asks():
    table = dealt()
    play(table, 0, "declare", declaration=LOW_CLUBS)
    for target, card in [(1, "10H"), (3, "QH"), (3, "KH"), (5, "AH")]:
        play(table, 0, "ask", target=target, card=card)
    assert [getattr(line, "card", None) for line in table.view().log] == [None, "QH", "KH", "AH"]


def test_a_turn_that_runs_out_goes_to_the_other_team():
    table = dealt()
    table.advance(119)
    assert (table.view().turn, table.view().deadline) == (0, 120)
    table.advance(2)
    assert (table.view().turn, table.view().log) == (1, [TimedOut(0)])


def test_a_table_at_which_nobody_plays_closes():
    table = dealt()
    table.leave(table.room.spectators[0])
    table.advance(24 * 3600)
    assert table.room.phase == "closed"


@pytest.mark.parametrize("absence", [Table.leave, Table.drop, lambda table, player: None])
def test_a_bot_finishes_the_hand_of_a_player_who_leaves_drops_or_idles(absence):
    table = Table(Literature, ["Ann"], bot=LiteratureBot)
    table.join("Watcher", spectate=True)
    table.start()
    absence(table, table.players[0])
    table.play_out()
    assert table.players[0].is_bot
    assert len(table.view().won) == 9


def test_with_no_bot_a_team_that_loses_a_player_loses_the_game():
    table = dealt(bot=None)
    table.leave(table.players[2])
    assert table.winners == ["B", "D", "F"]
