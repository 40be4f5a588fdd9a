from itertools import permutations

import pytest

from rumpus.matchmaking import inputs as i
from rumpus.matchmaking import outputs as o
from rumpus.matchmaking.parties import MAX_PARTY
from rumpus.matchmaking.rules import Matchmaking
from tests.matchmaking.harness import DUEL, Harness, leftovers, sides

FOUR_A_SIDE = i.Format(8, 8, teams=2)
DROP_IN = i.Format(3, 1, late_join=True)


def test_equals_are_matched_at_once_and_each_gets_only_their_own_token():
    h = Harness()
    h.queue("a"), h.queue("b")
    (order,) = h.take(o.SeatPlayers)
    matched = h.seat(order)
    assert sorted(each.to for each in matched) == [("a",), ("b",)]
    assert all(each.token.endswith(each.to[0]) for each in matched)
    h.wait(15)
    assert leftovers(h.core) == []


def test_other_games_and_other_options_do_not_meet():
    h = Harness()
    h.queue("a"), h.queue("b", game="other"), h.queue("c", options='{"blitz":true}')
    h.wait(600)
    assert h.take(o.SeatPlayers) == []


def test_the_window_widens_with_the_wait():
    h = Harness(Matchmaking(window=2, widen=1), a=10.0, b=30.0)
    h.queue("a")
    h.wait(5)
    h.queue("b")
    h.wait(12.9)
    assert h.take(o.SeatPlayers) == []
    h.wait(0.2)
    assert len(h.take(o.SeatPlayers)) == 1


@pytest.mark.parametrize(("earlier", "wait"), [(0, 20), (10, 4)])
def test_a_queue_that_has_lately_made_many_matches_widens_faster(earlier, wait):
    h = Harness(Matchmaking(window=0, widen=1), a=10.0, b=30.0)
    for n in range(earlier):
        h.queue(f"x{n}"), h.queue(f"y{n}")
        h.seat(h.take(o.SeatPlayers)[0])
    for _ in range(50):
        h.queue("a")
    h.queue("b")
    h.wait(wait - 0.1)
    assert h.take(o.SeatPlayers) == []
    h.wait(0.2)
    assert len(h.take(o.SeatPlayers)) == 1


def test_the_nearest_rating_is_preferred_and_the_widest_window_is_never_passed():
    h = Harness(Matchmaking(window=5, max_window=6), low=10.0, mid=18.0, high=40.0, new=15.0)
    for player in ("low", "mid", "high", "new"):
        h.queue(player)
    h.wait(3600)
    assert [sides(order) for order in h.take(o.SeatPlayers)] == [[["mid", "new"]]]


def test_teams_are_balanced_by_rating():
    h = Harness(a=22.0, b=23.0, c=25.0, d=26.0)
    for player in "abcd":
        h.queue(player, i.Format(4, 4, teams=2))
    assert sides(h.take(o.SeatPlayers)[0]) == [["a", "d"], ["b", "c"]]


@pytest.mark.parametrize("sizes", sorted(set(permutations([3, 2, 2, 1, 1]))), ids=str)
def test_parties_of_3_2_2_1_1_make_two_teams_of_four_and_leave_one_waiting(sizes):
    h = Harness()
    parties = [[f"{n}-{k}" for k in range(size)] for n, size in enumerate(sizes)]
    for party in parties:
        h.party(*party)
        h.queue(party[0], FOUR_A_SIDE)
    (order,) = h.take(o.SeatPlayers)
    teams = sides(order)
    assert [len(team) for team in teams] == [4, 4]
    (waiting,) = [party for party in parties if not any(set(party) <= set(team) for team in teams)]
    assert len(waiting) == h.core.queues.waiting == 1


def test_a_crowd_of_trios_does_not_hide_the_lone_players_who_complete_them():
    h = Harness(Matchmaking(window=100), a=0.0, b=50.0)
    for n in range(50):
        h.party(f"{n}", f"{n}b", f"{n}c")
        h.queue(f"{n}", FOUR_A_SIDE)
    h.queue("a", FOUR_A_SIDE), h.queue("b", FOUR_A_SIDE)
    assert len(h.take(o.SeatPlayers)) == 1


def test_queueing_twice_keeps_one_ticket():
    h = Harness()
    h.queue("a"), h.queue("a")
    assert (h.take(o.SeatPlayers), h.core.queues.waiting) == ([], 1)


def test_a_second_tab_withdraws_the_first():
    h = Harness(ann=25.0)
    h.queue("ann/1"), h.queue("ann/2"), h.queue("bob")
    assert [each.reason for each in h.take(o.Withdrawn, "ann/1")] == ["replaced"]
    assert sides(h.take(o.SeatPlayers)[0]) == [["ann/2", "bob"]]


@pytest.mark.parametrize("tab", ["ann/1", "ann/2"])
def test_queueing_alone_and_in_a_party_gives_one_seat(tab):
    h = Harness(ann=25.0)
    h.queue("ann/1", i.Format(3, 3))
    h.party("bob", tab)
    h.queue("bob", i.Format(3, 3))
    assert h.take(o.SeatPlayers) == []
    assert len(h.take(o.Withdrawn, "ann/1")) == h.core.queues.waiting == 1


def test_a_ticket_cannot_be_withdrawn_or_doubled_once_its_match_is_made():
    h = Harness(ann=25.0)
    h.queue("ann/1"), h.queue("bob")
    assert h.ask(i.Unqueue, "bob").refusal == h.queue("ann/2").refusal == "already_matched"


def test_a_player_who_drops_while_being_seated_is_not_queued_again():
    h = Harness()
    h.queue("a", DROP_IN)
    h.seat(h.take(o.SeatPlayers)[0])
    h.queue("b", DROP_IN)
    h.tell(i.PlayerGone("b"))
    h.tell(i.NotSeated(h.take(o.SeatPlayers)[0].order, "full"))
    assert h.core.queues.waiting == 0


def test_bots_are_preferred_to_a_player_beyond_the_widest_window():
    h = Harness(Matchmaking(max_window=10), a=10.0, b=30.0)
    h.queue("a", i.Format(2, 2, bots_after=1)), h.queue("b", i.Format(2, 2, bots_after=1))
    h.wait(5)
    assert [sides(order) for order in h.take(o.SeatPlayers)] == [[["a", "bot"]], [["b", "bot"]]]


def test_bots_fill_the_seats_after_the_wait_that_the_game_sets():
    h = Harness()
    h.party("a", "b")
    h.queue("a", i.Format(8, 6, sizes=(6, 8), teams=2, bots_after=7))
    h.queue("c", game="no bots")
    h.wait(6.9)
    assert h.take(o.SeatPlayers) == []
    h.wait(5)
    assert [sides(order) for order in h.take(o.SeatPlayers)] == [[["a", "b", "bot"], ["bot"] * 3]]


def test_a_match_starts_short_handed_with_even_teams():
    h = Harness()
    for player in "abcdefg":
        h.queue(player, i.Format(8, 6, teams=2))
    h.wait(9.9)
    assert h.take(o.SeatPlayers) == []
    h.wait(0.2)
    assert [len(team) for team in sides(h.take(o.SeatPlayers)[0])] == [3, 3]


def test_latecomers_fill_a_running_room_and_its_seats_as_they_free():
    h = Harness()
    h.queue("a", DROP_IN), h.queue("b", DROP_IN)
    (first,) = h.take(o.SeatPlayers)
    assert o.WatchRoom("ROOM") in h.seat(first)
    h.wait(0)
    h.queue("c", DROP_IN)
    orders = h.take(o.SeatPlayers)
    assert [(order.room, sides(order)) for order in orders] == [("ROOM", [["b"]]), ("ROOM", [["c"]])]
    for order in orders:
        h.seat(order)
    h.tell(i.Vacancies("ROOM", (1,)))
    h.queue("d", DROP_IN), h.queue("e", DROP_IN)
    h.wait(10)
    assert [order.room for order in h.take(o.SeatPlayers) if sides(order) == [["d"]]] == ["ROOM"]


def test_a_ticket_that_a_room_turns_away_goes_back_in_the_queue():
    h = Harness()
    h.queue("a", DROP_IN)
    h.seat(h.take(o.SeatPlayers)[0])
    h.queue("b", DROP_IN)
    h.tell(i.NotSeated(h.take(o.SeatPlayers)[0].order, "full"))
    h.wait(0)
    assert [(order.room, sides(order)) for order in h.take(o.SeatPlayers)] == [(None, [["b"]])]


def test_players_hear_when_no_room_comes():
    h = Harness()
    h.queue("a"), h.queue("b")
    h.wait(10)
    assert [(sorted(each.to), each.reason) for each in h.take(o.Withdrawn)] == [(["a", "b"], "no_room")]
    h.wait(5)
    assert leftovers(h.core) == []


def test_missing_ratings_are_asked_for_and_nothing_changes():
    h = Harness(ann=25.0)
    request = i.Queue("game", DUEL, who=h.who("ann"))
    assert h.tell(request) == [o.RatingsNeeded(request, "game", (1,))]
    assert leftovers(h.core) == []


def test_a_party_shows_its_queue_and_hands_on_its_lead():
    h = Harness()
    code = h.party("a")
    assert h.ask(i.JoinParty, "b", f" {code[:3].lower()}-{code[3:]} ").party == code
    assert h.queue("b", FOUR_A_SIDE).refusal == "not_leader"
    assert h.queue("a", i.Format(2, 2, teams=2)).refusal == "party_too_large"
    h.queue("a", FOUR_A_SIDE), h.queue("a", FOUR_A_SIDE)
    assert h.take(o.PartyChanged, "b")[-1].party.queued == "game"
    assert h.take(o.Withdrawn) == []
    h.tell(i.PlayerGone("a"))
    assert h.take(o.PartyChanged, "b")[-1].party == o.PartyView(code, (o.PartyMember("b", True),), None)
    assert len(h.take(o.Withdrawn, "b")) == 1


def leaders(h, player):
    return [member.name for member in h.take(o.PartyChanged, player)[-1].party.members if member.leader]


@pytest.mark.parametrize(
    ("leader", "back", "wait", "leads"),
    [("ann/1", "ann/2", 59, "ann/2"), ("guest", "guest", 59, "guest"), ("ann/1", "ann/2", 61, "b"), ("a", "c", 0, "b")],
)
def test_a_leader_who_drops_gets_the_lead_back_within_a_minute(leader, back, wait, leads):
    h = Harness(ann=25.0)
    code = h.party(leader, "b")
    h.tell(i.PlayerGone(leader))
    h.wait(wait)
    h.ask(i.JoinParty, back, code)
    assert leaders(h, "b") == [leads]


def test_a_leader_keeps_the_lead_in_a_new_tab_but_not_after_leaving():
    h = Harness(ann=25.0)
    code = h.party("ann/1", "b")
    h.ask(i.JoinParty, "ann/2", code)
    assert leaders(h, "b") == ["ann/2"]
    h.ask(i.LeaveParty, "ann/2")
    h.ask(i.JoinParty, "ann/2", code)
    assert leaders(h, "b") == ["b"]


def test_a_party_outlives_its_only_member_by_a_minute():
    h = Harness()
    code = h.party("a")
    h.tell(i.PlayerGone("a"))
    h.wait(59)
    assert h.ask(i.JoinParty, "b", code).party == code
    h.tell(i.PlayerGone("b"))
    h.wait(61)
    assert h.ask(i.JoinParty, "a", code).refusal == "no_such_party"
    assert leftovers(h.core) == []


def test_any_member_can_take_the_party_out_of_the_queue():
    h = Harness()
    h.party("a", "b")
    h.queue("a", FOUR_A_SIDE)
    h.ask(i.Unqueue, "b")
    assert h.take(o.Withdrawn, "a")[0].reason == "party_withdrew"
    assert h.core.queues.waiting == 0


def test_a_party_is_limited_and_holds_an_account_once():
    h = Harness(ann=25.0)
    code = h.party("ann/1", *(f"p{n}" for n in range(MAX_PARTY - 1)))
    assert h.ask(i.JoinParty, "late", code).refusal == "party_full"
    assert h.ask(i.JoinParty, "late", "nope").refusal == "no_such_party"
    assert h.ask(i.JoinParty, "ann/2", code).refusal is None
    assert h.take(o.PartyChanged, "ann/1")[-1].party is None


def test_a_pass_leaves_work_for_the_next_when_much_is_due():
    h = Harness()
    for n in range(1000):
        h.queue(f"p{n}", i.Format(2, 2, bots_after=1), game=f"game {n}")
    assert 0 < len(h.core.advance(1)) < 50
    h.wait(1)
    assert h.core.queues.waiting == 0


@pytest.mark.parametrize("value", [-1, float("nan")])
def test_a_senseless_setting_is_named(value):
    with pytest.raises(ValueError, match="widen"):
        Matchmaking(widen=value)
