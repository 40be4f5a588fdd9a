from itertools import chain, combinations, islice, product

from hypothesis import given, settings
from hypothesis import strategies as st

from rumpus.matchmaking.ladder import Ladder
from rumpus.matchmaking.teams import Ticket, balance, heads, pack, strength

seeded = settings(derandomize=True, deadline=None, max_examples=150, database=None)


def tickets(sizes, ratings=None):
    return [Ticket(n, (), size, ratings[n] if ratings else 0.0, 0.0) for n, size in enumerate(sizes)]


@seeded
@given(st.lists(st.integers(1, 5), min_size=1, max_size=7), st.integers(1, 5))
def test_two_teams_are_packed_whenever_that_is_possible(sizes, size):
    possible = any(
        choice[0] == 1 and all(sum(s for s, c in zip(sizes, choice, strict=True) if c == t) == size for t in (1, 2))
        for choice in product((0, 1, 2), repeat=len(sizes))
    )
    teams = pack(tickets(sizes), 2, size)
    assert (teams is not None) == possible
    if teams:
        serials = [ticket.serial for ticket in chain(*teams)]
        assert [heads(team) for team in teams] == [size, size]
        assert 0 in serials and len(set(serials)) == len(serials)


@seeded
@given(st.lists(st.integers(0, 50), min_size=10, max_size=10))
def test_five_a_side_gets_the_most_even_split(ratings):
    players = tickets([1] * 10, ratings)
    first, second = balance([players[:5], players[5:]])
    assert abs(strength(first) - strength(second)) == min(
        abs(sum(ratings) - 2 * sum(side)) for side in combinations(ratings, 5)
    )


@seeded
@given(st.lists(st.integers(0, 50), min_size=40, max_size=40), st.integers(2, 4), st.integers(3, 8))
def test_balancing_keeps_everyone_and_never_widens_the_gap(ratings, count, size):
    before = pack(tickets([1, 2, 1, 1] * 10, ratings), count, size)
    after = balance(before)
    assert [heads(team) for team in after] == [size] * count
    assert set(chain(*after)) == set(chain(*before))
    assert max(map(strength, after)) <= max(map(strength, before))
    assert min(map(strength, after)) >= min(map(strength, before))


@seeded
@given(st.lists(st.integers(0, 8), max_size=30), st.integers(-1, 9))
def test_a_ladder_reads_nearest_first_and_then_oldest(ratings, target):
    ladder = Ladder()
    for serial, rating in enumerate(ratings):
        ladder.add(rating, serial)
    expected = sorted((abs(rating - target), serial) for serial, rating in enumerate(ratings))
    assert list(islice(ladder.nearest(target), 100)) == expected
