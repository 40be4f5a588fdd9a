"""Each row of the tables in docs/protocols/cards.md."""

import re
from random import Random

import pytest

from rumpus.games.literature.deck import DECK, SET_OF, SETS, in_order
from tests.native import Native
from tests.protocols.cards.player import CardPlayer, legal_asks, seat_all, start


def channels(player):
    return [(event.name, event.data.get("type")) for event in player.client.received]


def failure(error):
    assert set(error) == {"type", "code", "name", "message"}
    return error["type"], error["code"], error["name"]


@pytest.mark.parametrize(
    ("namespace", "more"), [("/literature", {"pid": None}), ("/", {}), ("/", {"type": "Literature"})]
)
async def test_create(node, server, namespace, more):
    ann = await CardPlayer.connect(node, server, namespace)
    created = await ann.create(" Ann ", **more)
    assert created == {"code": 200, "type": "CREATE", "gcode": ann.code, "pid": ann.pid, "pname": "Ann"}
    assert re.fullmatch("literature:[A-Z]+", ann.code)
    assert re.fullmatch("[0-9a-f]{24}", ann.pid)
    game = await ann.sees(bool)
    assert channels(ann) == [("game-updates", "CREATE"), ("player-data", "PLAYER"), ("game-data", "GAME")]
    assert ann.me == {"id": ann.pid, "name": "Ann", "hand": [], "position": 1, "score": 0}
    assert game == {
        "id": game["id"],
        "code": ann.code,
        "logs": ["CREATE:Ann"],
        "minPlayers": 6,
        "isActive": False,
        "owner": 1,
        "players": [{"name": "Ann", "position": 1, "score": 0, "count": 0}],
    }


@pytest.mark.parametrize(
    ("request_", "status", "name"),
    [
        ({}, 400, "bad_request"),
        ("Ann", 400, "bad_request"),
        ({"name": 3}, 400, "bad_request"),
        ({"name": "Ann", "pid": "x" * 200}, 400, "bad_request"),
        *[({"name": name}, 400, "bad_name") for name in (" ", "a:b", "a/b", "x" * 33, "<Available>")],
        ({"name": "Ann", "type": "relay"}, 404, "no_such_game"),
    ],
)
async def test_a_refused_create_leaves_no_room(node, server, request_, status, name):
    ann = await CardPlayer.connect(node, server)
    ann.client.emit("create", request_)
    assert failure(await ann.update("CREATE")) == ("CREATE", status, name)
    assert not server.rooms.hosts


async def test_probe_shows_six_seats_and_then_eight(node, server):
    ann, *_ = await seat_all(node, server, "ABCDE")
    other = await CardPlayer.connect(node, server)
    seats = [{"name": name, "position": n} for n, name in enumerate([*"ABCDE", *["<Available>"] * 3], 1)]
    assert await other.probe(f" {ann.code.swapcase()} ") == {"code": 200, "data": seats[:6]}
    await other.join(ann.code, "F", 6)
    seats[5]["name"] = "F"
    assert (await other.probe(ann.code))["data"] == seats


async def test_a_code_of_no_card_game_is_not_found(node, server):
    relay = await Native.enter(node, server, "create", game="relay")
    ann = await CardPlayer.connect(node, server)
    for code in ("literature:NOPE", "", f"literature:{relay.room}", f"relay:{relay.room}"):
        assert failure(await ann.probe(code))[:2] == ("PROBE", 404)
        assert failure(await ann.join(code, "Ann", 2))[:2] == ("JOIN", 404)


async def test_join(node, server):
    (ann,) = await seat_all(node, server, ["Ann"])
    bo = await CardPlayer.connect(node, server)
    listed = await bo.join(ann.code, "博", "4", pid=None)
    taken = [{"name": "Ann", "position": 1}, {"name": "博", "position": 4}]
    assert listed == {"code": 200, "type": "LIST", "pid": bo.pid, "data": taken}
    for player in (ann, bo):
        assert await player.update("JOIN") == {"code": 200, "type": "JOIN", "pname": "博", "position": 4}
        await player.sees(lambda game: game["logs"] == ["CREATE:Ann", "JOIN:博"])
    assert [kind for _, kind in channels(bo)] == ["JOIN", "LIST", "PLAYER", "GAME"]
    assert [kind for _, kind in channels(ann)] == ["CREATE", "PLAYER", "GAME", "JOIN", "PLAYER", "GAME"]


async def test_join_is_refused(node, server):
    (ann,) = await seat_all(node, server, ["Ann"])
    bo = await CardPlayer.connect(node, server)
    for name, position, error in [
        ("Bo", 1, "seat_taken"),
        ("ANN", 2, "name_taken"),
        ("Bo", 0, "no_such_seat"),
        ("Bo", 9, "no_such_seat"),
        ("Bo", None, "bad_request"),
        ("B/o", 2, "bad_name"),
    ]:
        assert failure(await bo.join(ann.code, name, position)) == ("JOIN", 400, error)
    await start([ann])
    assert failure(await bo.join(ann.code, "Bo", 7)) == ("JOIN", 403, "started")
    assert bo.game is None


async def test_a_password_keeps_card_clients_out(node, server):
    host = await Native.enter(node, server, "create", game="literature", password="swordfish")
    bo = await CardPlayer.connect(node, server)
    assert failure(await bo.probe(f"literature:{host.room}")) == ("PROBE", 403, "wrong_password")
    assert failure(await bo.join(f"literature:{host.room}", "Bo", 2)) == ("JOIN", 403, "wrong_password")


async def test_leave_passes_ownership_on(node, server):
    ann, bo = await seat_all(node, server, ["Ann", "Bo"])
    left = {"code": 200, "type": "LEAVE", "pname": "Ann", "position": 1}
    assert await ann.command("leave") == await bo.update("LEAVE") == left
    game = await bo.sees(lambda game: game["logs"][-1] == "LEAVE:Ann")
    assert (game["owner"], len(game["players"])) == (2, 1)
    assert failure(await ann.command("start")) == ("START", 401, "wrong_pid")
    await bo.command("leave")
    assert (await bo.probe(bo.code))["code"] == 404
    assert len(server.rooms.local_directory) == 0


async def test_after_the_start_a_bot_takes_the_leavers_hand(node, serve):
    server = await serve("literature", options={"literature": {"bot_pace": 0.1}})
    ann, bo = await start(await seat_all(node, server, ["Ann", "Bo"]))
    await ann.command("leave")
    await bo.client.next("game-data", lambda sent: re.match("(ASK|TAKE|DECLARE):Ann:", sent["data"]["logs"][-1]))
    assert (bo.game["owner"], bo.game["players"][0]["name"]) == (2, "Ann")


@pytest.mark.parametrize(("people", "seats"), [(2, 6), (7, 8)])
async def test_start_is_the_owners_and_fills_the_table_with_bots(node, server, people, seats):
    players = await seat_all(node, server, "ABCDEFG"[:people])
    assert failure(await players[1].command("start")) == ("START", 401, "not_host")
    assert failure(await players[0].command("start", pid=None)) == ("START", 401, "wrong_pid")
    await start(players)
    assert await players[1].update("START") == {"code": 200, "type": "START"}
    game = players[1].game
    assert (game["currentTurn"], game["logs"][-1]) == (1, "START")
    assert [seat["position"] for seat in game["players"]] == list(range(1, seats + 1))
    assert sum(seat["count"] for seat in game["players"]) == 54
    assert players[1].me["hand"] == in_order(players[1].me["hand"])
    assert failure(await players[0].command("start")) == ("START", 403, "started")


async def test_a_seat_above_six_moves_down_when_six_start(node, server):
    (ann,) = await seat_all(node, server, ["Ann"])
    bo = await CardPlayer.connect(node, server)
    await bo.join(ann.code, "Bo", 8)
    await start([ann, bo])
    assert (bo.me["position"], len(bo.me["hand"]), len(bo.game["players"])) == (2, 9, 6)


async def test_destroy(node, server):
    ann, bo = await seat_all(node, server, ["Ann", "Bo"])
    assert failure(await bo.command("destroy")) == ("DESTROY", 401, "not_host")
    assert await ann.command("destroy") == await bo.update("DESTROY") == {"code": 200, "type": "DESTROY"}
    assert failure(await bo.command("leave")) == ("LEAVE", 404, "no_such_room")
    assert len(server.rooms.local_directory) == 0


async def test_chat_crosses_protocols_and_a_native_name_cannot_split_a_log_line(node, server):
    native = await Native.enter(node, server, "create", game="literature", name="a:b/c")
    bo = await CardPlayer.connect(node, server)
    await bo.join(f"literature:{native.room}", "Bo", 2)
    assert (await bo.sees(bool))["logs"] == ["CREATE:a：b／c", "JOIN:Bo"]
    said = {"code": 200, "data": {"message": "<b>hi</b>", "player": {"name": "Bo", "position": 2}}}
    assert await bo.play("chat", message="<b>hi</b>") == said
    assert (await native.event("chat"))["text"] == "<b>hi</b>"
    await native.ok("chat", text="hello")
    assert (await bo.client.next("chat"))["data"] == {"message": "hello", "player": {"name": "a：b／c", "position": 1}}
    assert failure(await bo.play("chat", message=" ")) == ("CHAT", 400, "bad_chat")
    assert failure(await bo.play("chat", message="hi", pid="0" * 24)) == ("CHAT", 401, "wrong_pid")


async def test_every_play_and_its_log_line(node, server):
    players = await start(await seat_all(node, server, "ABCDEF"))
    assert in_order(card for player in players for card in player.me["hand"]) == DECK

    async def played(player, channel, line, **fields):
        assert await player.play(channel, **fields) == {"code": 200, "type": channel[5:].upper()}
        for each in players:
            await each.sees(lambda game: game["logs"][-1] == line)

    def asks(player, hit):
        opponents = [other for other in players[player.me["position"] % 2 :: 2] if other.me["hand"]]
        return [(o, card) for o in opponents for card in legal_asks(player.me["hand"]) if (card in o.me["hand"]) == hit]

    asker, lines, random = players[0], [], Random(0)
    while len(lines) < 4 or not any(line.startswith("TAKE") for line in lines):
        hit = len(lines) % 2 == 1 and bool(asks(asker, True))
        target, card = random.choice(asks(asker, hit))
        lines.append(f"{'TAKE' if hit else 'ASK'}:{asker.me['name']}:{target.me['name']}:{card}")
        await played(asker, "play-ask", lines[-1], tpos=target.me["position"], card=card)
        assert not hit or card in asker.me["hand"]
        asker = asker if hit else target
        assert asker.game["currentTurn"] == asker.me["position"]
    assert asker.game["logs"][-4:] == ["START", *lines[-3:]]

    seat = asker.me["position"] - 1
    following = players[(seat + 1) % 6]
    name = next(name for name, cards in SETS.items() if not set(cards) <= set(asker.me["hand"]))
    wrong = [SETS[name] if mate == seat else [] for mate in range(seat % 2, 6, 2)]
    await played(asker, "play-declare", f"DECLARE:{asker.me['name']}:{name}:INCORRECT", declaration=wrong)
    assert (following.me["score"], following.game["currentTurn"]) == (1, following.me["position"])
    assert all(SET_OF[card] != name for player in players for card in player.me["hand"])

    mate = players[(seat + 3) % 6]
    await played(
        following, "play-transfer", f"TRANSFER:{following.me['name']}:{mate.me['name']}", tpos=mate.me["position"]
    )
    assert mate.game["currentTurn"] == mate.me["position"]


async def test_plays_are_refused_on_their_own_channel(node, server):
    ann, bo = await seat_all(node, server, ["Ann", "Bo"])
    assert failure(await ann.play("play-ask", tpos=2, card="2C")) == ("ASK", 403, "wrong_phase")
    await start([ann, bo])
    card = legal_asks(ann.me["hand"])[0]
    for player, channel, fields, expected in [
        (bo, "play-ask", {"tpos": 1, "card": card}, ("ASK", 403, "not_your_turn")),
        (ann, "play-ask", {"tpos": 3, "card": card}, ("ASK", 403, "not_an_opponent")),
        (ann, "play-ask", {"tpos": 0, "card": card}, ("ASK", 400, "no_such_seat")),
        (ann, "play-ask", {"tpos": 2, "card": "1Z"}, ("ASK", 400, "bad_card")),
        (ann, "play-ask", {"tpos": 2}, ("ASK", 400, "bad_request")),
        (ann, "play-ask", {"tpos": 2, "card": card, "fid": None}, ("ASK", 401, "wrong_pid")),
        (ann, "play-ask", {"tpos": 2, "card": card, "code": "literature:X"}, ("ASK", 404, "no_such_room")),
        (ann, "play-declare", {"declaration": [[], [], []]}, ("DECLARE", 400, "bad_declaration")),
        (ann, "play-declare", {"declaration": "all"}, ("DECLARE", 400, "bad_request")),
        (ann, "play-transfer", {"tpos": 3}, ("TRANSFER", 403, "cannot_transfer")),
    ]:
        assert failure(await player.play(channel, **fields)) == expected
    for request in (None, [], {"code": ann.code}):
        ann.client.emit("play-ask", request)
        assert failure(await ann.client.next("play-ask")) == ("ASK", 400, "bad_request")
    ann.client.emit("play-poker", {})
    assert (await ann.client.next("error"))["code"] == "unknown_event"
    assert bo.game["logs"][-1] == "START"
