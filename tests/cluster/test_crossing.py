"""What has to cross between three processes, over each kind of bus."""

import asyncio
import json
from collections import Counter

import httpx
import pytest
from msgspec import msgpack
from websockets.asyncio.client import connect

from rumpus import Game, Lobby
from rumpus.cluster import records
from rumpus.engine.inputs import Join
from rumpus.runtime.hosted import Plan
from rumpus.runtime.limits import Limits
from rumpus.server.admin.settings import AdminSettings
from rumpus.server.settings import Settings
from rumpus.wire import WireSettings
from tests.cluster import layouts
from tests.cluster.ledger import Ledger
from tests.native import Native
from tests.serving import as_bundle, until

TOKEN = "an-admin-token-long-enough"
POLLING = "/socket.io/?EIO=4&transport=polling"


class Duel(Game):
    lobby = Lobby(seats=2, start="full")


@pytest.fixture(params=["workers", "nodes"])
def layout(request, tmp_path):
    bundles = [as_bundle(Ledger), as_bundle(Duel)]
    settings = {
        "port": 0,
        "data": tmp_path,
        "admin": AdminSettings(token=TOKEN),
        "limits": Limits(wrong_guesses=3),
        "wire": WireSettings(proxies=("127.0.0.1",), max_message_bytes=2000),
    }
    if request.param == "workers":
        return layouts.workers(bundles, Settings(**settings), 3, apart=True)
    shared = {"redis": request.getfixturevalue("redis").url, "database": request.getfixturevalue("postgres_url")}
    return layouts.nodes(bundles, Settings(**settings, **shared))


@pytest.fixture
async def servers(layout):
    async with layout as running:
        yield running


@pytest.fixture
async def http():
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {TOKEN}"}, timeout=20) as client:
        yield client


async def handshake(http, server):
    return f"{POLLING}&sid={json.loads((await http.get(server.url + POLLING)).text[1:])['sid']}"


async def test_polls_and_upgrades_reach_their_sessions_from_any_process(servers, http):
    one, two, three = servers
    # Two sessions, of two other processes, take turns on one keep-alive connection.
    sessions = [await handshake(http, one), await handshake(http, two)]
    for session in sessions:
        assert (await http.post(three.url + session, content="40/rumpus,")).text == "ok"
    answers = [await http.get(three.url + session, headers={"Origin": "https://a.test"}) for session in sessions]
    assert all(answer.text.startswith('40/rumpus,{"sid"') for answer in answers)
    assert answers[0].headers["access-control-allow-origin"] == "https://a.test"
    assert len({answer.extensions["network_stream"] for answer in answers}) == 1
    assert (await http.get(three.url + sessions[0] + "x")).status_code == 400

    parked = asyncio.create_task(http.get(two.url + sessions[0]))
    upgrade = (three.url + sessions[0]).replace("http", "ws").replace("polling", "websocket")
    async with connect(upgrade, proxy=None) as socket:
        await socket.send("2probe")
        assert (await socket.recv(), (await parked).text) == ("3probe", "6")
        await socket.send("5")
        await socket.send('42/rumpus,1["create",{"game":"ledger"}]')
        assert (await socket.recv()).startswith('43/rumpus,1[{"ok":true')
    await until(lambda: not one.wire.stats.connections)

    waiting = asyncio.create_task(http.get(one.url + sessions[1]))
    assert (await http.post(three.url + sessions[1], content="4" * 100_000)).status_code == 413
    assert (await waiting).status_code == 200

    abandoned = await handshake(http, one)
    with pytest.raises(httpx.ReadTimeout):
        await http.get(two.url + abandoned, timeout=0.2)
    await until(lambda: not one.wire.stats.connections)


async def test_a_broadcast_crosses_once_and_only_to_a_node_that_needs_it(servers, node):
    owner, visited, bystander = servers
    host = await Native.enter(node, owner, "create", game="ledger")
    guests = [await Native.enter(node, visited, "join", room=host.room) for _ in range(3)]
    heard = {server.url: [] for server in servers}
    for server in servers:
        mesh = server.footing.mesh

        def on_batch(sender, batch, into=heard[server.url], then=mesh.on_batch):
            batch_records = msgpack.decode(batch, type=list[records.Record])
            if news := [record for record in batch_records if getattr(record, "topic", None) != "load"]:
                into.append(news)
            then(sender, batch)

        mesh.on_batch = on_batch
    assert await guests[0].act("write", text="hello") == 1
    assert [await player.event("written") for player in (host, *guests)] == [{"text": "hello"}] * 4
    assert [[type(record) for record in batch] for batch in heard[owner.url]] == [[records.Send]]
    assert [[len(record.visits) for record in batch] for batch in heard[visited.url]] == [[3, 1]]
    assert heard[bystander.url] == []

    for guest in guests:
        await guest.client.close()
    await host.until(lambda view: sum(player["connected"] for player in view["room"]["players"]) == 1)

    def swept():
        visited.rooms.visits.sweep()
        return not (len(visited.rooms.visits) or visited.rooms.visits.rooms or len(owner.rooms.visitors))

    await until(swept)


async def test_processes_that_race_make_one_room_for_a_key_and_share_rooms_among_a_crowd(servers, node):
    plan = Plan(game="ledger", key="table\0one", reserved=(Join(name="Ann", reserved=True),))
    opened = await asyncio.gather(*(server.rooms.open(plan) for server in servers * 3))
    assert opened == [opened[0]] * 9 and len(opened[0].seats) == 1
    for server in servers:
        assert [found.room for found in await server.rooms.directory.find(plan.key)] == [opened[0].room]

    crowd = [await Native.connect(node, server) for server in servers * 6]
    seats = await asyncio.gather(*(player.ok("join", game="duel") for player in crowd))
    assert set(Counter(seat["room"] for seat in seats).values()) == {2}


async def test_rooms_are_placed_by_load_and_listed_and_administered_from_anywhere(servers, node, http):
    one, two, three = servers
    await until(lambda: len(one.rooms._placement._loads) == 2)
    codes = [(await one.rooms.open(Plan(game="ledger"))).room for _ in range(60)]
    assert all(server.rooms.hosts for server in servers)
    player = await Native.enter(node, three, "join", room=codes[0].lower())
    assert [room["room"] for room in (await player.ok("list", game="ledger"))["rooms"]] == codes
    await player.act("write", text="noted")

    status = (await http.get(f"{two.url}/admin/api/status")).json()
    assert (status["processes"], sum(game["rooms"] for game in status["games"])) == (3, 60)
    assert "noted" in (await http.get(f"{two.url}/admin/api/rooms/{codes[0]}")).json()["inputs"][0]["detail"]
    assert (await http.delete(f"{two.url}/admin/api/rooms/{codes[0]}")).status_code == 200
    assert (await player.client.next("ended"))["room"] == codes[0]
    assert await player.refusal("join", room=codes[0]) == "no_such_room"


async def test_wrong_guesses_add_up_across_processes(servers, node):
    guessers = [await Native.connect(node, server, headers={"X-Forwarded-For": "203.0.113.9"}) for server in servers]
    for guesser, code in zip(guessers, ("BBBBBB", "\0", "é" * 60), strict=True):
        assert await guesser.refusal("join", room=code) == "no_such_room"
    await until(lambda: servers[0].context.guesses._counts()["203.0.113.9"] == 3)
    assert await guessers[0].refusal("join", room="BBBBBB") == "too_many_guesses"


async def test_players_at_different_processes_are_matched(servers, node):
    players = [await Native.connect(node, server) for server in servers[1:]]
    for player in players:
        await player.ok("queue", game="duel")
    seats = [await player.client.next("matched") for player in players]
    for player, seat in zip(players, seats, strict=True):
        await player.ok("resume", token=seat["token"])
    await players[0].until(lambda view: view["room"]["phase"] == "playing")
