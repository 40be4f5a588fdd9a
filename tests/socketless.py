"""Connections with no socket, which meet the whole server past the wire: quick, and exact to a turn of the loop."""

import asyncio
import json
from itertools import count

from msgspec import Raw

from rumpus.protocols.switchboard import Protocols
from rumpus.store.accounts import User
from rumpus.wire import Handshake

_numbers = count(1)


def watch_routes(monkeypatch):
    """Fills as a server starts: by each Route's name, its address and its place there. A shared address comes last."""
    routes, build = {}, Protocols.__init__

    def note(protocols, *args):
        build(protocols, *args)
        for index, route in enumerate(protocols.routes):
            if route.__name__ not in routes or len(protocols.routes) < len(routes[route.__name__][0].routes):
                routes[route.__name__] = protocols, index

    monkeypatch.setattr(Protocols, "__init__", note)
    return routes


class Client:
    def __init__(self, protocols, user=None, address="127.0.0.1", **query):
        number = next(_numbers)
        self.protocols = protocols
        self.name = f"n{number}"
        self.user = user or (User(number, self.name, 0, None, True) if protocols.routes[0].needs_login else None)
        self.handshake = Handshake(address, {"table": self.name, **query}, {}, {})
        self.heard = []
        self.open = self.answers_pings = True
        self.board = protocols._admit(self.user)(self)

    def send(self, message):
        if self.open:
            self.heard.append(message.body)

    def close(self):
        if self.open:
            self.open = False
            asyncio.get_running_loop().call_soon(self.board.on_close)

    cut = close

    async def alive(self, seconds):
        return self.open and self.answers_pings

    @property
    def seated(self):
        return any(route.rooms for route in self.board._routes if route)

    def has_heard(self, text):
        return any(text.encode() in body for body in self.heard)

    def emit(self, event, argument, ack=1):
        self.board.on_message(event, [Raw(json.dumps(argument).encode())], ack)
        return self

    async def say(self, event, argument, ack=1):
        await self.emit(event, argument, ack).settled()

    async def settled(self):
        """Waits until no handler is at work."""
        await asyncio.sleep(0)
        await soon(lambda: self.board._backlog is None)
        return self

    async def learn(self, field):
        """The first value that the server sends under this name."""
        await soon(lambda: self.has_heard(f'"{field}":'))
        text = b"".join(self.heard).decode().partition(f'"{field}":')[2]
        return json.JSONDecoder().raw_decode(text)[0]


async def soon(condition):
    """For what is a few turns of the loop away."""
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0)
