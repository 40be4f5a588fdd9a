"""Real clients play Literature to the WINNER line."""

import asyncio
from random import Random

import pytest
import socketio

from tests.native import Native
from tests.node import Client
from tests.protocols.cards.player import FAST, CardPlayer, play_natively, play_to_the_end, seat_all, start


def check_the_ending(player, logs):
    seats = player.game["players"]
    winners = max(seats[::2], seats[1::2], key=lambda team: sum(seat["score"] for seat in team))
    assert logs[-1] == "WINNER:" + "/".join(seat["name"] for seat in winners)
    assert sum(seat["score"] for seat in seats) == sum(line.startswith("DECLARE") for line in logs) == 9
    assert not player.game["isActive"]


@pytest.mark.parametrize(
    ("names", "options"),
    [
        ("ABCDEF", {"version": 2, "transports": ["polling", "websocket"]}),
        ("ABCDEF", {"version": 2, "transports": ["polling"], "namespace": "/"}),
        ("ABCDEF", {"version": 4, "transports": ["polling"]}),
        ("ABCDEFGH", {"version": 4, "transports": ["websocket"]}),
    ],
)
async def test_a_table_of_javascript_clients(node, server, names, options):
    players = await start(await seat_all(node, server, names, **options))
    logs = await asyncio.gather(*(play_to_the_end(player, Random(n)) for n, player in enumerate(players)))
    assert all(log == logs[0] for log in logs)
    check_the_ending(players[0], logs[0])


async def test_a_table_of_both_protocols_and_bots(node, serve):
    server = await serve("literature", options=FAST)
    ann, bo = await seat_all(node, server, ["Ann", "Bo"])
    natives = [await Native.enter(node, server, "join", room=ann.code.split(":")[1], name=name) for name in "CD"]
    await start([ann, bo])
    logs, _, view, _ = await asyncio.gather(
        *(play_to_the_end(player, Random(1)) for player in (ann, bo)),
        *(play_natively(native, Random(2)) for native in natives),
    )
    check_the_ending(ann, logs)
    assert [player["is_bot"] for player in view["room"]["players"]] == [False] * 4 + [True] * 2
    assert logs[-1] == "WINNER:" + "/".join(placing["name"] for placing in view["room"]["result"] if placing["won"])


class PythonClient(Client):
    """python-socketio's client, behind the face of the JavaScript ones."""

    def __init__(self):
        super().__init__(None, 0)
        self.socket = socketio.AsyncClient(reconnection=False)
        self.socket.on("*", lambda name, *args: self.hear({"kind": "event", "name": name, "args": args}), "/literature")
        self.sending = []

    def emit(self, event, *args):
        self.sending.append(asyncio.create_task(self.socket.emit(event, args, "/literature")))


async def test_the_python_client_plays_too(node, server):
    players = await seat_all(node, server, "ABCDE")
    client = PythonClient()
    await client.socket.connect(server.url, namespaces=["/literature"])
    try:
        players.append(python := CardPlayer(client))
        await python.join(players[0].code, "Python", 6)
        await start(players)
        logs = await asyncio.gather(*(play_to_the_end(player, Random(n)) for n, player in enumerate(players)))
        assert (await python.play("chat", message="Good game"))["data"]["player"]["name"] == "Python"
        check_the_ending(python, logs[-1])
    finally:
        await asyncio.gather(*client.sending)
        await client.socket.disconnect()
