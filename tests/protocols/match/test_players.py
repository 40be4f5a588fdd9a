import pytest

from rumpus import Game, Lobby, Struct, field
from rumpus.runtime.limits import Limits
from rumpus.store.results import Outcome, Placing
from tests.native import Native
from tests.protocols.match.clients import (
    TERMS,
    ask,
    emptied,
    enter,
    envelope,
    gather,
    get_ready,
    heard,
    register,
    start,
)
from tests.serving import until


class Options(Struct):
    map: str = "earth"


class Doubles(Game):
    lobby = Lobby(seats=4, teams=2)
    options: Options = field(default_factory=Options)

    def view(self, room) -> str:
        return self.options.map


@pytest.mark.parametrize("way", ["/matchmaking", "/", "tcp"])
async def test_every_event_from_finding_to_playing(open_server, node, players, way):
    server = await open_server()
    if way == "tcp":
        ann, bob = await players(server, 2)
    else:
        ann = await node.socketio(server.url, way, version=4, transports=["websocket"])
        bob = await node.socketio(server.url, way, version=2, transports=["polling"])
    terms = {"maxUser": "2", "minUser": "2", "map": "Lüna\\n\n🌙", "type": "tictactoe"}

    ann.emit("find_match", terms)
    ann.emit("cancel_find_match", {})
    ((name, found),) = await heard(ann)
    assert name == "match_found"
    assert 0 < found["matchId"] < 2**31
    ann.emit("join_match", {"matchId": str(found["matchId"]), "password": ""})
    ann.emit("ready_match", {})
    events = await heard(ann)
    ann_id = events[0][1]["userId"]
    assert ann_id.startswith("Player ")
    assert events == [
        ("match_joined", found | {"userId": ann_id, "teamId": "Team 1"}),
        ("match_ready", found),
        ("match_player_ready", {"userId": ann_id}),
    ]

    bob.emit("find_match", terms)
    bob.emit("join_match", found)
    events = await heard(bob)
    bob_id = events[1][1]["userId"]
    assert events == [
        ("match_found", found),
        ("match_joined", found | {"userId": bob_id, "teamId": "Team 2"}),
        ("match_team_joined", {"players": [{"userId": ann_id, "ready": True}], "teamId": "Team 1"}),
    ]
    assert await heard(ann) == [
        ("match_team_joined", {"players": [{"userId": bob_id, "ready": False}], "teamId": "Team 2"})
    ]

    bob.emit("ready_match", {})
    starts = [await player.next("match_start") for player in (ann, bob)]
    for each in starts:
        assert each == found | {"key": each["key"], "map": terms["map"], "type": "tictactoe", "server": None}
    assert starts[1]["key"] not in str(ann.received)
    await ann.close()
    await bob.close()
    await emptied(server)

    first, second = await enter(node, server, starts)
    for player, cell in ((first, 0), (second, 3), (first, 1), (second, 4), (first, 2)):
        await player.act("place", cell=cell)
    assert [placing["won"] for placing in first.view["room"]["result"]] == [True, False]


async def test_a_type_that_nobody_hosts_gets_a_relay_that_only_matches_can_open(open_server, node, players):
    server = await open_server()
    starts = await start(*await players(server, 2))
    ann, bob = await enter(node, server, starts)
    await ann.act("send", data={"x": 1})
    assert await bob.event("message") == {"x": 1}
    assert (starts[0]["type"], bob.view["room"]["seats"]) == ("duel", 2)
    stranger = await Native.connect(node, server)
    assert await stranger.refusal("create", game="relay") == "no_such_game"
    assert await stranger.refusal("resume", token=starts[0]["key"][:-3] + "xxx") == "bad_token"
    await bob.act("send", data=2)
    assert await ann.event("message") == {"x": 1}
    assert await ann.event("message") == 2


async def test_a_created_match_keeps_its_password_its_teams_and_its_map(open_server, node, players):
    server = await open_server(Doubles)
    ann, *others, late = await players(server, 5)
    terms = TERMS | {"type": "Doubles", "maxUser": 4, "minUser": 4}
    made = await ask(ann, "create_match", terms | {"password": "sésame", "nbPlayersPerTeam": 2}, "match_created")
    teams = [(await ann.next("match_joined"))["teamId"]]
    late.emit("join_match", made | {"password": "sesame"})
    late.emit("join_match", made)
    late.emit("join_match", {"matchId": made["matchId"] ^ 1})
    assert await heard(late) == [("match_wrongpassword", {}), ("match_wrongpassword", {}), ("match_notfound", {})]
    for player in others:
        teams.append((await ask(player, "join_match", made | {"password": "se\u0301same"}, "match_joined"))["teamId"])
    assert teams == ["Team 1", "Team 1", "Team 2", "Team 2"]
    assert await ask(late, "join_match", made | {"password": "sésame"}, "match_notfound") == {}

    for player in (ann, *others):
        player.emit("ready_match")
    natives = await enter(node, server, [await player.next("match_start") for player in (ann, *others)])
    view = await natives[0].until(lambda view: view["room"]["phase"] == "playing")
    assert [native.seat["seat"] % 2 for native in natives] == [0, 0, 1, 1]
    assert view["public"] == "moon"


async def test_lone_players_are_dealt_into_the_teams_of_the_game(open_server, players):
    server = await open_server(Doubles)
    await start(*await players(server, 4), type="doubles", maxUser=4, minUser=2)
    (host,) = server.rooms.hosts.values()
    assert (host.machine.room.phase, [player.team for player in host.machine.room.players]) == ("lobby", [0, 1, 0, 1])


async def test_bots_make_up_the_numbers_of_a_match_that_starts_small(open_server, node, players):
    server = await open_server()
    (ann,) = await enter(node, server, await start(*await players(server, 1), type="tictactoe", minUser=1))
    await ann.act("place", cell=4)
    await ann.until(lambda view: 1 in view["public"]["cells"])


@pytest.mark.parametrize("way_out", ["refuse_match", "leave_match", "disconnection", "drop"])
async def test_whoever_goes_frees_the_seat_and_the_rest_can_start(open_server, players, way_out):
    server = await open_server()
    ann, bob, cy = await players(server, 3)
    joined = (await gather(ann, bob, cy, maxUser=3))[2]
    for player in (ann, bob):
        await ask(player, "ready_match", {}, "match_ready")
    await cy.drop() if way_out == "drop" else cy.emit(way_out)
    for player in (ann, bob):
        assert await player.next("match_player_leaved") == {"userId": joined["userId"]}
        assert await player.next("match_team_leaved") == {"teamId": joined["teamId"]}
        await player.next("match_start")


async def test_a_refused_seat_goes_quietly(open_server, players):
    ann, bob, cy = await players(await open_server(), 3)
    (joined,) = await gather(ann)
    await heard(ann)
    await ask(bob, "find_match", TERMS, "match_found")
    bob.emit("refuse_match")
    assert await heard(bob) == [("match_found", {"matchId": joined["matchId"]})]
    assert await ask(cy, "find_match", TERMS, "match_found") == {"matchId": joined["matchId"]}
    assert await heard(ann) == []


async def test_only_over_tcp_does_a_held_seat_override_the_id(open_server, node, players):
    server = await open_server()
    (ann,), bob = await players(server, 1), await node.socketio(server.url, "/matchmaking")
    found = await ask(ann, "find_match", TERMS, "match_found")
    assert (await ask(ann, "join_match", {"matchId": 0}, "match_joined"))["matchId"] == found["matchId"]
    await ask(bob, "find_match", TERMS, "match_found")
    assert (await bob.call("join_match", {"matchId": 0}))["code"] == "not_found"
    await bob.next("match_notfound")
    assert (await ask(bob, "join_match", {}, "match_error"))["event"] == "join_match"
    assert await bob.call("join_match", found) == {"ok": True}


async def test_one_seat_left_and_twenty_ask_at_once(open_server, players):
    ann, *crowd = await players(await open_server(), 21)
    made = await ask(ann, "create_match", TERMS, "match_created")
    for player in crowd:
        player.emit("join_match", made)
    answers = [(await heard(player))[0][0] for player in crowd]
    assert sorted(answers) == ["match_joined"] + ["match_notfound"] * 19


async def test_merged_and_split_writes(open_server, players):
    ann, bob = await players(await open_server(), 2)
    script = envelope("find_match", TERMS) + envelope("join_match", {"matchId": 0}) + envelope("ready_match")
    ann.writer.write(script)
    await bob.trickle(script)
    assert (await ann.next("match_start"))["matchId"] == (await bob.next("match_start"))["matchId"]


async def test_bad_input_names_its_cause_and_costs_no_seat(open_server, players):
    (ann,) = await players(await open_server(Doubles), 1)
    assert (await ask(ann, "ready_match", {}, "match_error"))["code"] == "not_joined"
    await gather(ann)
    for event, change, cause in [
        ("find_match", {"maxUser": "many"}, "maxUser"),
        ("find_match", {"maxUser": 0}, "maxUser"),
        ("find_match", {"maxUser": 257}, "max_players"),
        ("find_match", {"minUser": 3}, "minUser"),
        ("find_match", {"type": "a\0"}, "type"),
        ("find_match", {"map": ["moon"]}, "map"),
        ("find_match", {"name": "x" * 33}, "name"),
        ("find_match", {"type": "doubles"}, "from 4 to 4"),
        ("create_match", {"allowedGap": -1}, "allowedGap"),
        ("create_match", {"allowedGap": "nan"}, "allowedGap"),
        ("create_match", {"nbPlayersPerTeam": 3}, "nbPlayersPerTeam"),
        ("create_match", {"type": "doubles", "maxUser": 4, "nbPlayersPerTeam": 3}, "2 teams of 2"),
        ("join_match", {"matchId": 2**31}, "matchId"),
        ("dance", {}, "dance"),
    ]:
        error = await ask(ann, event, TERMS | change, "match_error")
        assert error["event"] == event
        assert cause in error["message"]
    await ask(ann, "ready_match", {}, "match_ready")


async def test_the_gap_is_between_the_servers_ratings_whatever_a_client_claims(open_server, node, players):
    server = await open_server()
    strong, weak = [await register(server, login) for login in ("Strong", "Weak")]
    placings = [Placing("", seat, account=user["id"], rank=seat + 1) for seat, user in enumerate((strong, weak))]
    await server.accounts.record("one", Outcome("duel", "", 0, placings))
    ann, bob = [await node.socketio(server.url, "/matchmaking", auth={"token": u["token"]}) for u in (strong, weak)]
    (cy,) = await players(server, 1)
    made = await ask(ann, "create_match", TERMS | {"allowedGap": "3"}, "match_created")
    await ask(bob, "join_match", made | {"grade": 27}, "match_notfound")
    assert await ask(bob, "find_match", TERMS | {"grade": 27}, "match_found") != made
    assert await ask(cy, "find_match", TERMS, "match_found") == made


async def test_a_party_is_offered_seats_in_one_team(open_server, players):
    ann, bob = await players(await open_server(), 2)
    code = (await ask(ann, "party_create", {"name": "Ann"}, "party"))["code"]
    await ask(bob, "party_join", {"code": code.lower()}, "party")
    found = await ask(ann, "find_match", TERMS | {"maxUser": 4}, "match_found")
    assert await bob.next("match_found") == found
    assert [(await ask(each, "join_match", found, "match_joined"))["teamId"] for each in (ann, bob)] == ["Team 1"] * 2
    assert await ask(bob, "party_leave", {}, "party") is None
    assert (await ann.next("match_error"))["code"] == "party_changed"


async def test_a_match_whose_room_cannot_open_tells_its_players(open_server, players):
    server = await open_server(limits=Limits(loaded_rooms=1))
    ann, bob, cy = await players(server, 3)
    await start(cy, maxUser=1, minUser=1)
    await get_ready(ann, bob)
    for player in (ann, bob):
        error = await player.next("match_error")
        assert (error["event"], error["code"]) == ("match", "no_room")
        assert "loaded_rooms" in error["message"]
    await cy.close()
    await emptied(server)


async def test_a_match_ends_with_its_room(open_server, node, players):
    server = await open_server()
    for native in await enter(node, server, await start(*await players(server, 2))):
        await native.ok("leave")
    await emptied(server)
    await until(lambda: not server.rooms.hosts)
