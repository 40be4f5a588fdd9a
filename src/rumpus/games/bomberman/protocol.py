"""Bomberman's own protocol, at the connection: one JSON object per frame on a plain WebSocket."""

import asyncio
from time import monotonic

from rumpus import Refused, Struct
from rumpus.adapter import Message, Plan, Request, Route, on, read_code
from rumpus.games.bomberman.render import Clients, State
from rumpus.games.bomberman.rules import Options

GAME = "bomberman"
SILENCE_SECONDS = 60

_UNTIMELY = frozenset({"dead", "wrong_phase"})
"""Clients pass on every key that is pressed, and the protocol has no answer to one pressed at the wrong time."""
_DIRECTIONS = (-1, 0, 1)


class Change(Struct):
    x: float
    y: float
    id: object = None


class Chat(Struct):
    text: str


class Bots(Struct):
    value: bool


class GameSocket(Route):
    path = "/game"
    needs_login = True
    render = Clients

    __slots__ = ("_heard", "_watch")

    async def on_connect(self) -> None:
        self._heard = monotonic()
        self._watch = asyncio.get_running_loop().call_later(SILENCE_SECONDS, self.check_silence)
        if code := read_code(self.connection.handshake.query.get("room", "")):
            return await self.call(code, Clients.enter, None)
        for code in reversed(await self.my_rooms(GAME)):
            try:
                return await self.call(code, Clients.come_back, None)
            except Refused as refusal:
                if refusal.code not in ("seat_gone", "no_such_room"):
                    raise
        # A plan that names no option would take any room, and these clients cannot draw a world of another size.
        size = self.context.rooms.game(GAME).defaults.get("size", Options().size)
        return await self.enter_any(Plan(game=GAME, options={"size": size}), Clients.enter, None)

    @on("user_state_changed")
    def state(self, state: State) -> None:
        self.send(self._code(), Clients.set_state, state)

    @on("enable_bots")
    def bots(self, bots: Bots) -> None:
        self.send(self._code(), Clients.set_bots, bots.value)

    @on("chat_message")
    def chat(self, chat: Chat) -> None:
        self.send(self._code(), Clients.say, chat.text)

    @on("object_changed")
    def change(self, change: Change) -> None:
        if change.id is None and change.x in _DIRECTIONS and change.y in _DIRECTIONS:
            self.send(self._code(), Clients.steer, (int(change.x), int(change.y)))
        else:
            self.send(self._code(), Clients.walk_to, (change.x, change.y))

    @on("bomb_spawned")
    def bomb(self) -> None:
        self.send(self._code(), Clients.bomb, None)

    @on("ping")
    def ping(self) -> None:
        self._heard = monotonic()

    def check_silence(self) -> None:
        """A frozen page still answers the WebSocket's own pings, and would hold its lobby up for ever."""
        self._watch.cancel()
        if (left := self._heard + SILENCE_SECONDS - monotonic()) > 0:
            self._watch = asyncio.get_running_loop().call_later(left, self.check_silence)
        else:
            self.refused(Request(""), Refused("idle", f"Nothing was heard for {SILENCE_SECONDS} seconds: send `ping`."))
            self.hang_up()

    def on_close(self) -> None:
        self._watch.cancel()

    def refused(self, request: Request, refusal: Refused) -> None:
        if refusal.code not in _UNTIMELY:
            self.deliver(Message.plain({"type": "error", "code": refusal.code, "message": refusal.message}))
        if request.event == "connect" and not self.rooms:
            self.hang_up()

    def _code(self) -> str:
        """The room for a message that has just been heard."""
        self._heard = monotonic()
        if not self.rooms:
            raise Refused("not_in_room", "This connection has no seat: connect again.")
        return self.rooms[0]
