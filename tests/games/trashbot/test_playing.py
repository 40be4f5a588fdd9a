"""Whole games, with real clients."""

import pytest

from rumpus.adapter import code_number
from tests.games.trashbot.phones import PARK, Phone, haversine
from tests.native import Native


def coolness(robot):
    return sum(part["coolness"] for part in robot.values())


@pytest.mark.parametrize("version", [2, 4])
@pytest.mark.parametrize("namespace", ["/", "/trashbot"])
async def test_a_game_is_played_to_its_end(node, server, skip_time, version, namespace):
    options = {"namespace": namespace, "version": version, "headers": {"Origin": "https://elsewhere.example"}}
    ann = await (await Phone.connect(node, server, **options)).host()
    bo = await (await Phone.connect(node, server, **options)).join(ann.room)
    await ann.start()
    for player in (ann, bo, ann, bo, bo):
        await player.scavenge()
    robots = {"Ann": await ann.robot(), "Bo": await bo.robot()}
    skip_time(600)
    for player in (ann, bo):
        await player.client.next("game/done")
        ranking = (await player.ask("game/robots", "game/robots"))["players"]
        assert [(one["name"], one["robot"]) for one in ranking] == sorted(robots.items(), key=lambda r: -coolness(r[1]))


async def test_a_native_player_shares_a_room_that_a_phone_hosts(phone, node, server, skip_time):
    ann = await (await phone()).host()
    bo = await Native.enter(node, server, "join", room=str(ann.room), name="Bo")
    await ann.start()
    await ann.scavenge()
    await ann.locate(PARK)
    view = await bo.until(lambda view: view["private"]["center"] == PARK and "1" not in view["public"]["items"])
    number, item = next(iter(view["public"]["items"].items()))
    assert await bo.refusal("act", name="pick_up", args={"item": int(number)}) == "out_of_reach"
    await bo.act("walk", **item["spot"])
    skip_time(40)
    await bo.act("pick_up", item=int(number))
    (seen,) = (await ann.actors())["players"]
    assert haversine(PARK, seen["location"]) == pytest.approx(abs(complex(*item["spot"].values())), abs=0.01)
    skip_time(600)
    await ann.client.next("game/done")
    result = (await bo.until(lambda view: view["room"]["result"]))["room"]["result"]
    ranking = (await ann.ask("game/robots", "game/robots"))["players"]
    assert [one["name"] for one in ranking] == [placing["name"] for placing in result]
    assert [coolness(one["robot"]) for one in ranking] == pytest.approx([placing["score"] for placing in result])


async def test_a_phone_joins_a_native_room_and_its_location_places_the_junkyard(phone, node, server):
    bo = await Native.enter(node, server, "create", game="trashbot", name="Bo")
    await bo.ok("add_bot")
    ann = await (await phone()).join(code_number(bo.room), "Ann")
    watcher = await Native.enter(node, server, "join", room=bo.room, spectate=True)
    assert await ann.names() == ["Bo", "Bot 1", "Ann"]
    await bo.ok("start")
    await ann.client.next("game/start")
    await ann.locate(PARK)
    assert (await ann.client.next("game/start"))["gameCenter"] == PARK
    await ann.scavenge()
    await watcher.event("picked_up")
    assert "'lat'" in str(bo.client.received)
    assert "'lat'" not in str(watcher.client.received)


async def test_the_command_plays_a_short_game_and_keeps_locations_out_of_its_log(node, launch):
    server = await launch("trashbot", "--set", "trashbot.minutes=0.1")
    ann = await (await Phone.connect(node, server, namespace="/")).host()
    assert await ann.start() == {"minutes": 0.1, "gameCenter": PARK}
    await ann.locate(PARK)
    await ann.client.next("game/done")
    await server.stop()
    assert "48.2" not in server.log.read_text()
