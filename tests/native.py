"""A native player on a real socket.io-client."""

import copy

from rumpus.engine.patches import apply_patch
from tests.serving import until


class Native:
    def __init__(self, client):
        self.client = client
        self.seat = None
        """The acknowledgement of `create`, `join` or `resume`: room, id, seat and token."""
        self._view = None
        self._read = 0

    @classmethod
    async def connect(cls, node, server, **options):
        options.setdefault("transports", ["websocket"])
        return cls(await node.socketio(server.url, "/rumpus", **options))

    @classmethod
    async def enter(cls, node, server, event, **request):
        """`await Native.enter(node, server, "create", game="relay")`, which also waits for the first view."""
        native = await cls.connect(node, server)
        native.seat = await native.ok(event, **request)
        if "seq" not in request:
            await native.until(lambda view: True)
        return native

    @property
    def room(self):
        return self.seat["room"]

    @property
    def view(self):
        """The latest view with every patch applied, and `seq` counted on."""
        for event in self.client.received[self._read :]:
            if event.name == "view":
                self._view = copy.deepcopy(event.data)
            elif event.name in ("patch", "event") and self._view is not None:
                self._view["seq"] += 1
                if event.name == "patch":
                    apply_patch(self._view, copy.deepcopy(event.data))
        self._read = len(self.client.received)
        return self._view

    async def until(self, condition, timeout=20):
        await until(lambda: self.view is not None and condition(self.view), timeout)
        return self.view

    async def ask(self, event, /, **request):
        return await self.client.call(event, request)

    async def ok(self, event, /, **request):
        answer = await self.ask(event, **request)
        assert answer["ok"], answer
        return answer

    async def refusal(self, event, /, **request):
        answer = await self.ask(event, **request)
        assert not answer["ok"], answer
        return answer["code"]

    async def act(self, name, /, **args):
        return (await self.ok("act", name=name, args=args)).get("result")

    async def event(self, name):
        return (await self.client.next("event", lambda event: event["name"] == name))["data"]
