"""What any adapter can rely on, and what the native protocol keeps to beside one."""

import asyncio
import json
import socket

import httpx
import pytest

from rumpus import Bundle, Game, Lobby, Player, Room, Struct, action
from rumpus.adapter import Link, Render, Route, Unavailable, on
from rumpus.engine.patches import apply_patch
from rumpus.server.listening import bind
from tests.serving import until
from tests.socketless import Client, soon, watch_routes


class Shown(Struct):
    count: int
    extra: object


class Counting(Game):
    lobby = Lobby(seats=4, start="open")
    count: int = 0
    own: int = 0
    flaw: str = ""

    @action
    def bump(self, room: Room, player: Player, flaw: str = "") -> None:
        self.count, self.own, self.flaw = self.count + 1, self.own + 1, flaw

    @action
    def quietly(self, room: Room, player: Player) -> None:
        self.own += 1

    @action
    def end(self, room: Room, player: Player) -> None:
        self.count += 1
        room.finish(winners=[player])
        room.close()

    @action
    def mend(self, room: Room, player: Player) -> None:
        self.flaw = ""

    def view(self, room: Room) -> Shown:
        assert self.flaw != "public"
        return Shown(self.count, object() if self.flaw == "field" else None)

    def private_view(self, room: Room, player: Player) -> int:
        assert self.flaw != f"seat {player.seat}"
        return self.own


class Borrowing(Render):
    def borrow(self, link: Link, player: int) -> None:
        self.take(link, player)

    def double(self, link: Link, number: int) -> int:
        return 2 * number


class Clumsy(Route):
    namespace = "/other"

    def on_connect(self) -> None: ...

    def on_close(self) -> None:
        raise RuntimeError("the adapter's own bug")


class Other(Route):
    namespace = "/other"
    render = Borrowing

    @on("borrow")
    async def borrow(self, code: str) -> None:
        await self.call(code, Borrowing.borrow, 1)

    @on("double")
    async def double(self, code: str) -> None:
        self.ack(await asyncio.gather(*(self.call(code, Borrowing.double, number) for number in (1, 2, 3))))


@pytest.fixture
async def connect(serve, monkeypatch):
    routes = watch_routes(monkeypatch)
    await serve(Bundle("counting", Counting, routes=[Clumsy, Other]))
    return lambda route="Native", **details: Client(routes[route][0], **details)


@pytest.fixture
async def pair(connect):
    ann, bo = connect(), connect()
    await ann.say("create", {"game": "counting"})
    await bo.say("join", {"room": await ann.learn("room")})
    return ann, bo


def seen(client):
    view = None
    for name, *args in map(json.loads, client.heard):
        if name == "view":
            view = args[0]
        elif name in ("patch", "event"):
            view["seq"] += 1
            apply_patch(view, args[0] if name == "patch" else {})
    return view


async def act(client, name, **args):
    before = client.heard.count(b'[{"ok":true}]')
    client.emit("act", {"name": name, "args": args})
    await soon(lambda: client.heard.count(b'[{"ok":true}]') > before)


async def test_a_private_view_that_raises_troubles_only_its_own_player(pair):
    ann, bo = pair
    await act(bo, "bump", flaw="seat 0")
    assert (seen(ann)["private"], seen(bo)["private"]) == (0, 1)
    assert (ann.has_heard("game_error"), bo.has_heard("game_error")) == (True, False)


async def test_a_public_view_that_raises_holds_no_private_view_back(pair):
    await act(pair[0], "bump", flaw="public")
    assert [(seen(one)["public"]["count"], seen(one)["private"]) for one in pair] == [(0, 1), (0, 1)]


async def test_a_field_that_cannot_be_encoded_loses_no_change_to_another(pair):
    await act(pair[0], "bump", flaw="field")
    await act(pair[0], "mend")
    assert seen(pair[1])["public"] == {"count": 1, "extra": None}


async def test_the_move_that_closes_a_room_is_shown_before_it_ends(pair):
    ann, bo = pair
    await act(ann, "end")
    view = seen(bo)
    assert (view["public"]["count"], view["room"]["result"][0]["id"]) == (1, 1)
    assert json.loads(bo.heard[-1])[0] == "ended"


async def test_an_old_number_does_not_lead_past_a_change_that_only_a_fresh_view_held(pair, connect):
    ann, bo = pair
    token, second, third = await ann.learn("token"), connect(), connect()
    second.emit("resume", {"token": token})
    await act(bo, "quietly")
    await second.settled()
    await third.say("resume", {"token": token, "seq": seen(ann)["seq"]})
    third.heard[:0] = ann.heard
    await third.say("time", {})
    assert seen(third)["private"] == 1


async def test_a_seat_that_moves_to_another_protocol_gets_no_native_patch(pair, connect):
    ann, bo = pair
    other = connect("Other")
    await other.say("borrow", await ann.learn("room"))
    await act(bo, "bump")
    assert (other.seated, other.heard) == (True, [])


async def test_calls_may_overlap(pair, connect):
    other = connect("Other")
    await other.say("double", await pair[0].learn("room"))
    assert other.heard == [b"[[2,4,6]]"]


async def test_a_route_that_fails_to_close_leaves_no_ghost_on_another(pair, connect):
    ann, bo = pair
    other = connect("Other")
    await other.say("borrow", await ann.learn("room"))
    other.close()
    await until(lambda: not seen(bo)["room"]["players"][0]["connected"])


async def test_a_games_http_route_answers_503_while_the_database_is_down(serve, monkeypatch):
    async def down(*args):
        raise Unavailable("down")

    server = await serve("runes")
    monkeypatch.setattr(server.accounts, "best", down)
    async with httpx.AsyncClient(trust_env=False) as http:
        answer = await http.get(f"{server.url}/api/players", headers={"origin": "https://elsewhere.example"})
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (503, "*")


def test_an_accepted_socket_does_not_wait_to_gather_small_writes():
    with bind("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        accepted, _ = listener.accept()
        with accepted:
            assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
