"""Nothing that anyone is sent, and no log, holds another's cards or pid."""

import json
import logging
import re
from random import Random

import pytest

from rumpus.games.literature.deck import DECK
from tests.native import Native
from tests.protocols.cards.player import CardPlayer, choose, on_the_wire, seat_all

CARD = re.compile(rf"(?<![\w-])(?:{'|'.join(set(DECK))})(?![\w-])")


class Listener:
    """One person, over however many connections they use."""

    def __init__(self, who, seat, secret):
        self.who, self.seat, self.secret = who, seat, secret
        self.known = set()
        """The cards that this person has held or has named."""
        self.read = 0

    async def fresh_text(self):
        """Everything that has arrived. The answer to a request comes after all that was sent before it."""
        await (self.who.ask("time") if isinstance(self.who, Native) else self.who.probe(self.who.code))
        received = self.who.client.received
        fresh, self.read = received[self.read :], len(received)
        return json.dumps([fresh, self.who.seat if isinstance(self.who, Native) else None])

    async def play(self, action, args):
        self.known |= set(CARD.findall(json.dumps(args)))
        if isinstance(self.who, Native):
            answer = await self.who.ask("act", name=action, args=args)
            return answer["ok"], json.dumps(answer)
        channel, fields = on_the_wire(action, args)
        return (await self.who.play(channel, **fields))["code"] == 200, ""

    async def resume(self, node, server, random):
        old = self.who
        await old.client.drop()
        if isinstance(old, Native):
            self.who = await Native.connect(node, server)
            seq = max(old.view["seq"] - random.randrange(9), 0) if old.view and random.random() < 0.5 else None
            self.who.seat = await self.who.ok("resume", token=self.secret, seq=seq)
        else:
            self.who = await CardPlayer.connect(node, server, query={"pid": self.secret})
            self.who.code, self.who.pid = old.code, old.pid
            assert (await self.who.update("CONNECT"))["code"] == 200
        self.read = 0


@pytest.mark.parametrize("seed", range(4))
async def test_a_card_reaches_only_its_holder_until_it_is_asked_for(node, server, caplog, seed):
    caplog.set_level(logging.DEBUG)
    random = Random(seed)
    players = await seat_all(node, server, ["Ann", "Bo", "Cy", "Di"])
    room = players[0].code.split(":")[1]
    natives = [await Native.enter(node, server, "join", room=room, spectate=n == 0) for n in range(3 + seed % 2 * 2)]
    people = [Listener(player, seat, player.pid) for seat, player in enumerate(players)]
    people += [Listener(native, native.seat["seat"], native.seat["token"]) for native in natives]
    await players[0].command("start")
    machine = server.rooms.hosts[room].machine
    asked = set()

    def check(person, text):
        if person.seat is not None:
            person.known |= set(machine.core.game.hands[person.seat])
        assert set(CARD.findall(text)) <= person.known | asked
        assert not any(other.secret in text for other in people if other is not person)

    while True:
        for person in people:
            check(person, await person.fresh_text())
        if not machine.room.playing:
            break
        person, game = random.choice(people), machine.core.game
        if (dice := random.random()) < 0.15:
            await person.resume(node, server, random)
            continue
        if dice < 0.45:
            action, args = "ask", {"target": random.randrange(-1, 9), "card": random.choice(DECK)}
        else:
            person = next(person for person in people if person.seat == game.turn)
            action, args = choose(random, game.turn, game.hands[game.turn], [len(hand) for hand in game.hands])
        accepted, answer = await person.play(action, args)
        if accepted and action == "ask":
            asked.add(args["card"])
        check(person, answer)

    assert len(asked) < len(DECK) - 10, "Cards that are public prove nothing"
    assert not CARD.search(caplog.text)
    assert not any(person.secret in caplog.text for person in people)
