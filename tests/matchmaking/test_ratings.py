import pytest

from rumpus.matchmaking.ratings import Rating, rate


def test_the_winner_gains_what_an_equal_loser_loses():
    [loser], [winner] = rate([[None], [None]], [2, 1])
    assert winner.mu - 25 == pytest.approx(25 - loser.mu) == pytest.approx(2.635, abs=0.001)
    assert winner.sigma < Rating().sigma


def test_an_upset_counts_for_more():
    sides = [[(20, 4)], [(30, 4)]]
    assert rate(sides, [1, 2])[0][0].mu - 20 > rate(sides, [2, 1])[1][0].mu - 30 > 0


def test_equals_who_tie_stay_equal():
    [a], [last], [b] = rate([[None]] * 3, [1, 3, 1])
    assert a == b
    assert a.mu > 25 > last.mu


def test_a_draw_draws_ratings_together():
    [weak], [strong] = rate([[(20, 4)], [(30, 4)]], [1, 1])
    assert 20 < weak.mu < strong.mu < 30
