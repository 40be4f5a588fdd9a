import pytest

from rumpus.matchmaking import inputs as i
from rumpus.matchmaking import outputs as o
from rumpus.matchmaking.rules import Matchmaking
from tests.matchmaking.harness import Harness, leftovers, sides, terms


def test_a_search_takes_the_nearest_mean_grade_and_then_the_oldest():
    h = Harness(far=10.0, old=19.0, new=19.0, narrow=20.5, me=20.0)
    h.create("far", gap=500), h.create("narrow", gap=0.25)
    old = h.create("old", gap=2)
    h.create("new", gap=50)
    assert h.find("me") == old


@pytest.mark.parametrize(
    "other", [{"game": "x"}, {"map": "x"}, {"max_players": 5}, {"team_size": 2}, {"password": "x"}], ids=str
)
def test_a_search_passes_over_other_sorts_of_match(other):
    h = Harness()
    assert h.create("a", **other) != h.find("b")


def test_every_team_must_be_within_the_gap_and_an_id_is_no_way_round():
    h = Harness(a=10.0, b=14.0, c=16.0)
    match = h.create("a", gap=5)
    assert h.find("b") == match != h.find("c")
    assert h.ask(i.JoinMatch, "c", match).refusal == "not_found"


def test_a_match_created_without_a_gap_takes_any_friend_who_has_its_id():
    h = Harness(a=10.0, b=40.0)
    match = h.create("a")
    assert h.find("b") != match
    assert h.ask(i.JoinMatch, "b", match).refusal is None


def test_twenty_ask_for_the_last_seat_and_one_gets_it():
    h = Harness()
    match = h.create("host", max_players=2)
    assert [h.ask(i.JoinMatch, f"p{n}", match).refusal for n in range(20)] == [None] + ["not_found"] * 19


def test_a_failed_join_keeps_the_held_seat():
    h = Harness()
    locked, held = h.create("a", "sésame"), h.find("b", max_players=1, min_players=1)
    assert h.ask(i.JoinMatch, "b", locked, "sesame").refusal == "wrong_password"
    assert h.ask(i.JoinMatch, "b", 0).refusal == "not_found"
    h.ask(i.JoinMatch, "b", 0, prefer_held=True)
    assert h.take(o.MatchJoined, "b")[0].match == held


def test_a_held_seat_delays_the_start_until_it_expires():
    h = Harness()
    match = h.create("a")
    h.ask(i.JoinMatch, "b", match)
    h.find("slow")
    h.ask(i.Ready, "a"), h.ask(i.Ready, "b")
    assert h.ask(i.Ready, "slow").refusal == "not_joined"
    h.wait(29.9)
    assert h.take(o.SeatPlayers) == []
    h.wait(0.2)
    assert [(order.game, sides(order)) for order in h.take(o.SeatPlayers)] == [("relay", [["a"], ["b"]])]
    assert h.take(o.PlayerLeft) == []


def test_lone_players_fill_teams_and_an_emptied_team_is_announced():
    h = Harness()
    match = h.create("a", team_size=2)
    h.ask(i.JoinMatch, "b", match), h.take()
    h.ask(i.JoinMatch, "c", match)
    assert h.take()[1:] == [
        o.MatchJoined(("c",), match, "Player c", "Team 2"),
        o.TeamJoined(("c",), "Team 1", (("Player a", False), ("Player b", False))),
        o.TeamJoined(("a", "b"), "Team 2", (("Player c", False),)),
    ]
    h.tell(i.PlayerGone("b")), h.tell(i.PlayerGone("c"))
    assert h.take() == [
        o.PlayerLeft(("a", "c"), "Player b"),
        o.PlayerLeft(("a",), "Player c"),
        o.TeamLeft(("a",), "Team 2"),
    ]


def test_a_party_finds_a_match_as_one_team_and_leaves_it_as_one():
    h = Harness()
    h.party("a", "b"), h.party("c", "d")
    assert h.find("a") == h.find("c") != h.find("alone")
    h.ask(i.LeaveMatch, "d")
    assert h.take(o.Withdrawn, "c")[0].reason == "party_withdrew"
    assert set(h.core.matches.by_player) == {"a", "b", "alone"}


def test_a_second_tab_takes_over_a_seat_in_the_same_match():
    h = Harness(ann=25.0)
    match = h.create("ann/1")
    assert h.ask(i.JoinMatch, "ann/2", match).refusal is None
    assert list(h.core.matches.by_id[match].members) == ["ann/2"]


def test_a_hosted_game_gets_the_match_even_with_a_game_server_there():
    h = Harness()
    h.tell(i.ServerUp("s"))
    h.start("a", "b", hosted=True)
    (order,) = h.take(o.SeatPlayers)
    assert order.game == "duel"
    assert [each.key[-1] for each in h.seat(order) if isinstance(each, o.MatchStarted)] == ["a", "b"]
    h.tell(i.RoomClosed("ROOM")), h.tell(i.ServerGone("s"))
    assert leftovers(h.core) == []


def test_the_least_loaded_server_that_can_take_a_match_gets_it():
    h = Harness()
    h.tell(i.ServerUp("other", games=("chess",))), h.tell(i.ServerUp("small", capacity=1)), h.tell(i.ServerUp("big"))
    for n in range(4):
        h.start(f"a{n}", f"b{n}")
    assert [each.to[0] for each in h.take(o.HostMatch)] == ["small", "big", "big", "big"]
    assert h.take(o.MatchStarted) == []


def test_a_silent_server_and_a_dead_one_strand_nobody():
    h = Harness()
    h.tell(i.ServerUp("silent")), h.tell(i.ServerUp("dying"))
    match = h.start("a", "b")
    h.wait(5)
    assert h.take(o.DeleteMatch) == [o.DeleteMatch(("silent",), match)]
    assert h.tell(i.ServerConfirmed("silent", match)) == []
    h.tell(i.ServerGone("dying"))
    h.seat(h.take(o.SeatPlayers)[0])
    assert len(h.take(o.MatchStarted)) == 2
    h.tell(i.ServerUp("fresh")), h.take()
    h.start("c", "d")
    assert h.take(o.HostMatch)[0].to == ("fresh",)


def test_players_hear_when_their_server_dies_in_play():
    h = Harness()
    h.tell(i.ServerUp("s"))
    h.tell(i.ServerConfirmed("s", h.start("a", "b")))
    h.tell(i.ServerGone("s"))
    assert [(each.to, each.reason) for each in h.take(o.Withdrawn)] == [(("a", "b"), "server_lost")]
    assert leftovers(h.core) == []


@pytest.mark.parametrize("ranks", [[2, 1], {"Team 2": 1, "Team 1": 2}])
def test_a_result_counts_once_and_includes_those_who_left(ranks):
    h = Harness(a=25.0, b=25.0)
    h.tell(i.ServerUp("s")), h.tell(i.ServerUp("stranger"))
    match = h.start("a", "b")
    h.tell(i.ServerConfirmed("s", match))
    keys = {each.to[0]: each.key for each in h.take(o.MatchStarted)}
    assert o.RemoveUser(("s",), match, keys["a"]) in h.tell(i.PlayerGone("a"))
    assert h.tell(i.ServerLostPlayer("s", match, "unknown")) == []
    assert h.tell(i.ServerLostPlayer("s", match, keys["b"])) == [o.DeleteMatch(("s",), match)]
    assert [each.refusal for each in h.tell(i.ServerEndedMatch("stranger", match, [1, 2]))] == ["no_such_match"]
    assert h.tell(i.ServerEndedMatch("s", match, [1]))[0].refusal == "invalid"
    h.tell(i.ServerEndedMatch("s", match, ranks)), h.tell(i.ServerEndedMatch("s", match, [1, 2]))
    result, repeat = h.take(o.RecordResult)
    assert repeat == result
    assert (result.teams, result.ranks) == (((h.who("a"),), (h.who("b"),)), (2, 1))


def test_an_author_replaces_the_index_the_grade_the_candidate_the_start_and_the_server():
    class Custom(Matchmaking):
        force_accept = True
        allowed_gap = 1

        def player_index(self, player):
            return player.name.upper()

        def grade(self, player, rating):
            return len(player.name)

        def choose_match(self, players, candidates):
            return max(candidates, key=lambda match: match.serial, default=None)

        def can_start(self, match):
            return len(match.joined) == 2

        def choose_server(self, match, servers):
            return servers[-1]

    h = Harness(Custom())
    h.tell(i.ServerUp("first")), h.tell(i.ServerUp("last"))
    h.create("a"), h.create("b"), h.create("much longer")
    h.find("cc")
    (host,) = h.take(o.HostMatch)
    assert (host.to, [player.user for player in host.players]) == (("last",), ["B", "CC"])


def test_hooks_that_fail_are_reported_and_the_built_in_ones_answer():
    class Broken(Matchmaking):
        def player_index(self, *args):
            raise RuntimeError("oops")

        can_start = choose_match = player_index

        def grade(self, player, rating):
            return float("nan")

        def choose_server(self, match, servers):
            return "nonsense"

    h = Harness(Broken())
    h.tell(i.ServerUp("s"))
    h.find("a"), h.start("a", "b")
    assert len(h.take(o.HostMatch)) == 1
    assert len({failure.hook for failure in h.take(o.HookFailed)}) == 5


def test_a_search_that_waits_can_be_cancelled_and_otherwise_ends_in_a_match():
    h = Harness(Matchmaking(search_seconds=5))
    assert h.find("a") is h.find("b") is h.find("c", map="mars") is None
    h.ask(i.CancelFind, "b")
    match = h.create("host")
    h.wait(1)
    assert h.take(o.MatchFound) == [o.MatchFound(("a",), match)]
    h.wait(4)
    assert [each.to for each in h.take(o.MatchFound)] == [("c",)]


def test_a_started_match_is_closed_unless_the_author_admits_latecomers():
    closed, h = Harness(), Harness(Matchmaking(admit_late=True))
    for each in (closed, h):
        each.tell(i.ServerUp("s"))
        match = each.start("a", "b")
        each.tell(i.ServerConfirmed("s", match))
    assert closed.ask(i.JoinMatch, "c", match).refusal == "not_found"
    assert h.find("c") == match
    for player in "cd":
        h.ask(i.JoinMatch, player, match), h.ask(i.Ready, player)
    key = h.take(o.AddUser)[0].player.key
    assert h.tell(i.ServerConfirmed("s", match, key)) == [o.MatchStarted(("c",), match, key, "duel", "moon", "")]
    h.wait(5)
    assert h.take(o.Withdrawn, "d")[0].reason == "server_lost"


def test_a_party_too_large_for_its_team_is_refused():
    h = Harness()
    h.party("a", "b")
    assert h.ask(i.FindMatch, "a", terms(team_size=1)).refusal == "party_too_large"
