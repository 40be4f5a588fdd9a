import asyncio
import re
from pathlib import Path

import httpx
import pytest

from rumpus import Bundle
from rumpus.adapter import Route, on
from rumpus.games.relay.rules import Relay
from rumpus.games.runes.stones import END_STORY, START_STORY
from rumpus.runtime.limits import Limits
from rumpus.server.accounts import AccountSettings
from rumpus.wire import WireSettings
from tests.native import Native
from tests.protocols.cards.player import CardPlayer
from tests.serving import until

STORY = {"start_story": START_STORY, "end_story": END_STORY}
SETTINGS = {"maxResponseTime": 15, "count": 3, "eachSideCount": 3, "sidesTime": 75, "grace": 12}
SOL, EVE = {"username": "Sol", "role": "solver"}, {"username": "Eve", "role": "explorer"}
PATIENT = {"maxResponseTime": 600, "sidesTime": 600, "grace": 600}


@pytest.fixture
def runes(serve):
    return lambda **options: serve("runes", options={"runes": PATIENT | options})


async def arrive(node, server, namespace="/runes", version=4, ongoing=False, **query):
    client = await node.socketio(server.url, namespace, version, ["websocket"], query)
    assert await client.next("ongoing_game") is ongoing
    return client


async def seated(node, server, *how, **query):
    solver, explorer = await arrive(node, server, *how, **query), await arrive(node, server, *how, **query)
    await solver.call("choose_player", SOL | {"sid": "ignored"})
    await explorer.call("choose_player", EVE)
    return solver, explorer


async def playing(node, server, *how, **query):
    solver, explorer = await seated(node, server, *how, **query)
    solver.emit("start_game")
    await explorer.next("start_game")
    return solver, explorer, (await solver.next("start_game"))["current_rune_object"]


async def heard(client):
    """The names of the events since the last call, once the room has answered everything before."""
    await client.call("rune_time")
    names = [event.name for event in client.received]
    client.received.clear()
    return names


async def find(explorer, times=1):
    for _ in range(times):
        await explorer.call("check_rune", (await explorer.call("rune_time"))[1])


async def dropped(server, client, name):
    await client.drop()
    hosts = server.rooms.hosts.values()
    await until(lambda: not any(p.connected for host in hosts for p in host.machine.room.players if p.name == name))


async def leaderboard(server, path="/api/players"):
    async with httpx.AsyncClient(trust_env=False) as http:
        response = await http.get(server.url + path, headers={"origin": "https://elsewhere.example"})
    assert response.headers["access-control-allow-origin"] == "*"
    return response.json()


async def play_to_the_end(node, server, namespace, version):
    table = f"{namespace} {version}"
    solver, explorer = await seated(node, server, namespace, version, table=table)
    watcher = await arrive(node, server, namespace, version, table=table)
    assert await solver.next("choose_player") == {"ready_to_start": False, "story": {}}
    assert await solver.next("choose_player") == {"ready_to_start": True, "story": STORY}
    explorer.emit("start_game")
    start = await solver.next("start_game")
    rune = start["current_rune_object"]
    assert (start["settings"], sorted(rune)) == (SETTINGS, ["color", "id", "value"])
    for side in (1, 2, 3):
        for left in (2, 1):
            explorer.emit("check_rune", rune)
            count, rune, verdict = await solver.next("update_rune")
            assert (count, verdict) == (left, "right")
        explorer.emit("check_rune", rune)
        count, rune = await solver.next("change_side")
        assert (count, await solver.next("open_map")) == (3, side)
    assert await solver.next("finish_message") == "finished"
    one_side = ["update_rune", "update_rune", "change_side", "open_map"]
    whole_game = ["start_game", *one_side * 3, "finish_message", "finish_game"]
    for client in (solver, explorer, watcher):
        assert await client.next_args("finish_game") == []
        assert [event.name for event in client.received][-len(whole_game) :] == whole_game
    explorer.emit("choose_player", SOL)
    assert await watcher.next("choose_player") == {"ready_to_start": False, "story": {}}


async def test_four_tables_play_to_the_end_side_by_side_and_are_then_free(serve, node):
    server = await serve("runes")
    await asyncio.gather(*(play_to_the_end(node, server, where, v) for where in ("/", "/runes") for v in (2, 4)))
    rows = await leaderboard(server, "/api/Players")
    assert [(row["solver"], row["explorer"], row["isFinished"]) for row in rows] == [("Sol", "Eve", True)] * 4
    assert all(re.fullmatch(r"0:00:\d\d", row["spentTime"]) for row in rows)


async def test_ongoing_game_goes_to_the_newcomer_alone(runes, node):
    server = await runes()
    solver, _, _ = await playing(node, server, table="Café 7")
    await heard(solver)
    await arrive(node, server, "/", ongoing=True, table=" CAFÉ  7")
    await arrive(node, server)
    assert await heard(solver) == []


async def test_choose_player_ignores_blanks_and_explains_a_refusal(runes, node):
    server = await runes()
    first, second = await arrive(node, server), await arrive(node, server)
    for blank in ({"username": " ", "role": "solver"}, {"username": "Sol", "role": " "}, {"role": None}, {}):
        first.emit("choose_player", blank)
    first.emit("start_game")
    assert await heard(first) == ["ongoing_game"]
    await first.call("choose_player", {"username": "Sol", "role": "Wizard"})
    await second.next("choose_player")
    for client, choice, message in [
        (second, SOL, "The role Wizard is taken."),
        (first, EVE, "You already have a role."),
        (second, EVE | {"username": "E" * 33}, "A name has 1 to 32 characters (name_length)."),
    ]:
        client.emit("choose_player", choice)
        assert await second.next("choose_player") == {"ready_to_start": False, "story": {}, "message": message}
    second.emit("choose_player", {"username": "夏娃", "role": "ExPLORER"})
    assert (await second.next("choose_player"))["ready_to_start"]
    assert (await second.call("choose_player", {"username": 7}))["code"] == "bad_request"


async def test_arrays_are_chosen_by_each_connection(runes, node):
    server = await runes()
    old = await arrive(node, server, shapes="arrays")
    _, _, rune = await playing(node, server)
    old.emit("choose_player", EVE)
    replies = [await old.next_args("choose_player") for _ in range(3)]
    assert replies == [[[False, {}]], [[True, STORY]], [[False, "The role explorer is taken."]]]
    assert await old.next_args("start_game") == [[rune, SETTINGS | PATIENT]]


async def test_start_game_again_and_the_clock_messages_change_nothing(runes, node):
    solver, explorer, _ = await playing(node, await runes())
    await find(explorer)
    count, rune, _ = await solver.next("update_rune")
    solver.emit("start_game")
    assert (await explorer.next("start_game"))["current_rune_object"] == rune
    await heard(solver)
    assert await solver.call_args("rune_time") == await solver.call_args("side_time") == [[count, rune]]
    assert (count, await heard(solver)) == (2, [])


async def test_a_wrong_rune_changes_the_side_and_keeps_the_count(runes, node):
    solver, explorer, rune = await playing(node, await runes())
    for wrong in ({"color": "Red" if rune["color"] == "Pink" else "Pink"}, {"value": "Cone"}):
        explorer.emit("check_rune", rune | wrong)
        count, rune, verdict = await solver.next("change_side")
        assert (count, verdict) == (3, "wrong")


async def test_only_the_explorer_checks_runes(runes, node):
    server = await runes()
    solver, explorer, rune = await playing(node, server)
    stranger = await arrive(node, server, ongoing=True)
    await heard(solver)
    for cheat, code in ((solver, "not_the_explorer"), (stranger, "not_in_room")):
        cheat.emit("user_reconnected", EVE)
        cheat.emit("check_rune", rune | EVE)
        assert (await cheat.call("check_rune", rune))["code"] == code
    assert await heard(solver) == []
    assert await explorer.call("rune_time") == [3, rune]


async def test_the_server_runs_the_rune_clock(runes, node):
    solver, _, first = await playing(node, await runes(maxResponseTime=0.2))
    count, rune, cause = await solver.next("change_side")
    assert (count, cause, rune == first) == (3, "timeout", False)


async def test_the_server_runs_the_side_clock(runes, node):
    solver, explorer, _ = await playing(node, await runes(sidesTime=0.4, count=1000))
    await find(explorer)
    assert (await solver.next("change_side"))[::2] == [1000, "timeout"]


async def test_game_started_is_true_once_both_have_sent_it_and_holds_the_grace_until_then(runes, node):
    server = await runes(grace=0)
    solver, explorer, _ = await playing(node, server)
    assert [await solver.call("game_started"), await solver.call("game_started")] == [False, False]
    assert await explorer.next("game_started") is False
    await dropped(server, explorer, "Eve")
    explorer = await arrive(node, server, ongoing=True)
    explorer.emit("user_reconnected", EVE)
    assert await explorer.call("game_started") is True
    assert [await solver.next("game_started") for _ in range(3)] == [False, False, True]
    await explorer.drop()
    assert await solver.next("finish_game") is True


async def test_user_reconnected_is_silent_unless_the_rune_has_changed(runes, node):
    server = await runes()
    solver, explorer, _ = await playing(node, server)
    await dropped(server, explorer, "Eve")
    explorer = await arrive(node, server, ongoing=True)
    for wrong in (EVE | {"username": "Eva"}, EVE | {"role": "solver"}):
        explorer.emit("user_reconnected", wrong)
        assert (await explorer.call("check_rune", {"value": "Box", "color": "Red"}))["code"] == "not_in_room"
    explorer.emit("user_reconnected", {"username": " Eve", "role": "Explorer", "sid": "ignored"})
    assert await heard(explorer) == ["ongoing_game"]

    await dropped(server, solver, "Sol")
    await find(explorer)
    count, rune, _ = await explorer.next("update_rune")
    solver = await arrive(node, server, ongoing=True)
    solver.emit("user_reconnected", SOL)
    assert await solver.next("update_rune") == [count, rune]


async def test_a_page_that_loads_before_the_old_socket_closes_gets_the_role_when_it_does(runes, node):
    server = await runes(grace=0)
    solver, old, rune = await playing(node, server)
    new = await arrive(node, server, ongoing=True)
    await new.call("user_reconnected", EVE)
    await old.drop()
    await until(lambda: len(next(iter(server.rooms.hosts.values())).links.by_peer) == 2)
    new.emit("check_rune", rune)
    assert (await solver.next("update_rune"))[0] == 2


async def test_a_player_who_is_heard_from_has_no_successor(runes, node):
    server = await runes(grace=0)
    solver, explorer, _ = await playing(node, server)
    await (await arrive(node, server, ongoing=True)).call("user_reconnected", EVE)
    await find(explorer)
    await explorer.drop()
    assert await solver.next("finish_game") is True


@pytest.mark.parametrize("event", ["user_reconnected", "choose_player"])
async def test_a_role_is_kept_through_a_drop_before_play(runes, node, event):
    server = await runes(grace=0)
    solver, explorer = await seated(node, server)
    await dropped(server, explorer, "Eve")
    explorer = await arrive(node, server)
    explorer.emit("choose_player", EVE | {"username": "Mal"})
    assert "taken" in (await explorer.next("choose_player"))["message"]
    explorer.emit(event, EVE)
    explorer.emit("start_game")
    await find(explorer)
    assert (await solver.next("update_rune"))[0] == 2


async def test_an_unfinished_game_is_listed_after_finished_ones(runes, node):
    server = await runes(grace=0.05)
    solver, explorer, _ = await playing(node, server)
    await explorer.drop()
    assert await solver.next_args("finish_game") == [True]
    assert [row["isFinished"] for row in await leaderboard(server)] == [False]

    players = [await Native.enter(node, server, "create", game="runes", options={"count": 1, "eachSideCount": 1})]
    players.append(await Native.enter(node, server, "join", room=players[0].room, name="Brief"))
    await players[0].ok("start")
    rune = players[0].view["private"]["rune"]
    await players[1].act("check", value=rune["value"], color=rune["color"])

    _, explorer, _ = await playing(node, server)
    await find(explorer, 9)
    rows = [(row["explorer"], row["isFinished"]) for row in await leaderboard(server)]
    assert rows == [("Eve", True), ("Brief", True), ("Eve", False)]


async def test_a_webhook_receiver_that_hangs_does_not_hold_up_finish_game(serve, node):
    callers = []
    async with await asyncio.start_server(lambda *ends: callers.append(ends), "127.0.0.1", 0) as receiver:
        url = f"http://127.0.0.1:{receiver.sockets[0].getsockname()[1]}/"
        server = await serve("runes", accounts=AccountSettings(webhook_url=url, webhook_timeout=600))
        solver, explorer, _ = await playing(node, server)
        await find(explorer, 9)
        assert await solver.next_args("finish_game") == []
        reader, writer = (await until(lambda: callers))[0]
        await reader.readuntil(b'"solver":"Sol","explorer":"Eve"')
        writer.close()


async def test_a_game_with_a_bot_is_not_listed(runes, node):
    server = await runes()
    ann = await Native.enter(node, server, "create", game="runes")
    for request in ("add_bot", "start", "leave"):
        await ann.ok(request)
    assert await leaderboard(server) == []


async def test_a_connection_on_the_root_leaves_once_it_speaks_another_protocol(serve, node):
    class Other(Route):
        on_root = True

        @on("hello")
        def hello(self):
            self.ack("hi")

    server = await serve("runes", Bundle("other", Relay, routes=[Other]))
    wanderer = await arrive(node, server, "/")
    await wanderer.call("hello")
    await playing(node, server, "/")
    await wanderer.call("hello")
    assert [event.name for event in wanderer.received] == ["ongoing_game"]


@pytest.mark.parametrize("namespace", ["/", "/literature"])
async def test_a_card_client_is_not_put_at_a_table(serve, node, namespace):
    """A 2.x client is connected to `/` too, whichever namespace it asks for."""
    server = await serve("runes", "literature")
    ann = await CardPlayer.connect(node, server, namespace, query={"pid": ""})
    await ann.create("Ann")
    again = await CardPlayer.connect(node, server, namespace, query={"pid": ann.pid})
    await again.update("CONNECT")
    assert [host.hosted.name for host in server.rooms.hosts.values()] == ["literature"]
    assert "ongoing_game" not in [event.name for event in ann.client.received + again.client.received]


async def test_the_default_table_is_outside_an_addresss_limits_and_a_named_one_is_not(serve, node):
    limits, wire = Limits(rooms_per_address=1, wrong_guesses=1), WireSettings(proxies=("127.0.0.1",))
    server = await serve("runes", limits=limits, wire=wire)
    away = {"X-Forwarded-For": "203.0.113.1"}

    async def visit(**query):
        client = await node.socketio(server.url, "/", query=query, headers=away)
        return client, await client.next("ongoing_game")

    await visit()
    native = await Native.connect(node, server, headers=away)
    await native.ok("create", game="runes")
    named, _ = await visit(table="another")
    assert (await named.call("choose_player", SOL))["code"] == "too_many_rooms"
    guesser = await Native.connect(node, server, headers=away)
    assert await guesser.refusal("join", room="BBBBBB") == "no_such_room"
    await playing(node, server)
    assert (await visit())[1] is True


async def test_a_table_is_listed_only_once_someone_has_a_role(runes, node):
    server = await runes()
    client, native = await arrive(node, server), await Native.connect(node, server)
    assert (await native.ok("list"))["rooms"] == []
    await client.call("choose_player", SOL)
    assert [room["host"] for room in (await native.ok("list"))["rooms"]] == ["Sol"]


async def test_a_native_explorer_plays_with_an_existing_client_and_is_never_sent_the_wanted_rune(runes, node):
    server = await runes(eachSideCount=1)
    solver = await arrive(node, server)
    await solver.call("choose_player", SOL)
    explorer = await Native.enter(node, server, "join", game="runes", name="Eve")
    watcher = await Native.enter(node, server, "join", room=explorer.room, spectate=True)
    await solver.next("choose_player", lambda reply: reply["ready_to_start"])
    solver.emit("start_game")
    assert await solver.call("game_started") is True
    for _ in range(3):
        _, rune = await solver.call("rune_time")
        assert await explorer.act("check", value=rune["value"], color=rune["color"]) is True
    assert await solver.next_args("finish_game") == []
    for native, private in ((explorer, {"role": "explorer", "rune": None}), (watcher, None)):
        view = await native.until(lambda view: view["room"]["phase"] == "finished")
        assert [placing["won"] for placing in view["room"]["result"]] == [True, True]
        received = native.client.received
        assert [event.data["private"] for event in received if "private" in event.data] == [private]
        names = {event.data["name"] for event in received if event.name == "event"}
        assert names <= {"checked", "side_opened", "ended", "map_read"}


async def test_a_native_solver_plays_with_an_existing_client_and_cannot_be_claimed_by_name(runes, node):
    server = await runes(eachSideCount=1)
    explorer = await arrive(node, server)
    await explorer.call("choose_player", EVE)
    solver = await Native.enter(node, server, "join", game="runes", name="Sol")
    explorer.emit("start_game")
    await solver.until(lambda view: view["private"]["rune"])
    await dropped(server, solver.client, "Sol")
    thief = await arrive(node, server, ongoing=True)
    await thief.call("user_reconnected", SOL)
    await thief.call("choose_player", SOL)
    assert [player.connected for player in server.rooms.hosts[solver.room].machine.room.players] == [False, True]

    solver = await Native.enter(node, server, "resume", token=solver.seat["token"])
    for turn in (1, 2, 3):
        rune = (await solver.until(lambda view, turn=turn: view["public"]["turn"] == turn))["private"]["rune"]
        assert await solver.refusal("act", name="check", args={"value": "Box", "color": "Red"}) == "not_the_explorer"
        explorer.emit("check_rune", rune)
    assert await explorer.next("finish_message") == "finished"


@pytest.mark.parametrize("how", ["kill", "stop"])
async def test_players_come_back_by_name_after_a_restart(launch, node, how):
    flags = ["runes", *(f"--set=runes.{name}={value}" for name, value in PATIENT.items())]
    server = await launch(*flags)
    _, explorer, _ = await playing(node, server, table="deep")
    await find(explorer, 4)
    before = await explorer.call("rune_time")
    await getattr(server, how)()

    server = await launch(*flags)
    solver, explorer = [await arrive(node, server, ongoing=True, table="deep") for _ in range(2)]
    await solver.call("user_reconnected", SOL)
    await explorer.call("user_reconnected", EVE)
    assert await heard(solver) == ["ongoing_game"]
    assert await solver.call("rune_time") == before
    await find(explorer, 5)
    assert await solver.next("finish_message") == "finished"
    await getattr(server, how)()

    server = await launch(*flags)
    await playing(node, server, table="deep")
    assert [row["isFinished"] for row in await leaderboard(server)] == [True]


def test_every_message_in_the_manual_is_exercised_here():
    manual = (Path(__file__).parents[3] / "docs/protocols/runes.md").read_text()
    events = set(re.findall(r"^\| `(\w+)` \|", manual.partition("## Messages")[2], re.MULTILINE))
    assert len(events) == 13
    assert events <= set(re.findall(r'\.(?:emit|call|next)(?:_args)?\("(\w+)"', Path(__file__).read_text()))
