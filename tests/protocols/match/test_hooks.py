import pytest

from rumpus import DefinitionError, Game, Lobby, Matchmaking
from rumpus.server.loading import SetupError
from tests.protocols.match.clients import KEY, TERMS, ask, emptied, enter, gather, get_ready, heard, start


class Late(Matchmaking):
    admit_late: bool = True


def game(rules, **lobby):
    class Duel(Game):
        matchmaking = rules

    Duel.lobby = Lobby(**{"seats": 4, "min_players": 1, **lobby})
    return Duel


class ByName(Matchmaking):
    def player_index(self, player):
        return player.name

    def grade(self, player, rating):
        return len(player.name)

    def can_start(self, match):
        return match.is_full and all(team.state for team in match.teams.values())

    def choose_server(self, match, servers):
        return next((server for server in servers if server.address.startswith(match.terms.map)), None)


class Newest(Matchmaking):
    def choose_match(self, players, candidates):
        return max(candidates, key=lambda match: match.serial, default=None)


class Faulty(Matchmaking):
    def player_index(self, player):
        raise LookupError("the author's mistake")


async def test_the_index_the_grade_the_start_and_the_server_can_be_replaced(open_server, players, tcp):
    server = await open_server(rules=f"{__name__}:ByName")
    for address in ("mars:1", "moon:1"):
        host = await tcp(server.matching.game_server_port)
        await ask(host, "connection", {"key": KEY, "address": address, "confirm": True}, "registered")
    names = ("Ann", "Robert", "Bob")
    clients = await players(server, 3)
    ann, robert, bob = [(await gather(client, name=name))[0] for client, name in zip(clients, names, strict=True)]
    assert ann["matchId"] == bob["matchId"] != robert["matchId"]
    teams = (await host.next("create_match"))["teams"]
    assert [(team["grade"], team["players"][0]["userId"], team["players"][0]["state"]) for team in teams] == [
        (3, "Ann", 1),
        (3, "Bob", 1),
    ]


async def test_the_choice_of_match_can_be_replaced_and_acceptance_forced(open_server, players):
    ann, bob, cy = await players(await open_server(game(Newest(force_accept=True))), 3)
    await ask(ann, "create_match", TERMS, "match_created")
    newest = await ask(bob, "create_match", TERMS, "match_created")
    assert (await ask(cy, "find_match", TERMS, "match_joined"))["matchId"] == newest["matchId"]


async def test_a_search_that_waits_can_be_cancelled_or_find_a_later_match(open_server, players):
    server = await open_server(game(Matchmaking(search_seconds=600)))
    ann, bob, cy = await players(server, 3)
    ann.emit("find_match", TERMS)
    ann.emit("cancel_find_match")
    assert await heard(ann) == []
    await emptied(server)
    bob.emit("find_match", TERMS)
    assert await heard(bob) == []
    assert await ask(cy, "create_match", TERMS, "match_created") == await bob.next("match_found")


async def test_a_held_seat_expires(open_server, players):
    server = await open_server(game(Matchmaking(hold_seconds=0.05)))
    (ann,) = await players(server, 1)
    assert (await ask(ann, "find_match", TERMS, "match_error"))["code"] == "expired"
    await emptied(server)


async def test_a_latecomer_gets_a_seat_in_the_running_room(open_server, node, players):
    server = await open_server(game(Late(), late_join=True, teams=2))
    ann, bob = await players(server, 2)
    (first,) = await enter(node, server, await start(ann, minUser=1))
    await first.until(lambda view: view["room"]["phase"] == "playing")
    (second,) = await enter(node, server, await start(bob, minUser=1))
    assert (second.room, second.seat["seat"]) == (first.room, 1)


async def test_a_latecomer_whom_the_game_will_not_take_is_told(open_server, node, players):
    server = await open_server(game(Late()))
    ann, bob = await players(server, 2)
    await enter(node, server, await start(ann, minUser=1))
    await get_ready(bob, minUser=1)
    assert (await bob.next("match_error"))["code"] == "no_room"


async def test_a_hook_that_raises_is_logged_and_the_built_in_one_answers(open_server, players, caplog):
    (joined,) = await gather(*await players(await open_server(game(Faulty())), 1))
    assert joined["userId"].startswith("Player ")
    assert "the author's mistake" in caplog.text


async def test_rules_that_are_not_a_matchmaking_stop_the_start(open_server):
    with pytest.raises(DefinitionError, match=r"Duel\.matchmaking must be a Matchmaking"):
        await open_server(game(Newest))
    for name in ("nowhere:Rules", "json:loads", "not a name"):
        with pytest.raises(SetupError, match="--match-rules"):
            await open_server(rules=name)
