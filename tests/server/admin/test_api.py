import httpx
import msgspec
import pytest

from rumpus.server.admin import questions as q
from rumpus.server.admin.inspector import Inspector
from rumpus.server.admin.overview import overview
from rumpus.server.admin.room import Inspection, RoomDetail
from rumpus.server.admin.settings import AdminSettings
from rumpus.server.errands import ask_room
from tests.native import Native
from tests.serving import until


async def test_nothing_is_given_away_or_done_without_the_token(server, admin, node):
    ann = await Native.enter(node, server, "create", game="vault", name="Annabel")
    requests = [("GET", path) for path in ("status", "rooms", "players", f"rooms/{ann.room}", "rooms/BBBBBB")]
    requests += [("DELETE", f"rooms/{ann.room}"), ("DELETE", f"rooms/{ann.room}/players/1")]
    requests += [("DELETE", f"aside/{ann.room}")]
    wrong = [{}, {"Cookie": f"token={admin.token}"}]
    wrong += [{"Authorization": text} for text in ("Bearer", f"Bearer {admin.token[:-1]}", admin.token, b"Bearer \xff")]
    async with httpx.AsyncClient(base_url=server.url) as stranger:
        answers = [
            await stranger.request(method, f"/admin/api/{path}?token={admin.token}", headers=headers)
            for method, path in requests
            for headers in wrong
        ]
        page = await stranger.get("/admin")
    assert {answer.status_code for answer in answers} == {401}
    assert len({answer.text for answer in answers}) == 1
    assert not [word for word in (ann.room, "Annabel", "vault", admin.token) if word in page.text + answers[0].text]
    assert "default-src 'none'" in page.headers["content-security-policy"]
    await ann.act("bury", text="still here")


async def test_a_room_shows_its_state_and_inputs_but_not_its_keys(server, admin, node):
    ann = await Native.enter(node, server, "create", game="vault", name="Ann", password="open sesame")
    await ann.act("bury", text="gold")
    await ann.refusal("act", name="bury", args={"text": "fail"})
    await ann.ok("lock")
    answer = await admin.get(f"/rooms/{ann.room.lower()}")
    room, inputs = answer.json()["room"], answer.json()["inputs"]
    assert (room["flags"], room["timers"][0]["name"]) == (["password", "locked"], "rust")
    assert '"secret":"gold"' in room["state"]
    assert [(row["kind"], row["failed"]) for row in inputs] == [
        *[("Lock", False), ("bury", True), ("bury", False), ("Join", False), ("Create", False)]
    ]
    assert (inputs[2]["detail"], inputs[4]["detail"]) == ('{"text":"gold"}', "bots: 0")
    assert server.rooms.secrets.digest("open sesame") not in answer.text
    for number in range(60):
        await ann.act("bury", text=str(number))
        if number == 30:
            await ann.ok("lock", locked=False)
    inputs = (await admin.get(f"/rooms/{ann.room}")).json()["inputs"]
    assert [row["detail"] for row in inputs if row["kind"] == "bury"] == [
        f'{{"text":"{n}"}}' for n in range(59, 10, -1)
    ]


async def test_a_ticking_room_with_a_state_that_json_cannot_hold_is_shown(server, admin, node):
    ann = await Native.enter(node, server, "create", game="pulse")
    await until(lambda: server.rooms.hosts[ann.room].machine.core.game.cells)
    found = (await admin.get(f"/rooms/{ann.room}")).json()
    assert "(1, 2): 3" in found["room"]["state"]
    assert [row["kind"] for row in found["inputs"]] == ["Join", "Create"]


async def test_rooms_and_players_are_found_as_they_are_typed(server, admin, node):
    ann = await Native.enter(node, server, "create", game="vault", name="Änne", private=True)
    await Native.enter(node, server, "create", game="duel", name="Bob")

    async def find(kind, text):
        return [row["room"] for row in (await admin.get(f"/{kind}", params={"find": text})).json()["rows"]]

    assert len(await find("rooms", "")) == 2
    for kind, text in [("rooms", ann.room.lower()), ("rooms", " VAULT "), ("rooms", "äNN"), ("players", "ÄNNE")]:
        assert await find(kind, text) == [ann.room]
    assert await find("players", "nobody") == []


async def test_kick_and_close_reach_the_players(server, admin, node):
    ann = await Native.enter(node, server, "create", game="duel")
    bob = await Native.enter(node, server, "join", room=ann.room)
    assert (await admin.delete(f"/rooms/{ann.room}/players/2")).status_code == 200
    assert (await bob.client.next("ended"))["reason"] == "kicked"
    for player in ("2", "x", "9" * 30):
        assert (await admin.delete(f"/rooms/{ann.room}/players/{player}")).status_code == 404
    assert (await admin.delete(f"/rooms/{ann.room}")).status_code == 200
    assert (await ann.client.next("ended"))["reason"] == "closed"
    assert (await admin.get(f"/rooms/{ann.room}")).status_code == 404


async def test_questions_and_answers_can_cross_between_processes(server, node):
    ann = await Native.enter(node, server, "create", game="vault")
    await (await Native.connect(node, server)).ok("queue", game="duel")
    inspector = Inspector(server.rooms, server.wire, server.matching.service.core.queues)

    def carried(value, kind):
        return msgspec.msgpack.decode(msgspec.msgpack.encode(value), type=kind)

    for question in (q.GetStatus(0), q.FindRooms("", 5), q.FindPlayers("", 5), q.GetInputs(ann.room, 5)):
        answer = await inspector.answer(carried(question, q.Question))
        assert carried(answer, q.Answer) == answer
        assert answer.queues if isinstance(answer, q.Status) else answer.rows
    detail = await ask_room(server.rooms, ann.room, Inspection.describe, None, Inspection)
    assert carried(detail, RoomDetail) == detail

    status = await inspector.answer(q.GetStatus())
    lags = [msgspec.structs.replace(status, points=[q.Point(7, 1, 1, 1, 1, 1, lag, 0, 0)]) for lag in (0.1, 0.3)]
    both = overview(lags)
    assert both.points == [q.Point(7, 2, 2, 2, 2, 2, 0.3, 0, 0)]
    assert (both.connections, both.games[-1]) == (4, q.GameCount("vault", rooms=2, connected=2))


async def test_the_page_can_be_moved(serve):
    server = await serve("relay", admin=AdminSettings(path="/ops/rumpus"))
    async with httpx.AsyncClient(base_url=server.url) as http:
        assert 'src="/ops/rumpus/admin.js"' in (await http.get("/ops/rumpus/")).text
        assert [(await http.get(path)).status_code for path in ("/ops/rumpus/admin.js", "/admin")] == [200, 404]


@pytest.mark.parametrize("wrong", [{"token": "admin"}, {"token": ""}, {"path": "admin"}, {"path": '/"x'}])
def test_a_short_token_or_an_odd_path_is_refused(wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        AdminSettings(**wrong)


async def test_a_room_that_is_set_aside_is_deleted_only_on_purpose(server, admin, node, monkeypatch):
    ann = await Native.enter(node, server, "create", game="pulse")
    assert (await admin.delete(f"/aside/{ann.room}")).status_code == 404
    monkeypatch.setattr(server.rooms.games["pulse"].definition.game, "on_tick", lambda *_: 1 / 0)
    await ann.client.next("ended")
    assert (await admin.delete(f"/rooms/{ann.room}")).status_code == 409
    assert [row["room"] for row in (await admin.get("/rooms")).json()["aside"]] == [ann.room]
    assert [(await admin.delete(f"/aside/{ann.room.lower()}")).status_code for _ in range(2)] == [200, 404]
    assert (await admin.get("/rooms")).json()["aside"] == []
    assert await ann.refusal("resume", token=ann.seat["token"]) == "no_such_room"
