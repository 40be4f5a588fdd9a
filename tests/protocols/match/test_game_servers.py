import asyncio
import os
import sys

import pytest

from rumpus.matchmaking import servers
from rumpus.protocols.match.settings import GameServerSettings
from rumpus.server.listening import bind
from tests.node import ConnectError
from tests.protocols.match.clients import (
    KEY,
    ask,
    emptied,
    enter,
    envelope,
    get_ready,
    heard,
    http,
    leaderboard,
    register,
    start,
)


@pytest.fixture
def game_server(tcp):
    async def connect(server, **fields):
        client = await tcp(server.matching.game_server_port)
        await ask(client, "connection", {"key": KEY, "confirm": True, **fields}, "registered")
        return client

    return connect


async def accept(host):
    made = await host.next("create_match")
    host.emit("match_created", {"matchId": made["matchId"]})
    return made


@pytest.mark.parametrize("way", ["socketio", "tcp"])
async def test_every_event_of_a_game_server(open_server, node, tcp, players, way):
    server = await open_server()
    if way == "tcp":
        host = await tcp(server.matching.game_server_port)
        await host.trickle(envelope("connection", {"key": KEY, "address": "play.example:7"}))
    else:
        host = await node.socketio(server.url, "/game-servers")
        assert await host.call("connection", {"key": KEY, "address": "play.example:7"}) == {"ok": True}
    assert await heard(host) == []

    everyone = ann, bob, _ = await players(server, 3)
    joined = await get_ready(*everyone, maxUser=3)
    match = {"matchId": joined[0]["matchId"]}
    made = await host.next("create_match")
    keys = made["keys"]
    teams = [
        {"id": it["teamId"], "grade": 25, "state": 1, "players": [{"userId": it["userId"], "key": key, "state": 2}]}
        for it, key in zip(joined, keys, strict=True)
    ]
    assert made == match | {"keys": keys, "map": "moon", "type": "duel", "teams": teams}
    assert len(set(keys)) == 3
    assert "match_start" not in dict(await heard(ann))

    host.emit("match_created", {"matchId": str(match["matchId"])})
    for player, key in zip(everyone, keys, strict=True):
        expected = {"key": key, "map": "moon", "type": "duel", "server": "play.example:7"}
        assert await player.next("match_start") == match | expected

    await heard(host)
    host.emit("player_leaved", match | {"key": "nobody's"})
    host.emit("user_removed", {})
    host.emit("match_deleted", {})
    host.emit("player_leaved", match | {"key": keys[2]})
    assert await heard(host) == []
    assert await ann.next("match_player_leaved") == {"userId": joined[2]["userId"]}
    bob.emit("leave_match")
    assert await host.next("remove_user") == match | {"userKey": keys[1]}
    await ann.drop()
    assert await host.next("remove_user") == match | {"userKey": keys[0]}
    assert await host.next("delete_match") == match
    host.emit("match_end", match)
    await heard(host)
    await host.close()
    await emptied(server)


async def test_a_result_is_rated_once_however_it_is_written(open_server, node, game_server):
    server = await open_server()
    host = await game_server(server)
    users = [await register(server, login) for login in ("Ann", "Bob")]
    clients = [await node.socketio(server.url, "/matchmaking", auth={"token": user["token"]}) for user in users]
    await get_ready(*clients)
    match = {"matchId": (await host.next("create_match"))["matchId"]}
    end = envelope("match_end", match | {"ranks": [2.5, 0]})
    host.writer.write(envelope("match_created", match) + envelope("match_end", match | {"ranks": [1]}) + end[:9])
    assert "Team 1, Team 2" in (await host.next("match_error"))["message"]
    host.writer.write(end[9:] + end)
    await heard(host)
    rows = await leaderboard(server, "duel", 2)
    assert [(row["login"], row["games"]) for row in rows] == [("Bob", 1), ("Ann", 1)]


async def test_an_end_is_acknowledged_only_once_its_result_is_stored(open_server, node, players, monkeypatch):
    server = await open_server()
    record, go, failures = server.accounts.record, asyncio.Event(), [RuntimeError("no disk")]

    async def slowly(*args):
        if failures:
            raise failures.pop()
        await go.wait()
        return await record(*args)

    monkeypatch.setattr(server.accounts, "record", slowly)
    host = await node.socketio(server.url, "/game-servers")
    await host.call("connection", {"key": KEY, "confirm": True})
    ann = await node.socketio(server.url, "/matchmaking", auth={"token": (await register(server, "Ann"))["token"]})
    await get_ready(ann, *await players(server, 1))
    match = {"matchId": (await accept(host))["matchId"]}
    end = match | {"ranks": [1, 2]}
    assert (await host.call("match_end", end | {"matchId": 0}))["code"] == "no_such_match"
    assert (await host.call("match_end", end))["code"] == "unavailable"

    host.emit("match_end", end)
    repeat = asyncio.create_task(host.call("match_end", end))
    assert "match_ended" not in dict(await heard(host))
    assert not repeat.done()
    go.set()
    assert await repeat == {"ok": True}
    assert [row["games"] for row in await http(server, "/api/leaderboards/duel")] == [1]
    assert await host.next("match_ended") == match


async def test_nobody_can_register_until_a_key_is_set(serve, node):
    server = await serve("relay")
    assert server.matching.match_port is server.matching.game_server_port is None
    with pytest.raises(ConnectError):
        await node.socketio(server.url, "/game-servers")
    root = await node.socketio(server.url, "/")
    assert (await root.call("connection", {"key": ""}))["code"] == "unknown_event"
    for settings in ({"port": 0}, {"key": " "}):
        with pytest.raises(ValueError, match="key"):
            GameServerSettings(**settings)


@pytest.mark.parametrize("fields", [{}, {"key": ""}, {"key": KEY[:-1]}, {"key": "é"}])
async def test_a_wrong_key_is_hung_up_on_and_gets_no_match(open_server, tcp, players, fields):
    server = await open_server()
    impostor = await tcp(server.matching.game_server_port)
    assert (await ask(impostor, "match_end", {"matchId": 1}, "match_error"))["code"] == "not_registered"
    assert (await ask(impostor, "connection", fields, "match_error"))["code"] == "wrong_key"
    await impostor.closed()
    assert [each["server"] for each in await start(*await players(server, 2))] == [None, None]


async def test_matches_go_to_the_least_loaded_server_that_can_take_them(open_server, players, game_server):
    server = await open_server()
    await game_server(server, address="other", types=["race"])
    small, large = await game_server(server, address="small", capacity=1), await game_server(server, address="large")
    for host, address in ((small, "small"), (large, "large"), (large, "large")):
        ann, bob = await players(server, 2)
        await get_ready(ann, bob)
        await accept(host)
        assert (await ann.next("match_start"))["server"] == address
    assert (await start(*await players(server, 2), type="tictactoe"))[0]["server"] is None


async def test_a_silent_server_then_a_dead_one_strand_nobody(open_server, node, players, game_server, monkeypatch):
    server = await open_server()
    silent, dying = await game_server(server), await game_server(server)
    ann, bob = await players(server, 2)
    monkeypatch.setattr(servers, "ANSWER_SECONDS", 0.1)
    await get_ready(ann, bob)
    monkeypatch.undo()
    made = await silent.next("create_match")
    assert await silent.next("delete_match") == {"matchId": made["matchId"]}
    assert set((await dying.next("create_match"))["keys"]).isdisjoint(made["keys"])
    silent.emit("match_created", {"matchId": made["matchId"]})
    await heard(silent)
    await dying.drop()
    first, second = await enter(node, server, [await player.next("match_start") for player in (ann, bob)])
    await first.act("send", data="hello")
    assert await second.event("message") == "hello"


async def test_players_hear_when_their_server_dies_and_can_look_again(open_server, players, game_server):
    server = await open_server()
    host, pair = await game_server(server), await players(server, 2)
    await get_ready(*pair)
    await accept(host)
    for player in pair:
        await player.next("match_start")
    await host.drop()
    for player in pair:
        assert (await player.next("match_error"))["code"] == "server_lost"
    await emptied(server)
    await start(*pair)


async def test_a_latecomer_gets_a_key_once_the_server_expects_them(open_server, players, game_server):
    server = await open_server(rules="tests.protocols.match.test_hooks:Late")
    host, (ann, bob) = await game_server(server), await players(server, 2)
    await get_ready(ann, minUser=1)
    match = {"matchId": (await accept(host))["matchId"]}
    await ann.next("match_start")
    (joined,) = await get_ready(bob, minUser=1)
    added = await host.next("add_user")
    assert added == joined | {"userKey": added["userKey"], "grade": 25}
    assert "match_start" not in dict(await heard(bob))
    host.emit("user_added", match | {"userKey": added["userKey"]})
    assert (await bob.next("match_start"))["key"] == added["userKey"]


def free_ports(count):
    sockets = [bind("127.0.0.1", 0) for _ in range(count)]
    ports = [sock.getsockname()[1] for sock in sockets]
    for sock in sockets:
        sock.close()
    return ports


async def test_the_example_plays_a_rated_match_for_the_real_command(launch, node, tcp):
    players_port, servers_port = free_ports(2)
    flags = ("--match-port", players_port, "--game-server-port", servers_port, "--game-server-key", KEY)
    server = await launch("examples/tictactoe", *flags)
    example = await asyncio.create_subprocess_exec(
        *(sys.executable, "examples/game_server/server.py", "--rumpus", f"127.0.0.1:{servers_port}", "--port", "0"),
        env=os.environ | {"RUMPUS_GAME_SERVER_KEY": KEY},
        stdout=asyncio.subprocess.PIPE,
    )

    async def play(server, key, number):
        reader, writer = await asyncio.open_connection(*server.split(":"))
        writer.write(f"{key}\n{number}\n".encode())
        answer = await reader.readline()
        writer.close()
        return answer

    try:
        assert await example.stdout.readline() == b"Registered.\n"
        ann = await node.socketio(server.url, "/", auth={"token": (await register(server, "Ann"))["token"]})
        starts = await start(ann, await tcp(players_port), type="highest")
        assert await play(starts[0]["server"], "a wrong key", 9) == b"unknown key\n"
        games = [play(each["server"], each["key"], number) for each, number in zip(starts, (7, 3), strict=True)]
        assert await asyncio.gather(*games) == [b"won\n", b"lost\n"]
        assert [row["login"] for row in await leaderboard(server, "highest", 1)] == ["Ann"]
    finally:
        example.terminate()
        await example.wait()
    assert KEY not in server.log.read_text()
