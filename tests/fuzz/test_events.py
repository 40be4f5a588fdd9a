"""Every event of every protocol gets every wrong shape, from outside a room, in a lobby and in play."""

import inspect
import logging
from typing import get_type_hints

import pytest

from rumpus.protocols.match.settings import GameServerSettings, MatchSettings
from rumpus.server.loading import bundled_names
from tests.fuzz.shapes import shapes
from tests.socketless import Client, watch_routes

KEY = "the game servers' key"
PLACE = {"lat": 48.2, "lng": 16.4}


async def enter_native(client, playing, game="literature"):
    await client.say("create", {"game": game})
    client.known |= {"room": await client.learn("room"), "token": await client.learn("token")}
    if playing:
        for event in ("add_bot", "ready", "start"):
            await client.say(event, {})


async def enter_queue(client, playing):
    await client.say("party_create", {})
    client.known["code"] = await client.learn("code")
    if playing:
        await client.say("queue", {"game": "literature"})


async def enter_cards(client, playing):
    await client.say("create", {"name": "Ann"})
    client.known |= {"code": await client.learn("gcode"), "pid": await client.learn("pid")}
    if playing:
        await client.say("start", client.known)
        await client.learn("currentTurn")


async def enter_trashbot(client, playing):
    await client.say("server/host", {"playerName": "Ann"})
    client.known |= {"roomId": await client.learn("roomId"), "playerId": await client.learn("playerId")}
    if playing:
        await client.say("lobby/ready", client.known)


async def enter_runes(client, playing):
    client.known |= {"username": "Eve", "role": "explorer"}
    await client.say("choose_player", client.known)
    if playing:
        partner = Client(client.protocols, **client.handshake.query)
        await partner.say("choose_player", {"username": "Sol", "role": "solver"})
        await partner.say("start_game", {})
        await client.learn("current_rune_object")


async def enter_bomberman(client, playing):
    await client.say("ping", {})
    if playing:
        await client.say("enable_bots", {"value": True})
        await client.say("user_state_changed", {"isReady": True, "contentLoaded": True})


async def enter_match(client, playing):
    await client.say("create_match", {"type": "any", "minUser": 1, "maxUser": 2})
    client.known["matchId"] = await client.learn("matchId")
    await client.say("join_match", client.known)
    if playing:
        await client.say("ready_match", {})


async def enter_as_game_server(client, playing):
    await client.say("connection", {"key": KEY})


WAYS_IN = {
    "Native": enter_native,
    "NativeQueue": enter_queue,
    "Cards": enter_cards,
    "TrashbotRoute": enter_trashbot,
    "RunesRoute": enter_runes,
    "GameSocket": enter_bomberman,
    "MatchPlayer": enter_match,
    "TcpMatchPlayer": enter_match,
    "GameServerLine": enter_as_game_server,
}


class Barrage:
    def __init__(self, server, routes, caplog):
        self.server, self.routes, self.caplog = server, routes, caplog
        self.sent = 0

    async def fire(self, route, event, make, enter=None):
        """Sends each of `make(client)` from a client that stands as `enter` left it, or else outside any room."""
        client, number, arguments = None, 0, [None]
        while number < len(arguments):
            if client is None:
                client = Client(self.routes[route][0])
                client.known = {"game": "relay", "type": "literature", "key": KEY, "location": PLACE, "maxUser": 2}
                await (enter(client) if enter else client.say("no such event", {}))
                arguments, seated = make(client), client.seated
            await client.say(event, argument := arguments[number], ack=1 if number % 2 else None)
            number += 1
            self.sent += 1
            self.check(client, (route, event, argument))
            if number == len(arguments) or not client.open or client.seated != seated:
                await client.say("no such event", {})
                self.check(client, (route, event, argument))
                client.close()
                client = None

    def check(self, client, case):
        heard, client.heard = b"\n".join(client.heard), []
        errors = [record for record in self.caplog.records if record.levelno >= logging.ERROR]
        assert not errors, f"{case!s:.300}\n{self.caplog.text}"
        assert b"server_error" not in heard and b"game_error" not in heard, case


@pytest.fixture
async def barrage(serve, monkeypatch, caplog):
    routes = watch_routes(monkeypatch)
    server = await serve(*bundled_names(), match=MatchSettings(port=0), game_server=GameServerSettings(key=KEY))
    return Barrage(server, routes, caplog)


def arguments_for(route, event, handler):
    def make(client):
        for table in getattr(route, "tables", {}).values():
            if event in table.plays:
                signed = {"code": client.known.get("code"), "pid": client.known.get("pid")}
                plays = shapes(last_parameter(table.plays[event][0]))
                return [signed | play if isinstance(play, dict) else play for play in plays]
        return shapes(last_parameter(handler.function) if handler.decode else None, client.known)

    return make


def last_parameter(function):
    return get_type_hints(function, include_extras=True)[list(inspect.signature(function).parameters)[-1]]


async def test_every_route_that_is_served_has_a_way_in(barrage):
    assert barrage.routes.keys() == WAYS_IN.keys()


@pytest.mark.parametrize("route", WAYS_IN)
async def test_no_shape_of_any_event_makes_the_server_fail(barrage, route):
    protocols, index = barrage.routes[route]
    for event, handler in protocols.handlers.items():
        if handler.route == index:
            make = arguments_for(protocols.routes[index], event, handler)
            await barrage.fire(route, event, make)
            await barrage.fire(route, event, make, lambda client: WAYS_IN[route](client, playing=False))
            await barrage.fire(route, event, make, lambda client: WAYS_IN[route](client, playing=True))
    assert barrage.sent > 500


@pytest.mark.parametrize("game", bundled_names())
async def test_no_shape_of_a_games_options_or_actions_makes_it_fail(barrage, game):
    definition = barrage.server.rooms.game(game).definition

    def sending(fixed, key, annotation):
        return lambda client: [fixed | {key: value} for value in shapes(annotation)]

    async def play(client):
        await enter_native(client, True, game)
        assert barrage.server.rooms.hosts[client.known["room"]].machine.room.playing

    await barrage.fire("Native", "create", sending({"game": game}, "options", definition.options))
    await barrage.fire("NativeQueue", "queue", sending({"game": game}, "options", definition.options))
    if definition.join:
        await barrage.fire("Native", "create", sending({"game": game}, "args", definition.join.arguments))
    for name, action in definition.actions.items():
        make = sending({"name": name}, "args", action.arguments)
        await barrage.fire("Native", "act", make, lambda client: enter_native(client, False, game))
        await barrage.fire("Native", "act", make, play)
