"""The statuses that are about the server, and not about the request."""

import pytest

from rumpus.engine.errors import BrokenRoom
from rumpus.games.literature.protocol import LiteratureTable
from rumpus.runtime.limits import Limits
from rumpus.store.database import Unavailable
from rumpus.wire import WireSettings
from tests.protocols.cards.player import CardPlayer, seat_all

AWAY = {"X-Forwarded-For": "203.0.113.1"}


@pytest.fixture
async def server(serve):
    limits = Limits(rooms_per_address=1, wrong_guesses=3)
    return await serve("literature", limits=limits, wire=WireSettings(proxies=("127.0.0.1",)))


def status(error):
    return error["type"], error["code"], error["name"]


def raising(error):
    def fail(*_):
        raise error

    return fail


async def test_one_room_too_many_is_429(node, server):
    ann = await CardPlayer.connect(node, server, headers=AWAY)
    assert (await ann.create("Ann"))["code"] == 200
    assert status(await ann.create("Ann")) == ("CREATE", 429, "too_many_rooms")


@pytest.mark.parametrize(
    ("channel", "answer"),
    [("probe", "game-probe"), ("join", "game-updates"), ("start", "game-updates"), ("play-ask", "play-ask")],
)
async def test_a_burst_of_wrong_codes_is_429_from_the_limit_on(node, server, channel, answer):
    guesser = await CardPlayer.connect(node, server, headers=AWAY, version=4, transports=["polling"])
    for n in range(20):
        guesser.send(channel, code=f"literature:{10_000_000 + n}", name="Mal", position=2)
    errors = [status(await guesser.client.next(answer))[1:] for _ in range(20)]
    assert errors == [(404, "no_such_room")] * 3 + [(429, "too_many_guesses")] * 17


@pytest.mark.parametrize(
    ("error", "expected"), [(Unavailable("secret"), (503, "unavailable")), (KeyError("secret"), (500, "server_error"))]
)
async def test_a_failure_at_the_connection_is_5xx_and_passes(node, server, monkeypatch, error, expected):
    ann = await CardPlayer.connect(node, server)
    with monkeypatch.context() as patch:
        patch.setattr(server.rooms.directory, "find", raising(error))
        failed = await ann.create("Ann")
    assert status(failed) == ("CREATE", *expected)
    assert "secret" not in failed["message"]
    assert (await ann.create("Ann"))["code"] == 200


async def test_a_failure_in_the_room_is_500_and_the_game_goes_on(node, server, monkeypatch):
    [ann] = await seat_all(node, server, ["Ann"])
    monkeypatch.setattr(LiteratureTable, "chat", raising(KeyError("secret")))
    failed = await ann.play("chat", message="hi")
    assert status(failed) == ("CHAT", 500, "game_error")
    assert "secret" not in failed["message"]
    assert (await ann.command("start"))["code"] == 200


async def test_a_room_that_is_set_aside_is_500(node, server):
    [ann] = await seat_all(node, server, ["Ann"])
    server.rooms.hosts[ann.code.partition(":")[2]].set_aside(BrokenRoom("Its state is lost."))
    await ann.update("DESTROY")
    assert status(await ann.probe(ann.code)) == ("PROBE", 500, "broken")
