"""Parties of clients for the soak. Each comes by one protocol, plays a little, and goes in one of three ways."""

import asyncio
import contextlib
import itertools
from collections.abc import Awaitable, Callable, Sequence
from random import Random

from msgspec import json
from picows import WSCloseCode, WSMsgType

from bench.bomberman import GamePlayer
from bench.dialects import Socket
from bench.wide.bundled import card_table, runes_table, trashbot_yard
from bench.wide.clients import NATIVE, Client, Poller
from bench.wide.trial import Operation

_PACE = 6.0
_PATIENCE = 60
_SILENCE = 50
"""Long enough for the server to miss a heartbeat."""
_MATCH = {"maxUser": 2, "minUser": 2, "map": "Soak", "type": "Soak"}


class Party:
    """One visit. Its methods that set a game up give the operation which it then repeats."""

    _numbers = itertools.count()

    def __init__(self, port: int, match_port: int, random: Random) -> None:
        self._port, self._match_port, self._random = port, match_port, random
        self._number = next(self._numbers)
        self._sockets: list[Socket] = []
        self._farewells: list[Callable[[], object]] = []
        self._stack = contextlib.ExitStack()

    async def visit(self, set_up: "SetUp", seconds: float, ending: asyncio.Event) -> None:
        with self._stack:
            async with asyncio.timeout(_PATIENCE):
                play = await set_up(self)
            for _ in range(round(seconds / _PACE)):
                if ending.is_set():
                    break
                async with asyncio.timeout(_PATIENCE):
                    await play()
                await asyncio.sleep(_PACE * self._random.uniform(0.5, 1.5))
                for socket in self._sockets:
                    socket.early = asyncio.Queue()
                    socket.receive = socket.early.put_nowait
            await self._go()

    async def _go(self) -> None:
        """With a farewell, in silence, or by just dropping the connections."""
        way = self._random.random()
        if way < 0.5:
            for farewell in self._farewells:
                farewell()
            await asyncio.sleep(1)
            for socket in self._sockets:
                socket.transport.send_close(WSCloseCode.OK)
            await asyncio.sleep(1)
        elif way < 0.6:
            for socket in self._sockets:
                if not socket.transport.underlying_transport.is_closing():
                    socket.transport.underlying_transport.pause_reading()
            await asyncio.sleep(_SILENCE)

    def _keep(self, socket: Socket) -> None:
        self._sockets.append(socket)
        self._stack.callback(socket.transport.disconnect, graceful=False)

    async def client(self, namespace: str = NATIVE, query: str = "") -> Client:
        client = Client(namespace)
        await client.connect(self._port, query)
        self._keep(client)
        if namespace == NATIVE:
            self._farewells.append(lambda: client.emit("leave", {}))
        self._farewells.append(lambda: client.transport.send(WSMsgType.TEXT, b"41" + client.namespace))
        return client

    async def native(self) -> Operation:
        """Now and then a player's connection is replaced."""
        players = [await self.client() for _ in range(4)]
        seat = await players[0].request("create", game="relay")
        for player in players[1:]:
            await player.request("join", room=seat["room"])

        async def play() -> None:
            if self._random.random() < 0.1:
                players[0].close()
                players[0] = await self.client()
                await players[0].request("resume", token=seat["token"])
            await players[0].perform("send", data="hello")

        return play

    async def polling(self) -> Operation:
        players = [self._stack.enter_context(contextlib.closing(Poller(self._port))) for _ in range(2)]
        await asyncio.gather(*(player.connect() for player in players))
        await players[1].request("join", room=(await players[0].request("create", game="relay"))["room"])

        async def play() -> None:
            await players[0].emit("act", name="send", args={"data": "hello"})
            await asyncio.gather(*(player.expect(b'42/rumpus,["event"') for player in players))

        return play

    async def queue(self) -> Operation:
        players = [await self.client() for _ in range(2)]

        async def be_matched(player: Client) -> None:
            player.emit("queue", {"game": "runes"})
            await player.request("resume", token=(await player.hear("matched"))["token"])

        await asyncio.gather(*map(be_matched, players))
        return lambda: players[0].ask("chat", {"text": "Hello"})

    async def cards(self) -> Operation:
        return await card_table(self.client)

    async def trashbot(self) -> Operation:
        steps = await trashbot_yard(self.client, 4)
        return lambda: self._random.choice(steps)()

    async def runes(self) -> Operation:
        """One pick, since the next may come after the clock has ended the game."""
        await (await runes_table(self.client, self._number))()
        return _sit

    async def bomberman(self) -> Operation:
        async with _BOMBERMAN_LOBBY:
            players: Sequence[GamePlayer] = await GamePlayer.start_room(self._port)  # type: ignore[assignment]
        for player in players:
            player.playing = True
            self._keep(player)

        async def play() -> None:
            for player in players:
                player.tell(type="ping")
                player.steer(self._random.choice((-1, 0, 1)))

        return play

    async def match(self) -> Operation:
        async def seek(player: Client) -> None:
            player.emit("find_match", _MATCH | {"map": f"Map {self._number}"})
            player.emit("join_match", await player.hear("match_found"))
            await player.hear("match_joined")
            player.emit("ready_match", {})
            key = (await player.hear("match_start"))["key"]
            if self._random.random() < 0.5:
                await (await self.client()).request("resume", token=key)

        await asyncio.gather(*[seek(await self.client("/matchmaking")) for _ in range(2)])
        return _sit

    async def match_tcp(self) -> Operation:
        async def seek() -> None:
            reader, writer = await asyncio.open_connection("127.0.0.1", self._match_port)
            self._stack.callback(writer.transport.abort)

            def say(event: str, data: object) -> None:
                writer.write(json.encode({"type": event, "data": json.encode(data).decode()}))

            async def hear(event: str) -> object:
                while (message := json.decode((await reader.readuntil(b"\\n"))[:-2]))["type"] != event:
                    pass
                return json.decode(message["data"])

            self._farewells.append(lambda: say("leave_match", {}))
            say("find_match", _MATCH | {"map": f"Map {self._number}"})
            say("join_match", await hear("match_found"))
            await hear("match_joined")
            say("ready_match", {})
            await hear("match_start")

        await asyncio.gather(seek(), seek())
        return _sit


async def _sit() -> None:
    """The party only stays connected."""


_BOMBERMAN_LOBBY = asyncio.Lock()
"""`/game` has one open lobby, so parties fill it in turn."""

SetUp = Callable[[Party], Awaitable[Operation]]

MIX: dict[SetUp, tuple[int, float]] = {
    Party.native: (4, 0.35),
    Party.polling: (2, 0.06),
    Party.queue: (2, 0.1),
    Party.cards: (6, 0.18),
    Party.trashbot: (4, 0.1),
    Party.runes: (2, 0.06),
    Party.bomberman: (4, 0.01),
    Party.match: (2, 0.07),
    Party.match_tcp: (2, 0.07),
}
"""The size of each kind of party, and its share of the clients."""
