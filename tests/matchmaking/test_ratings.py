from random import Random
from statistics import pstdev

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


def test_veterans_ratings_stay_on_the_scale_of_their_skill():
    random = Random(1)
    skills = [random.gauss(25, 25 / 3) for _ in range(100)]
    ratings = [Rating()] * len(skills)
    for _ in range(80):
        order = sorted(range(len(skills)), key=lambda player: random.gauss(ratings[player].mu, 3))
        for a, b in zip(order[::2], order[1::2], strict=True):
            lost = random.gauss(skills[a], 25 / 6) < random.gauss(skills[b], 25 / 6)
            [ratings[a]], [ratings[b]] = rate([[ratings[a]], [ratings[b]]], [lost, not lost])
    assert pstdev(rating.mu for rating in ratings) < 1.3 * pstdev(skills)
