import asyncio
from random import Random

import pytest

from tests.native import Native
from tests.protocols.cards.player import CardPlayer, play_to_the_end, seat_all, start
from tests.serving import until

LONG = "a pid of the client's own"


@pytest.mark.parametrize(("namespace", "version"), [("/literature", 2), ("/", 2), ("/literature", 4)])
async def test_connecting_with_a_pid_resumes_the_seat_and_replaces_the_older_connection(
    node, server, namespace, version
):
    ann, bo = await start(await seat_all(node, server, ["Ann", "Bo"]))
    again = await CardPlayer.connect(node, server, namespace, version=version, query={"pid": ann.pid})
    player = ann.me | {"_id": ann.pid}
    assert await again.update("CONNECT") == {"type": "CONNECT", "code": 200, "game": ann.game, "player": player}
    await again.sees(bool)
    assert [event.name for event in again.client.received] == ["game-updates", "player-data", "game-data"]
    assert await ann.update("REPLACED") == {"code": 200, "type": "REPLACED"}
    await ann.client.closed()
    await bo.play("chat", message="still there?")
    await again.client.next("chat")
    assert bo.game["logs"][-1] == "START"


async def test_a_pid_with_no_seat_is_400_and_an_empty_one_gets_nothing(node, server):
    ann, bo = await seat_all(node, server, ["Ann", "Bo"])
    await bo.command("leave")
    for pid in (bo.pid, "null", "0" * 24, ann.game["id"], ann.pid.upper() + " "):
        error = await (await CardPlayer.connect(node, server, query={"pid": pid})).update("CONNECT")
        assert (error["code"], error["name"]) == (400, "wrong_pid")
    empty = await CardPlayer.connect(node, server, query={"pid": ""})
    await empty.probe(ann.code)
    assert len(empty.client.received) == 1


async def test_a_request_with_the_pid_brings_a_dropped_player_back(node, server):
    (ann,) = await start(await seat_all(node, server, ["Ann"]))
    await ann.client.drop()
    (host,) = server.rooms.hosts.values()
    await until(lambda: not host.machine.room.at(0).connected)
    again = await CardPlayer.connect(node, server)
    await again.play("chat", code=ann.code, pid=ann.pid, message="back")
    await again.sees(bool)
    assert again.me == ann.me


async def test_a_request_from_a_second_connection_leaves_the_first_its_seat(node, server):
    (ann,) = await seat_all(node, server, ["Ann"])
    other = await CardPlayer.connect(node, server)
    assert (await other.command("start", code=ann.code, pid=ann.pid))["code"] == 200
    await ann.sees(lambda game: game["isActive"])
    assert len(ann.me["hand"]) == 9


@pytest.mark.parametrize("pid", [LONG, "short"])
async def test_a_supplied_pid_is_adopted_and_leaves_its_old_game_only_for_a_new_seat(node, server, pid):
    (old,) = await seat_all(node, server, ["Old"])
    (new,) = await seat_all(node, server, ["New"])
    bo = await CardPlayer.connect(node, server)
    assert (await bo.join(old.code, "Bo", 2, pid=pid))["pid"] == pid
    assert (await bo.join(new.code, "Bo", 1, pid=pid))["code"] == 400
    assert (await bo.play("chat", message="still here"))["code"] == 200
    await bo.join(new.code, "Bo", 2, pid=pid)
    assert (await old.update("LEAVE"))["pname"] == "Bo"
    assert (await bo.create("Bo", pid=pid))["pid"] == pid
    assert (await new.update("LEAVE"))["pname"] == "Bo"
    await bo.probe(old.code)
    assert bo.game["code"] == bo.code
    assert all(event.data.get("type") != "LEAVE" for event in bo.client.received)


async def test_joining_ones_own_game_again_moves_the_seat(node, server):
    (ann,) = await seat_all(node, server, ["Ann"])
    assert (await ann.join(ann.code, "Ann", 3, pid=ann.pid))["data"] == [{"name": "Ann", "position": 3}]
    assert (await ann.join(ann.code, "Anna", 2, pid=ann.pid))["data"] == [{"name": "Anna", "position": 2}]
    assert (await ann.command("start"))["code"] == 200


async def test_a_short_pid_works_only_on_its_own_connection(node, server):
    ann, bo = [await CardPlayer.connect(node, server) for _ in range(2)]
    await ann.create("Ann", pid="1")
    assert (await bo.command("start", code=ann.code, pid="1"))["code"] == 401
    assert (await (await CardPlayer.connect(node, server, query={"pid": "1"})).update("CONNECT"))["code"] == 400
    await bo.join(ann.code, "Bo", 2, pid="1")
    assert (await bo.command("start"))["name"] == "not_host"
    await start([ann, bo])


@pytest.mark.parametrize("ending", ["kill", "stop"])
async def test_a_pid_works_after_a_restart_and_is_never_written_down(node, launch, tmp_path, ending):
    server = await launch("literature", "--set", "literature.bot_pace=0.1")
    before = await start(await seat_all(node, server, "ABCDE"))
    await before[0].play("play-declare", declaration=[["8C", "8D", "8S", "8H", "JOKER", "JOKER"], [], []])
    for player in before:
        await player.sees(lambda game: game["logs"][-1].startswith("DECLARE"))
    await getattr(server, ending)()

    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert not any(player.pid.encode() in written for player in before)

    server = await launch("literature")
    after = [await CardPlayer.connect(node, server, query={"pid": player.pid}) for player in before]
    for old, new in zip(before, after, strict=True):
        resumed = await new.update("CONNECT")
        assert (resumed["game"], resumed["player"]) == (old.game, old.me | {"_id": old.pid})
        new.code, new.pid = old.code, old.pid
    logs = await asyncio.gather(*(play_to_the_end(player, Random(0)) for player in after))
    assert logs[0][0] == "CREATE:A"
    assert sum(line.startswith("DECLARE") for line in logs[0]) == 9


async def test_the_log_misses_nothing_that_is_played_between_a_restart_and_the_return(node, launch):
    server = await launch("literature")
    native = await Native.enter(node, server, "create", game="literature", name="Nat")
    bo = await CardPlayer.connect(node, server)
    await bo.join(f"literature:{native.room}", "Bo", 2)
    await native.ok("start")
    await server.kill()

    server = await launch("literature")
    native = await Native.enter(node, server, "resume", token=native.seat["token"])
    right = await native.act("declare", declaration=[["8C", "8D", "8S", "8H", "JOKER", "JOKER"], [], []])
    resumed = await (await CardPlayer.connect(node, server, query={"pid": bo.pid})).update("CONNECT")
    assert resumed["game"]["logs"][-2:] == ["START", f"DECLARE:Nat:Jokers:{'CORRECT' if right else 'INCORRECT'}"]
