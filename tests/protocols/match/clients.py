"""Clients of the match protocol, and short ways to take them through it."""

import asyncio
import json
import urllib.request

from tests.matchmaking.harness import leftovers
from tests.native import Native
from tests.node import Client
from tests.serving import until

KEY = "a key for game servers"
TERMS = {"maxUser": 2, "minUser": 2, "map": "moon", "type": "duel"}


def envelope(name, data=None):
    return json.dumps({"type": name, "data": json.dumps(data or {})}).encode()


class Tcp(Client):
    """Writes with no delimiter and splits what it reads at backslash and `n`, as the Unity client does."""

    @classmethod
    async def connect(cls, port):
        client = cls(None, None)
        reader, client.writer = await asyncio.open_connection("127.0.0.1", port)
        client.hear({"kind": "open"})
        client.reading = asyncio.create_task(client._read(reader))
        return client

    def emit(self, event, data=None):
        self.writer.write(envelope(event, data))

    async def trickle(self, data):
        for byte in data:
            self.writer.write(bytes([byte]))
            await asyncio.sleep(0)

    def _command(self, command):
        self.writer.close() if command == "close" else self.writer.transport.abort()

    async def _read(self, reader):
        try:
            while True:
                message = json.loads((await reader.readuntil(b"\\n"))[:-2])
                self.hear({"kind": "event", "name": message["type"], "args": [json.loads(message["data"])]})
        except (asyncio.IncompleteReadError, ConnectionError):
            self.hear({"kind": "closed", "reason": "closed"})
        finally:
            self.writer.close()


async def ask(client, event, data, answer):
    client.emit(event, data)
    return await client.next(answer)


async def heard(client):
    """Every event since the last call, once the server has handled all that this client has sent."""
    client.emit("probe", {})
    await client.next("match_error", lambda error: error["event"] == "probe")
    events = [(event.name, event.data) for event in client.received[:-1]]
    client.received.clear()
    client._unread.clear()
    return events


async def gather(*players, **terms):
    """Finds and joins one match, and gives each player's `match_joined`."""
    joined = []
    for player in players:
        found = await ask(player, "find_match", TERMS | terms, "match_found")
        joined.append(await ask(player, "join_match", found, "match_joined"))
    return joined


async def get_ready(*players, **terms):
    joined = await gather(*players, **terms)
    for player in players:
        await ask(player, "ready_match", {}, "match_ready")
    return joined


async def start(*players, **terms):
    await get_ready(*players, **terms)
    return [await player.next("match_start") for player in players]


async def enter(node, server, starts):
    return [await Native.enter(node, server, "resume", token=each["key"]) for each in starts]


async def http(server, path, method="GET", body=None):
    def fetch():
        data = None if body is None else json.dumps(body).encode()
        with urllib.request.urlopen(urllib.request.Request(server.url + path, data, method=method)) as reply:
            return json.load(reply)

    return await asyncio.to_thread(fetch)


async def register(server, login):
    return await http(server, "/api/user", "PUT", {"login": login, "isGuest": True})


async def leaderboard(server, game, rows):
    async with asyncio.timeout(20):
        while len(found := await http(server, f"/api/leaderboards/{game}")) < rows:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return found


async def emptied(server):
    """Waits until the matchmaker and its service hold nothing, but for what they keep for a minute on purpose."""
    service = server.matching.service
    core = service.core

    def empty():
        for kept in (core.queues._fadings, core._parties._returns, core.matches.servers._results):
            for key in list(kept._due):
                kept.cancel(key)
                kept.handler(key)
        return not (leftovers(core) or service.bookings.watchers or service._held)

    await until(empty)
