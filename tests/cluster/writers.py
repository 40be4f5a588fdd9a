"""Players of Ledger who do as rumpus.js does: connect again after a cut, resume, and repeat the unanswered action."""

import asyncio
import contextlib
import itertools
import json
import time

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from tests.serving import until

LEDGER = "tests.cluster.ledger:Ledger"
CUT = (WebSocketException, OSError)


class Writer:
    def __init__(self, name, first, urls=None):
        """It connects to `first`, and after that to each of `urls` in turn."""
        self.name = name
        self.acknowledged = []
        self.connections = 0
        self.heard_at = 0
        self.seat = self.view = self.socket = None
        self._urls = itertools.chain([first], itertools.cycle(urls or [first]))
        self._numbers = itertools.count(1)
        self._acks = itertools.count(1)

    async def connect(self):
        url = next(self._urls).replace("http", "ws") + "/socket.io/?EIO=4&transport=websocket"
        self.socket = await connect(url, ping_interval=None, open_timeout=10, close_timeout=0, proxy=None)
        self.node = json.loads((await self.socket.recv())[1:])["sid"].partition(".")[0]
        await self.socket.send("40/rumpus,")
        await self.socket.recv()
        self.connections += 1

    async def enter(self, room=None, node=None):
        """With `node`, it connects until it lands there."""
        await self.connect()
        while node not in (None, self.node):
            await self.socket.close()
            await self.connect()
        self.connections = 1
        self.seat = await (self.ask("join", room=room) if room else self.ask("create", game="ledger"))
        self.room = self.seat["room"]
        return self

    async def ask(self, event, **request):
        answer = f"43/rumpus,{(number := next(self._acks))}["
        await self.socket.send(f"42/rumpus,{number}{json.dumps([event, request])}")
        while not (frame := await self.socket.recv()).startswith(answer):
            assert not frame.startswith(("41", '42/rumpus,["ended"')), frame
            if frame == "2":
                await self.socket.send("3")
            elif frame.startswith('42/rumpus,["view"'):
                self.view = json.loads(frame[10:])[1]
        (outcome,) = json.loads(frame[len(answer) - 1 :])
        assert outcome["ok"], outcome
        return outcome

    async def act(self, name, **args):
        request = {"name": name, "args": args, "n": next(self._numbers)}
        while True:
            try:
                if self.socket is None:
                    await self.connect()
                    await self.ask("resume", token=self.seat["token"])
                return (await self.ask("act", **request)).get("result")
            except CUT:
                await self.close()
                await asyncio.sleep(0.05)

    async def write(self):
        text = f"{self.name} {len(self.acknowledged)}"
        await self.act("write", text=text)
        self.acknowledged.append(text)
        self.heard_at = time.monotonic()

    async def close(self):
        if self.socket is not None:
            self.socket.transport.abort()
            self.socket = None


@contextlib.asynccontextmanager
async def playing(writers):
    """They all write meanwhile. At the end each room must hold just what was acknowledged, once and in order."""
    stop = asyncio.Event()

    async def play(writer):
        while not stop.is_set():
            await writer.write()
            await asyncio.sleep(0.02)

    try:
        async with asyncio.TaskGroup() as group:
            for writer in writers:
                group.create_task(play(writer))
            await all_go_on(writers)
            yield
            await all_go_on(writers)
            stop.set()
        await check(writers)
    finally:
        for writer in writers:
            await writer.close()


async def check(writers):
    for writer in writers:
        lines = await writer.act("read")
        assert [line for line in lines if line.split()[0] == writer.name] == writer.acknowledged


async def all_go_on(writers):
    """Two more each, since the answer to one may have been on its way already."""
    before = [len(writer.acknowledged) for writer in writers]
    await until(lambda: all(len(one.acknowledged) > count + 1 for one, count in zip(writers, before, strict=True)), 40)


async def tables(places):
    """A room made at each place, with a writer at every place. A place is `(first, urls, node)`."""
    writers = []
    for owner in range(len(places)):
        room = None
        for first, urls, node in places[owner:] + places[:owner]:
            writers.append(await Writer(f"writer{len(writers)}", first, urls).enter(room, node))
            room = writers[-1].room
    return writers
