"""Bomberman's own protocol, spoken by the `ws` library."""

import math
import re
from itertools import pairwise
from pathlib import Path

import httpx
import pytest

from rumpus.games.bomberman import protocol
from tests.native import Native
from tests.node import ConnectError
from tests.serving import until

MANUAL = Path(__file__).parents[3] / "docs" / "protocols" / "bomberman.md"
READY = {"type": "user_state_changed", "isReady": True, "contentLoaded": True}


class Club:
    """A server, and the users who connect to it."""

    def __init__(self, node, server):
        self.node, self.server = node, server

    async def api(self, method, path, **request):
        async with httpx.AsyncClient(trust_env=False, verify=False) as http:
            return await http.request(method, f"{self.server.url}/api/{path}", **request)

    async def register(self, login):
        answer = await self.api("PUT", "user", json={"login": login, "isGuest": True})
        return answer.json()["id"], answer.headers["set-cookie"].partition(";")[0]

    async def connect(self, user, query="", **headers):
        socket = await self.node.websocket(f"{self.server.url}/game{query}", {"cookie": user[1], **headers})
        socket.user, socket.id = user, user[0]
        return socket

    async def enter(self, user, query=""):
        socket = await self.connect(await self.register(user) if isinstance(user, str) else user, query)
        await socket.next("user_joined", lambda joined: joined["id"] == socket.id)
        return socket

    async def play(self, *logins):
        sockets = [await self.enter(login) for login in logins]
        for socket in sockets:
            socket.send(READY)
        for socket in sockets:
            await spawn(socket)
        return sockets


@pytest.fixture
def club(node, serve):
    async def open_club(**options):
        return Club(node, await serve("bomberman", options={"bomberman": {"world": "spiral", **options}}))

    return open_club


async def spawn(socket):
    socket.world = await socket.next("world_created")
    socket.body = await socket.next("bomberman_spawned", lambda body: body["user_id"] == socket.id)


async def caught_up(socket):
    """Everything that the socket has sent so far has been answered."""
    socket.send({"type": "chat_message", "text": (text := f"sync {socket.id} {len(socket.received)}")})
    await socket.next("chat_message", lambda line: line["text"] == text)


def heard(socket, kind):
    return [event.data for event in socket.received if event.name == kind]


def kinds(socket):
    """The types of message so far, with each run of one type as one entry."""
    names = [event.name for event in socket.received]
    return [name for before, name in pairwise([None, *names]) if name != before]


def trail(socket, body):
    return [(change["x"], change["y"]) for change in heard(socket, "object_changed") if change["id"] == body["id"]]


async def at_rest(socket):
    await until(lambda: len(path := trail(socket, socket.body)) > 1 and path[-1] == path[-2])
    return trail(socket, socket.body)


def objects_standing(socket):
    """Plays the messages back as a client would, failing on any that a client could not follow."""
    users, standing, used = {-1, None}, {}, set()
    for name, (message,) in socket.received:
        if name == "user_joined":
            users.add(message["id"])
        elif name in ("object_spawned", "bomberman_spawned"):
            assert message["id"] not in used
            used.add(message["id"])
            standing[message["id"]] = message
        elif name == "object_changed":
            standing[message["id"]] = standing[message["id"]] | {"x": message["x"], "y": message["y"]}
        elif name == "object_destroyed":
            del standing[message["id"]]
        assert message.get("user_id") in users
        assert name not in ("user_left", "user_state_changed", "game_over") or message["id"] in users
    return standing


async def test_a_whole_game_uses_every_message_in_the_manual(club):
    club = await club()
    ann, bob = await club.enter("Ann"), await club.enter("Боб")
    sent = set()

    def send(socket, kind, **fields):
        sent.add(kind)
        socket.send({"type": kind, **fields})

    assert [joined["name"] for joined in heard(bob, "user_joined")] == ["Ann", "Боб"]
    assert await ann.next("user_joined") == {
        "type": "user_joined",
        "id": bob.id,
        "isReady": False,
        "contentLoaded": False,
        "name": "Боб",
        "score": 0,
        "userpic_path": None,
    }
    cy = await club.enter("Cy")
    await cy.close()
    assert await ann.next("user_left") == {"type": "user_left", "id": cy.id}
    send(ann, "ping")
    send(ann, "enable_bots", value=False)
    send(ann, "chat_message", user_id=bob.id, text="<b>hi</b>\n")
    assert await bob.next("chat_message") == {"type": "chat_message", "user_id": ann.id, "text": "<b>hi</b>\n"}
    assert heard(bob, "enable_bots") == [{"type": "enable_bots", "value": False}]

    send(ann, "user_state_changed", isReady=True, contentLoaded=True, id=bob.id)
    assert await bob.next("user_state_changed") == READY | {"id": ann.id}
    await caught_up(ann)
    assert not heard(ann, "object_spawned")
    send(bob, "user_state_changed", isReady=False, contentLoaded=True)
    await caught_up(bob)
    tiles = heard(bob, "object_spawned")
    assert {tile["object_type"] for tile in tiles} == {"undestructible_wall", "destructible_wall"}
    send(bob, "user_state_changed", isReady=True, contentLoaded=True)
    await spawn(ann)
    await spawn(bob)
    assert kinds(ann)[-3:] == ["user_state_changed", "bomberman_spawned", "world_created"]
    assert heard(ann, "object_spawned") == tiles
    assert ann.world == {"type": "world_created", "title": "Spiral world", "width": 32, "height": 32}
    assert [(body["x"], body["y"]) for body in (ann.body, bob.body)] == [(0.5, 0.5), (31.5, 31.5)]

    send(ann, "user_state_changed", isReady=False, contentLoaded=True)
    send(ann, "object_changed", id=ann.body["id"], x=0.5, y=1.333333)
    assert (await at_rest(ann))[-1] == (0.5, 1.333333)
    send(bob, "bomb_spawned")
    send(bob, "bomb_spawned")
    assert await ann.next("game_over") == {"type": "game_over", "winner": ann.id, "id": ann.id}
    assert [(await club.api("GET", f"user/{user.id}")).json()["score"] for user in (ann, bob)] == [500, -100]
    spawned = [(one["object_type"], one["x"], one["y"]) for one in heard(ann, "object_spawned")[len(tiles) :]]
    assert sorted(spawned) == [("bomb", 31, 31), ("bomb_ray", 30, 31), ("bomb_ray", 31, 30), ("bomb_ray", 31, 31)]
    assert objects_standing(ann).keys() == {ann.body["id"], *(tile["id"] for tile in tiles)}
    assert "user_state_changed" not in kinds(ann)[kinds(ann).index("world_created") :]
    assert not heard(ann, "error")

    send(ann, "dance")
    assert (await ann.next("error"))["code"] == "unknown_event"
    rows = re.findall(r"^\| `(\w+)` \| (Server|Client) \|", MANUAL.read_text(), re.MULTILINE)
    assert {name for name, sender in rows if sender == "Server"} == set(kinds(ann))
    assert {name for name, sender in rows if sender == "Client"} == sent - {"dance"}
    assert heard(await club.enter(ann.user), "user_joined")[0]["score"] == 500


async def test_a_direction_is_held_until_the_next_and_a_blocked_move_reports_once(club):
    ann, bob = await (await club()).play("Ann", "Bob")
    ann.send({"type": "object_changed", "x": 1, "y": 0})
    await bob.next("object_changed", lambda change: change["x"] > 0.7)
    ann.send({"type": "object_changed", "x": 0, "y": 0})
    assert {y for _, y in await at_rest(ann)} == {0.5}
    bob.send({"type": "object_changed", "x": 1, "y": 0})
    before = await at_rest(bob)
    bob.send({"type": "object_changed", "id": bob.body["id"], "x": 32, "y": 31.5})
    await until(lambda: len(trail(bob, bob.body)) > len(before))
    await caught_up(bob)
    assert trail(bob, bob.body)[len(before) - 2 :] == [(31.625, 31.5)] * 3


async def test_one_player_and_bots_play_until_the_walls_close_in(club):
    club = await club(size=7, close_after=1, extra_bonuses=True)
    ann = await club.enter("Ann")
    ann.send(READY)
    await caught_up(ann)
    assert not heard(ann, "world_created")
    ann.send({"type": "enable_bots", "value": True})
    assert (await ann.next("game_over"))["winner"] is None
    assert [body["user_id"] for body in heard(ann, "bomberman_spawned")] == [ann.id, -1, -1, -1]
    corner = [thing["object_type"] for thing in objects_standing(ann).values() if (thing["x"], thing["y"]) == (0, 0)]
    assert corner == ["undestructible_wall"]
    assert (await club.api("GET", f"user/{ann.id}")).json()["score"] == 0


async def test_a_room_is_shared_with_a_native_client(club, node):
    club = await club(size=9)
    native = await Native.enter(node, club.server, "create", game="bomberman", name="<i>Nat", private=True)
    watcher = await Native.enter(node, club.server, "join", room=native.room, spectate=True)
    ann = await club.enter("Ann", f"?room={native.room.lower()}")
    nat = heard(ann, "user_joined")[0]
    assert (nat["name"], nat["id"] < -1) == ("iNat", True)
    await watcher.ok("chat", text="psst")
    await native.ok("chat", text="hello")
    assert await ann.next("chat_message") == {"type": "chat_message", "user_id": nat["id"], "text": "hello"}
    ann.send(READY)
    await native.until(lambda view: view["room"]["players"][1]["ready"])
    await native.ok("ready")
    await spawn(ann)
    assert heard(ann, "user_state_changed")[-1] == READY | {"id": nat["id"]}

    await native.act("walk_to", x=1.25, y=0.5)
    await ann.next("object_changed", lambda change: change["x"] == 1.25)
    ann.send({"type": "bomb_spawned"})
    assert (await ann.next("game_over"))["winner"] == nat["id"]
    view = await native.until(lambda view: view["room"]["result"])
    assert [(one["name"], one["points"]) for one in view["room"]["result"]] == [("<i>Nat", 500), ("Ann", -100)]
    assert [body["user_id"] for body in objects_standing(ann).values() if "user_id" in body] == [nat["id"]]


async def test_bots_fill_the_seats_when_a_native_client_is_the_last_to_be_ready(club, node):
    club = await club()
    ann = await club.enter("Ann")
    native = await Native.enter(node, club.server, "join", game="bomberman")
    ann.send({"type": "enable_bots", "value": True})
    ann.send(READY)
    await caught_up(ann)
    await native.ok("ready")
    await spawn(ann)
    assert [body["user_id"] for body in heard(ann, "bomberman_spawned")] == [ann.id, -3, -1, -1]


async def test_users_fill_the_oldest_room_and_a_closed_socket_frees_its_seat(club):
    club = await club()
    sockets = [await club.enter(f"User {n}") for n in range(5)]
    assert [len(heard(socket, "user_joined")) for socket in sockets[3:]] == [4, 1]
    await sockets[0].drop()
    await sockets[1].next("user_left")
    late = await club.enter("Late")
    assert [joined["name"] for joined in heard(late, "user_joined")] == ["User 1", "User 2", "User 3", "Late"]


async def test_a_socket_that_sends_nothing_is_closed(club, monkeypatch):
    monkeypatch.setattr(protocol, "SILENCE_SECONDS", 0.2)
    club = await club()
    frozen = await club.connect(await club.register("Frozen"))
    assert (await frozen.next("error"))["code"] == "idle"
    await frozen.closed()


async def test_a_ping_keeps_a_seat_and_silence_frees_it(club, monkeypatch):
    now = 0
    monkeypatch.setattr(protocol, "monotonic", lambda: now)
    club = await club()
    ann, frozen = await club.enter("Ann"), await club.enter("Frozen")
    now = 15
    ann.send({"type": "ping"})
    ann.send({"type": "unknown"})
    await ann.next("error")
    now = 60
    [host] = club.server.rooms.hosts.values()
    for route in list(host.links.by_peer):
        route.check_silence()
    assert (await ann.next("user_left"))["id"] == frozen.id
    await caught_up(ann)


async def test_a_user_is_not_seated_unasked_in_a_world_of_another_size(club, node):
    club = await club()
    await Native.enter(node, club.server, "create", game="bomberman", options={"size": 13})
    ann = await club.enter("Ann")
    assert [joined["name"] for joined in heard(ann, "user_joined")] == ["Ann"]


async def test_a_second_socket_takes_the_seat_and_the_others_see_no_departure(club):
    club = await club()
    ann, bob = await club.play("Ann", "Bob")
    again = await club.enter(ann.user)
    await ann.closed()
    await spawn(again)
    await caught_up(bob)
    assert (again.body, heard(bob, "user_left"), len(heard(bob, "user_joined"))) == (ann.body, [], 2)


async def test_a_dropped_user_gets_back_in_to_the_world_as_it_stands(club):
    club = await club(grace=60)
    ann, bob, cy = await club.play("Ann", "Bob", "Cy")
    ann.send({"type": "object_changed", "id": 0, "x": 1.25, "y": 0.5})
    await at_rest(ann)
    for socket in (cy, ann):
        await socket.drop()
        assert (await bob.next("user_left"))["id"] == socket.id
    ann = await club.enter(ann.user)
    await spawn(ann)
    await caught_up(ann)
    assert kinds(ann)[:5] == ["user_joined", "object_spawned", "bomberman_spawned", "world_created", "user_left"]
    await until(lambda: [joined["id"] for joined in heard(bob, "user_joined")].count(ann.id) == 2)
    assert objects_standing(ann) == objects_standing(bob)


async def test_a_user_who_stays_away_dies_and_is_then_seated_afresh(club):
    club = await club(grace=0.1)
    ann, bob = await club.play("Ann", "Bob")
    await ann.drop()
    assert (await bob.next("object_destroyed"))["id"] == ann.body["id"]
    again = await club.enter(ann.user)
    assert (await bob.next("game_over"))["winner"] == bob.id
    assert kinds(again) == ["user_joined"]


async def test_the_handshake_needs_the_cookie_from_our_own_origin(club):
    club = await club()
    ann = await club.register("Ann")
    for user, headers in [((0, ""), {}), ((0, "rumpus_session=x"), {}), (ann, {"origin": "https://other.test"})]:
        with pytest.raises(ConnectError) as refusal:
            await club.connect(user, **headers)
        assert refusal.value.status == 401
    await (await club.connect(ann, origin=club.server.url)).next("user_joined")


async def test_a_room_that_cannot_be_entered_is_named_in_an_error_before_the_close(club):
    club = await club()
    lost = await club.connect(await club.register("Ann"), "?room=NOWHERE")
    await lost.closed()
    assert [error["code"] for error in heard(lost, "error")] == ["no_such_room"]


async def test_nobody_teleports_speeds_passes_walls_or_moves_another(club):
    club = await club(world="classic", size=7)
    ann, bob = await club.play("Ann", "Bob")
    game = next(iter(club.server.rooms.hosts.values())).machine.core
    started = game.game.tick
    for _ in range(300):
        ann.send({"type": "object_changed", "id": bob.body["id"], "x": 2.5, "y": 0.5, "speed": 99})
    await ann.next("object_changed", lambda change: change["x"] == 2.5)
    assert game.game.tick - started >= 2 / 0.075
    path = trail(ann, ann.body)
    assert max(math.dist(*step) for step in pairwise([(0.5, 0.5), *path])) < 1
    ann.send({"type": "object_changed", "id": ann.body["id"], "x": 1.5, "y": 1.5})
    await until(lambda: (path := trail(ann, ann.body))[-1] == path[-2] != (2.5, 0.5))
    assert all(max(abs(x - 1.5), abs(y - 1.5)) >= 0.875 for x, y in trail(ann, ann.body))
    assert not trail(ann, bob.body)


async def test_bad_numbers_and_bad_messages_get_an_error_and_change_nothing(club):
    ann, _ = await (await club()).play("Ann", "Bob")
    numbers = {
        "NaN": "malformed",
        "Infinity": "malformed",
        "1e999": "bad_request",
        '"NaN"': "bad_request",
        "null": "bad_request",
        "-0.5": "out_of_range",
        "32.01": "out_of_range",
        "1e300": "out_of_range",
    }
    texts = {f'{{"type": "object_changed", "x": {number}, "y": 1}}': code for number, code in numbers.items()}
    texts |= {"[]": "malformed", "{}": "malformed", '{"type": "chat_message", "text": " "}': "bad_chat"}
    for text, code in texts.items():
        ann.send(text)
        assert (await ann.next("error"))["code"] == code, text
    await caught_up(ann)
    assert not heard(ann, "object_changed")


async def test_after_a_crash_users_get_back_into_their_game_and_their_lobby(node, launch):
    command = ("bomberman", "--set", "bomberman.grace=60")
    club = Club(node, await launch(*command))
    ann, bob = await club.play("Ann", "Bob")
    ann.send({"type": "object_changed", "id": 0, "x": 1.25, "y": 0.5})
    await at_rest(ann)
    cy = await club.enter("Cy")
    cy.send({"type": "enable_bots", "value": True})
    await cy.next("enable_bots")
    # A departure is committed before it is told, and with it all that came before.
    await bob.drop()
    await ann.next("user_left")
    await (await club.enter("Di")).close()
    await cy.next("user_left")
    before = objects_standing(ann)
    await club.server.kill()

    club.server = await launch(*command)
    ann, bob, cy = [await club.enter(socket.user) for socket in (ann, bob, cy)]
    await spawn(ann)
    assert objects_standing(ann) == before
    bob.send({"type": "bomb_spawned"})
    cy.send(READY)
    await spawn(cy)
    assert [body["user_id"] for body in heard(cy, "bomberman_spawned")] == [cy.id, -1, -1, -1]
    assert (await ann.next("game_over"))["winner"] == ann.id
    assert (await club.api("GET", f"user/{ann.id}")).json()["score"] == 500
