"""Each server's protocol, spoken as cheaply as possible so that one core can load another."""

import asyncio
from collections.abc import Callable
from typing import Any, ClassVar

from msgspec import json, msgpack
from picows import WSFrame, WSListener, WSMsgType, WSTransport, ws_connect

from bench.workloads import Workload

Receiver = Callable[[bytes], None]


class Socket(WSListener):
    """One player. Frames are queued until `listen` is called."""

    transport: WSTransport

    def __init__(self) -> None:
        self.early: asyncio.Queue[bytes] = asyncio.Queue()
        self.receive: Receiver = self.early.put_nowait

    async def open(self, url: str) -> None:
        self.transport, _ = await ws_connect(lambda: self, url, websocket_handshake_timeout=60)

    def on_ws_frame(self, transport: WSTransport, frame: WSFrame) -> None:
        data = frame.get_payload_as_bytes()
        if data == b"2":
            transport.send(WSMsgType.TEXT, b"3")
        else:
            self.receive(data)

    async def expect(self, start: bytes) -> bytes:
        """The rest of the next frame that starts so."""
        while not (data := await self.early.get()).startswith(start):
            pass
        return data[len(start) :]


class Dialect(Socket):
    update: ClassVar[tuple[bytes, ...]]
    """How the frames that a tick sends begin."""

    async def enter(self, port: int, workload: Workload, room: str | None) -> str:
        """Joins a room, or makes one, and gives its code."""
        raise NotImplementedError

    def act(self, name: bytes, stamp: bytes) -> None:
        raise NotImplementedError


class SocketIO(Dialect):
    update: ClassVar[tuple[bytes, ...]] = (b'42["moved"', b'42["patch"')
    namespace: ClassVar[bytes] = b""

    async def connect(self, port: int, query: str = "") -> None:
        await self.open(f"ws://127.0.0.1:{port}/socket.io/?EIO=4&transport=websocket{query}")
        await self.expect(b"0")
        self.transport.send(WSMsgType.TEXT, b"40" + self.namespace)
        await self.expect(b"40")

    async def ask(self, event: str, request: object) -> Any:
        self.transport.send(WSMsgType.TEXT, b"42%b1%b" % (self.namespace, json.encode((event, request))))
        return json.decode(await self.expect(b"43%b1" % self.namespace))[0]

    async def enter(self, port: int, workload: Workload, room: str | None) -> str:
        await self.connect(port)
        if room is None:
            answer = await self.ask("create", {"game": workload.game, "options": self.options(workload)})
        else:
            answer = await self.ask("join", {"room": room})
        if not answer["ok"]:
            raise ConnectionError(f"The server refused a player: {answer}")
        return str(answer["room"])

    def options(self, workload: Workload) -> dict[str, int]:
        return {"seats": workload.seats}

    def act(self, name: bytes, stamp: bytes) -> None:
        self.transport.send(WSMsgType.TEXT, b'42["%b","%b"]' % (name, stamp))


class Rumpus(SocketIO):
    namespace = b"/rumpus,"
    update = (b'42/rumpus,["event",{"name":"moved"', b'42/rumpus,["patch",{"public":{"movers"')

    def options(self, workload: Workload) -> dict[str, int]:
        return workload.options

    def act(self, name: bytes, stamp: bytes) -> None:
        self.transport.send(WSMsgType.TEXT, b'42/rumpus,["act",{"name":"%b","args":{"data":"%b"}}]' % (name, stamp))


class Colyseus(Dialect):
    JOIN_ROOM, ROOM_DATA, PATCH = b"\x0a", b"\x0d", b"\x0f"
    update = (ROOM_DATA, PATCH)

    async def enter(self, port: int, workload: Workload, room: str | None) -> str:
        if room is None:
            seat = await fetch(
                port, "POST", f"/matchmake/create/{workload.game}", {"seats": workload.seats, **workload.options}
            )
        else:
            seat = await fetch(port, "POST", f"/matchmake/joinById/{room}", {})
        await self.open(f"ws://127.0.0.1:{port}/{seat['processId']}/{seat['roomId']}?sessionId={seat['sessionId']}")
        await self.expect(self.JOIN_ROOM)
        self.transport.send(WSMsgType.BINARY, self.JOIN_ROOM)
        return str(seat["roomId"])

    def act(self, name: bytes, stamp: bytes) -> None:
        self.transport.send(
            WSMsgType.BINARY, self.ROOM_DATA + msgpack.encode(name.decode()) + msgpack.encode(stamp.decode())
        )


async def fetch(port: int, method: str, path: str, value: object = None) -> Any:
    """A client library would cost the generator more than the request costs the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    body = b"" if value is None else json.encode(value)
    head = (
        f"{method} {path} HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    )
    writer.write(b"%b\r\n\r\n%b" % (head.encode(), body))
    response = await reader.read()
    writer.close()
    return json.decode(response.partition(b"\r\n\r\n")[2])
