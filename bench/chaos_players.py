"""Players for the chaos run: python-socketio clients on the native protocol, whose moves the games' bots choose."""

import asyncio
import contextlib
import sys
from collections.abc import Awaitable, Callable
from random import Random
from typing import Any

import socketio
from msgspec import Struct, json

from rumpus import Bundle, Move, Player, Sight
from rumpus.engine.definition import definition_of
from rumpus.engine.events import event_name
from rumpus.engine.patches import apply_patch

_NAMESPACE = "/rumpus"
_PACE = 0.08


class Cut(Exception):
    """The connection has ended."""


class Account(Struct):
    id: int
    token: str


class Table(Struct):
    """One game, as its players know it."""

    bundle: Bundle
    options: dict[str, object]
    people: int
    room: str | None = None
    tick: int = 0
    """The latest that a player has seen since the server started."""
    acknowledged: list[tuple[int, int, str]] = []
    """The player, the number and the name of each action."""
    resumes: int = 0
    last_view: dict[str, Any] = {}


class Person:
    def __init__(self, url: Callable[[], Awaitable[str]], account: Account, table: Table, random: Random) -> None:
        self._url = url
        self._account = account
        self._table = table
        self._random = random
        self._definition = definition_of(table.bundle.game)
        self._kinds = _event_kinds(table.bundle)
        self._token: str | None = None
        self._view: dict[str, Any] = {}
        self._sent = self._acknowledged = 0
        self._pending: Move | None = None

    async def play(self, *, creates: bool) -> None:
        """Plays to the result and leaves, over as many connections as that takes."""
        while True:
            self._client = socketio.AsyncClient(reconnection=False, handle_sigint=False)
            self._cut = asyncio.get_running_loop().create_future()
            try:
                await self._connect()
                await self._enter(creates)
                await self._play_on()
            except Cut:
                await asyncio.sleep(_PACE)
            else:
                return
            finally:
                await self._client.disconnect()
                await self._client.eio.disconnect(abort=True)
                if self._client.eio.http is not None:
                    await self._client.eio.http.close()

    async def _connect(self) -> None:
        # Events that were lost with the connection would leave a bot's memory wrong.
        assert self._table.bundle.bot is not None
        self._bot, self._view = self._table.bundle.bot(), {}
        cut = self._cut
        self._client.on("*", self._hear, _NAMESPACE)
        self._client.on("disconnect", lambda *_: None if cut.done() else cut.set_result(None), _NAMESPACE)
        try:
            await self._client.connect(
                await self._url(),
                namespaces=[_NAMESPACE],
                transports=["websocket"],
                auth={"token": self._account.token},
            )
        except (socketio.exceptions.ConnectionError, TypeError) as error:
            # python-socketio raises TypeError if the socket closes before its first frame.
            raise Cut from error

    def _hear(self, name: str, data: Any) -> None:
        if name == "view":
            self._view = data
        elif name == "patch":
            apply_patch(self._view, data)
        elif name == "event":
            self._bot.on_event(data["name"], _typed(data["data"], self._kinds.get(data["name"], Any)))
        if self._definition.period and self._view:
            self._table.tick = max(self._table.tick, self._view["public"]["tick"])

    async def _ask(self, event: str, **request: object) -> dict[str, Any]:
        answer = asyncio.get_running_loop().create_future()
        with contextlib.suppress(socketio.exceptions.BadNamespaceError):
            await self._client.emit(event, request, _NAMESPACE, answer.set_result)
        await asyncio.wait([answer, self._cut], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise Cut
        found: dict[str, Any] = answer.result()
        return found

    async def _pause(self) -> None:
        if (await asyncio.wait([self._cut], timeout=_PACE))[0]:
            raise Cut

    async def _enter(self, creates: bool) -> None:
        table = self._table
        while table.room is None and not creates:
            await self._pause()
        if self._token is not None:
            seat = await self._ask("resume", token=self._token)
            table.resumes += 1
        elif table.room is None:
            seat = await self._ask("create", game=table.bundle.name, options=table.options)
        elif not (seat := await self._ask("resume", room=table.room))["ok"]:
            seat = await self._ask("join", room=table.room)
        assert seat["ok"], f"A player could not get into room {table.room}: {seat}"
        table.room, self._token = seat["room"], seat["token"]
        while not self._view:
            await self._pause()
        if not self._definition.period:
            applied = self._view["n"]
            assert self._acknowledged <= applied <= self._sent, f"Room {table.room} lost an acknowledged action"

    async def _play_on(self) -> None:
        while self._pending is not None or (room := self._view["room"])["result"] is None:
            if self._pending is not None:
                await self._act(self._pending)
                continue
            if room["phase"] != "lobby":
                self._choose()
            elif len(room["players"]) >= self._table.people:
                await self._ask("ready" if room["start"] == "ready" else "start")
            if self._pending is None:
                await self._pause()
        self._table.last_view = self._view

    def _choose(self) -> None:
        view, returns = self._view, self._definition.returns
        players = _typed(view["room"]["players"], list[Player])
        me = next(player for player in players if player.id == view["me"])
        public, private = _typed(view["public"], returns("view")), _typed(view["private"], returns("private_view"))
        chosen = self._bot.think(Sight(me, players, view["room"]["phase"], view["now"], public, private, self._random))
        if isinstance(chosen, Move):
            self._pending = chosen
            self._sent += 1

    async def _act(self, move: Move) -> None:
        """After a cut the same action goes again, under the same number."""
        answer = await self._ask("act", name=move.name, args=json.decode(move.args), n=self._sent)
        self._pending = None
        assert answer["ok"] or answer["code"] not in ("game_error", "broken", "not_in_room"), answer
        if answer["ok"]:
            self._acknowledged = self._sent
            self._table.acknowledged.append((self._view["me"], self._sent, move.name))
        await self._pause()


def _typed(value: object, kind: Any) -> Any:
    return json.decode(json.encode(value), type=kind)


def _event_kinds(bundle: Bundle) -> dict[str, type]:
    package = bundle.game.__module__.rpartition(".")[0]
    values = [
        value for name, module in sys.modules.items() if name.startswith(package) for value in vars(module).values()
    ]
    return {event_name(kind): kind for kind in values if isinstance(kind, type) and issubclass(kind, Struct)}
