import httpx

from rumpus.runtime.limits import Limits
from rumpus.wire import WireSettings
from tests.native import Native

PARTY = "examples/party/game.py"


async def test_a_password_is_needed_and_keeps_the_room_from_strangers(serve, node):
    server = await serve(PARTY)
    ann = await Native.enter(node, server, "create", game="party", password="café")
    bo = await Native.connect(node, server)
    assert await bo.refusal("join", room=ann.room, password="cafe") == "wrong_password"
    assert await bo.refusal("join", room=ann.room, spectate=True) == "wrong_password"
    assert (await bo.ok("join", game="party"))["room"] != ann.room
    await bo.ok("leave")
    typed = f" {ann.room[:3].lower()}-{ann.room[3:]} "
    assert (await bo.ok("join", room=typed, password="cafe\u0301"))["seat"] == 1


async def test_lists_leave_private_rooms_out_but_for_their_own_players(serve, node):
    server = await serve(PARTY, "relay")
    async with httpx.AsyncClient() as http:
        token = (await http.put(f"{server.url}/api/user", json={"login": "Zoë", "password": "secret1"})).json()["token"]
    zoe = await Native.connect(node, server, auth={"token": token})
    hidden = (await zoe.ok("create", game="party", private=True))["room"]
    ann = await Native.enter(node, server, "create", game="party", name="Ann")
    await Native.enter(node, server, "create", game="relay")
    assert [(room["room"], room["host"]) for room in (await zoe.ok("list", game="party"))["rooms"]] == [
        (ann.room, "Ann")
    ]
    assert [(room["room"], room["host"]) for room in (await zoe.ok("list", mine=True))["rooms"]] == [(hidden, "Zoë")]
    phone = await Native.connect(node, server, auth={"token": token})
    assert (await phone.ok("resume", room=hidden))["seat"] == 0
    assert await ann.refusal("list", mine=True) == "login_required"


async def test_names_in_any_script_are_trimmed_and_limited(serve, node):
    ann = await Native.connect(node, await serve(PARTY))
    for name in ["名" * 33, "a\x00b"]:
        assert await ann.refusal("create", game="party", name=name) == "bad_name"
    await ann.ok("create", game="party", name=f"  {'名' * 31}🎲 ")
    assert (await ann.until(lambda view: True))["room"]["players"][0]["name"] == "名" * 31 + "🎲"


async def test_a_kicked_player_is_told_and_can_go_elsewhere(serve, node):
    server = await serve(PARTY)
    ann = await Native.enter(node, server, "create", game="party")
    bo = await Native.enter(node, server, "join", room=ann.room)
    await bo.ok("chat", text="<b>hi</b>")
    assert await ann.event("chat") == {"id": 2, "seat": 1, "name": "Player 2", "text": "<b>hi</b>"}
    await ann.ok("kick", seat=1)
    assert await bo.client.next("ended") == {"room": ann.room, "reason": "kicked"}
    assert await bo.refusal("chat", text="hello?") == "not_in_room"
    await bo.ok("create", game="party")


async def test_an_address_is_limited_in_rooms_and_in_wrong_guesses(serve, node):
    limits = Limits(rooms_per_address=2, wrong_guesses=3, loaded_rooms=3)
    server = await serve(PARTY, limits=limits, wire=WireSettings(proxies=("127.0.0.1",)))

    def connect(address):
        return Native.connect(node, server, headers={"X-Forwarded-For": address})

    makers = [await connect("203.0.113.1") for _ in range(3)]
    rooms = [(await maker.ok("create", game="party"))["room"] for maker in makers[:2]]
    assert "rooms_per_address" in (await makers[2].ask("create", game="party"))["message"]
    await makers[1].ok("leave")
    await makers[2].ok("create", game="party")
    await (await connect("203.0.113.2")).ok("create", game="party")
    assert "loaded_rooms" in (await (await connect("203.0.113.3")).ask("create", game="party"))["message"]

    guesser = await connect("203.0.113.4")
    codes = [await guesser.refusal("join", room=room) for room in ["AAAA", "AAAB", "AAAC", rooms[0]]]
    assert codes == ["no_such_room"] * 3 + ["too_many_guesses"]
    await (await connect("203.0.113.5")).ok("join", room=rooms[0])
