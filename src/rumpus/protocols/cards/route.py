"""The card table's requests, as a connection sends them on to their room."""

import contextlib
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, ClassVar, TypeVar

from msgspec import UNSET, DecodeError, Raw, json

from rumpus.codes import read_code
from rumpus.engine.errors import Refused
from rumpus.protocols.cards import requests
from rumpus.protocols.cards.errors import error_message
from rumpus.protocols.cards.requests import Entry, Pid, Signed
from rumpus.protocols.cards.table import CardTable
from rumpus.protocols.context import Context
from rumpus.protocols.route import Route, on
from rumpus.runtime.hosted import Plan
from rumpus.runtime.peer import Link, Request
from rumpus.store.accounts import User
from rumpus.store.directory import Listing
from rumpus.wire import Connection

Argument = TypeVar("Argument")

_SAFE_PID_LENGTH = 16
"""A shorter pid could be guessed, so it works only on the connection that supplied it."""
_ROOT_GAME = "literature"
"""What the protocol's existing clients mean by `create` on `/` with no `type`."""

_COMMANDS = {"leave": CardTable.serve_leave, "start": CardTable.serve_start, "destroy": CardTable.serve_destroy}
_decode_play = json.Decoder(requests.Play).decode


def card_route(name: str, table: type[CardTable]) -> type[Route]:
    """The Route for the Bundle of this name. It answers on the namespaces `/NAME` and `/`."""
    return _route(f"/{name.lower()}", name.lower(), {name.lower(): table})


class Cards(Route):
    """Every card game that is served is known to each connection, since a pid may move from one to another."""

    lenient = True
    tables: ClassVar[Mapping[str, type[CardTable]]]
    default: ClassVar[str]

    def __init__(self, context: Context, connection: Connection, user: User | None) -> None:
        super().__init__(context, connection, user)
        self._salt = secrets.token_hex(16)

    @classmethod
    def among(cls, served: Sequence[type[Route]]) -> Sequence[type[Route]]:
        siblings = [route for route in served if issubclass(route, Cards)]
        tables = {name: table for route in siblings for name, table in route.tables.items()}
        own = _route(cls.namespace, cls.default, tables)
        if cls is not siblings[0]:
            return [own]
        return [own, _route("/", _ROOT_GAME if _ROOT_GAME in tables else cls.default, tables)]

    def on_connect(self) -> Awaitable[None] | None:
        pid = self.connection.handshake.query.get("pid")
        return self._resume(self._pid(pid)) if pid else None

    @on("create")
    async def create(self, request: requests.Create) -> None:
        pid = self._pid(request.pid or secrets.token_hex(12))
        old = await self._game_of(pid)
        # Its players invite each other by the code, so strangers are not sent to fill its seats.
        plan = Plan(game=self._choose(request.type or self.default), private=True)
        await self._move(pid, old, await self.open(plan, CardTable.serve_create, Entry(pid, request.name, 1)))

    @on("probe")
    def probe(self, request: requests.Probe) -> Awaitable[None] | None:
        return self._ask(self._locate(request.code), CardTable.serve_probe, None)

    @on("join")
    async def join(self, request: requests.Join) -> None:
        pid = self._pid(request.pid or secrets.token_hex(12))
        old = await self._game_of(pid)
        room = self._locate(request.code)
        await self.call(room, CardTable.serve_join, Entry(pid, request.name, request.position))
        await self._move(pid, old, room)

    @on(*_COMMANDS)
    def command(self, request: requests.Command) -> Awaitable[None] | None:
        return self._sign(request.code, request.pid, _COMMANDS[self.request.event])

    @on("chat")
    def chat(self, request: requests.Chat) -> Awaitable[None] | None:
        return self._sign(request.code, request.pid, CardTable.serve_chat, request.message)

    def forward_play(self, raw: Raw) -> Awaitable[None] | None:
        try:
            request = _decode_play(raw)
        except DecodeError as error:
            raise Refused("bad_request", f"Bad `{self.request.event}`: {error}.") from None
        pid = request.pid if request.fid is UNSET else request.fid
        if pid is UNSET:
            raise Refused("bad_request", f"`{self.request.event}` needs the sender's pid, as `pid` or `fid`.")
        return self._sign(request.code, pid, CardTable.serve_play, bytes(raw).decode())

    def refused(self, request: Request, refusal: Refused) -> None:
        if not request.event or refusal.code == "unknown_event":
            super().refused(request, refusal)
        else:
            self.deliver(error_message(request.event, refusal))

    async def _resume(self, pid: Pid) -> None:
        game = await self._game_of(pid)
        if game is None:
            raise Refused("wrong_pid", "That pid has no seat in any game.")
        self._choose(game.game)
        await self.call(game.room, CardTable.serve_connect, pid)

    async def _move(self, pid: Pid, old: Listing | None, room: str) -> None:
        """Runs once the new seat is safe. Messages do not name their game, so a connection follows only the new one."""
        for other in self.rooms:
            if other != room:
                self.context.rooms.disconnect(other, self)
        if old is not None and old.room != room:
            with contextlib.suppress(Refused):
                self._choose(old.game)
                await self.call(old.room, CardTable.serve_move_out, pid)

    async def _game_of(self, pid: Pid) -> Listing | None:
        found = await self.context.rooms.directory.find(pid.key)
        return found[-1] if found else None

    def _sign(
        self, code: str, pid: str | None, method: Callable[[Any, Link, Signed], None], body: str = ""
    ) -> Awaitable[None] | None:
        return self._ask(self._locate(code), method, Signed(self._pid(pid or ""), body))

    def _ask(
        self, room: str, method: Callable[[Any, Link, Argument], None], argument: Argument
    ) -> Awaitable[None] | None:
        if room not in self.rooms:
            # Waiting has a wrong code counted before the next one is tried.
            return self.call(room, method, argument)
        self.send(room, method, argument)
        return None

    def _pid(self, text: str) -> Pid:
        scope = self._salt if len(text) < _SAFE_PID_LENGTH else ""
        return Pid(text, "cards:" + self.context.rooms.secrets.digest(f"pid:{scope}:{text}"))

    def _locate(self, code: str) -> str:
        """The room that a game's code names."""
        game, colon, room = code.rpartition(":")
        self._choose(game if colon else self.default)
        return read_code(room)

    def _choose(self, typed: str) -> str:
        """Aims the next `send` or `call` at this game's table."""
        game = typed.strip().lower()
        if game not in self.tables:
            raise Refused("no_such_game", f"There is no card game {game[:32]!r}. Games: {', '.join(self.tables)}.")
        self.render = self.tables[game]  # type: ignore[misc]
        return game


def _route(namespace: str | None, default: str, tables: Mapping[str, type[CardTable]]) -> type[Route]:
    @on(*{channel for table in tables.values() for channel in table.plays})
    def play(self: Cards, raw: Raw) -> Awaitable[None] | None:
        return self.forward_play(raw)

    return type(Cards.__name__, (Cards,), {"namespace": namespace, "default": default, "tables": tables, "play": play})
