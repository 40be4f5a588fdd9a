"""Lets async tests drive the real JavaScript clients, which all run in one Node process."""

import asyncio
import json
from base64 import b64decode, b64encode
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.programs import require

BRIDGE = Path(__file__).parent / "js" / "bridge.js"
TIMEOUT = 20


class ConnectError(Exception):
    """`status` is the HTTP status or the gate's, where the client learns it."""

    def __init__(self, status, message):
        super().__init__(f"{status}: {message}" if status else message)
        self.status = status
        self.message = message


class Event(NamedTuple):
    name: str
    args: list

    @property
    def data(self):
        """The first argument."""
        return self.args[0] if self.args else None


class Client:
    """A socket.io-client or `ws` socket. For `ws`, an event's name is the object's "type"."""

    def __init__(self, node, number):
        self._node = node
        self._number = number
        self._unread = {}
        self._acks = {}
        self._calls = count()
        self._changed = asyncio.Event()
        self._opened = False
        self._refusal = None
        self._reason = None
        self.received = []
        """Every `Event(name, args)` so far, in order, whether `next` has taken it or not."""

    @property
    def connected(self):
        return self._opened and self._reason is None

    def emit(self, event, *args):
        self._command("emit", name=event, args=args)

    def send(self, value):
        """On a plain WebSocket: a str or bytes goes as it is, and anything else as JSON."""
        self._command("send", value=value)

    async def call(self, event, *args, timeout=TIMEOUT):
        """Emit, and return the acknowledgement's first argument."""
        return Event(event, await self.call_args(event, *args, timeout=timeout)).data

    async def call_args(self, event, *args, timeout=TIMEOUT):
        return await self._request("call", f"acknowledgement of {event!r}", timeout, name=event, args=args)

    async def next(self, event, where=None, timeout=TIMEOUT):
        """Take the first such event not yet taken, for whose first argument `where` holds, and return that argument."""
        return (await self._take(event, where, timeout)).data

    async def next_args(self, event, where=None, timeout=TIMEOUT):
        return (await self._take(event, where, timeout)).args

    async def upgraded(self):
        """Wait until a Socket.IO client is on a WebSocket."""
        await self._request("upgraded", "upgrade", TIMEOUT)

    async def close(self):
        self._command("close")
        await self.closed()

    async def drop(self):
        """Cut the socket with no goodbye."""
        self._command("drop")
        await self.closed()

    async def closed(self, timeout=TIMEOUT):
        """Wait for the end, and return Socket.IO's reason or the WebSocket's close code."""
        return await self._until(lambda: self._reason, "close", timeout)

    def _command(self, command, **details):
        self._node.write({"client": self._number, "command": command, **details})

    async def _request(self, command, what, timeout, **details):
        call = next(self._calls)
        self._command(command, call=call, **details)
        return await self._until(lambda: self._acks.pop(call, None), what, timeout)

    async def _take(self, name, where, timeout):
        unread = self._unread.setdefault(name, [])

        def find():
            for index, event in enumerate(unread):
                if where is None or where(event.data):
                    return unread.pop(index)
            return None

        return await self._until(find, f"{name!r} event", timeout)

    async def _until(self, find, what, timeout):
        try:
            async with asyncio.timeout(timeout):
                while (found := find()) is None:
                    if self._reason is not None:
                        raise ConnectionError(f"Closed ({self._reason}) with no {what}. {self._latest()}")
                    self._changed.clear()
                    await self._changed.wait()
        except TimeoutError:
            raise TimeoutError(f"No {what} in {timeout} s. {self._latest()}") from None
        return found

    def _latest(self):
        return f"The last events were: {[str(tuple(event))[:300] for event in self.received[-8:]]}"

    async def open(self, command, **details):
        self._command(command, **details)
        await self._until(lambda: self._opened or self._refusal, "connection", TIMEOUT)
        if not self._opened:
            self._command("close")
            raise self._refusal
        return self

    def hear(self, report):
        match report["kind"]:
            case "open":
                self._opened = True
            case "refused":
                self._refusal = self._refusal or ConnectError(report["status"], report["message"])
            case "closed":
                self._reason = self._reason or report["reason"]
            case "ack":
                self._acks[report["call"]] = report["args"]
            case "event":
                event = Event(report["name"], report["args"])
                self.received.append(event)
                self._unread.setdefault(event.name, []).append(event)
        self._changed.set()


def _pack_bytes(value):
    return {"$bytes": b64encode(value).decode()}


def _unpack_bytes(fields):
    return b64decode(fields["$bytes"]) if "$bytes" in fields else fields


class Node:
    def __init__(self, process):
        self._process = process
        self._clients = []

    async def socketio(self, url, namespace="/", version=4, transports=None, query=None, auth=None, headers=None):
        """A connected client that does not reconnect. By default it polls and then upgrades."""
        return await self._new_client().open(
            "socketio",
            url=url.rstrip("/") + namespace,
            version=version,
            transports=transports or ["polling", "websocket"],
            query=query or {},
            auth=auth or {},
            headers=headers or {},
        )

    async def websocket(self, url, headers=None):
        return await self._new_client().open("websocket", url=url, headers=headers or {})

    def _new_client(self):
        self._clients.append(Client(self, len(self._clients)))
        return self._clients[-1]

    def write(self, command):
        self._process.stdin.write(json.dumps(command, default=_pack_bytes).encode() + b"\n")

    async def listen(self):
        async for line in self._process.stdout:
            report = json.loads(line, object_hook=_unpack_bytes)
            self._clients[report["client"]].hear(report)
        for client in self._clients:
            client.hear({"kind": "closed", "reason": "Node has exited"})


@pytest.fixture
async def node():
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        require("node", "Node.js"), BRIDGE, stdin=pipe, stdout=pipe, limit=64 * 1024 * 1024
    )
    bridge = Node(process)
    listening = asyncio.create_task(bridge.listen())
    yield bridge
    process.stdin.close()
    await listening
    await process.wait()
