"""The existing Runes protocol at a connection, which follows its table from one game's room to the next."""

import asyncio
import contextlib
import hashlib
from collections.abc import Callable
from typing import Any, TypeVar

from rumpus import Refused
from rumpus.adapter import Link, Plan, Request, Route, on
from rumpus.games.runes.table import TABLE_MOVED, Arrival, Choice, Pick, Table, fold

Argument = TypeVar("Argument")

_ROOM_GONE = frozenset({TABLE_MOVED, "no_such_room"})
_ATTEMPTS = 3
_UNANSWERED = frozenset({"not_in_room", "not_the_explorer", "wrong_phase"})


class RunesRoute(Route):
    namespace = "/runes"
    on_root = True
    render = Table

    __slots__ = ("_calling", "_listening")

    async def on_connect(self) -> None:
        self._calling = asyncio.Lock()
        self._listening = False
        if self._came_for_cards():
            return
        try:
            await self._ask(Table.greet, None)
        except Refused:
            # On `/` this client may have come for another game, so a limit is reported only once it speaks Runes.
            self.emit("ongoing_game", False)

    @property
    def limited_address(self) -> str | None:
        """Every connection on `/` passes by the default table, which is one room in all and needs no guessing."""
        return super().limited_address if self._table_name() else None

    def on_other_protocol(self) -> None:
        self._listening = False
        self.leave_rooms()

    @on("choose_player")
    async def choose_player(self, choice: Choice) -> None:
        await self._ask(Table.choose, choice)

    @on("user_reconnected")
    async def user_reconnected(self, choice: Choice) -> None:
        await self._ask(Table.reconnect, choice)

    @on("start_game")
    async def start_game(self) -> None:
        await self._ask(Table.start, None)

    @on("game_started")
    async def game_started(self) -> None:
        await self._ask(Table.loaded, None)

    @on("rune_time", "side_time")
    async def clock_ran_out(self) -> None:
        await self._ask(Table.remind, None)

    @on("check_rune")
    def check_rune(self, pick: Pick) -> None:
        if self.room is None:
            raise Refused("not_in_room", "Choose a role first.")
        self.send(self.room, Table.check, pick)

    def refused(self, request: Request, refusal: Refused) -> None:
        if request.ack is not None or refusal.code not in _UNANSWERED:
            super().refused(request, refusal)

    def detached(self, code: str) -> None:
        super().detached(code)
        if self._listening and not self.closed:
            self.context.rooms.tasks.start(self._follow_table())

    async def _follow_table(self) -> None:
        async with self._calling:
            if self._listening and not self.closed:
                with contextlib.suppress(Refused):
                    await self._table(following=True)
            if not self._listening:
                self.leave_rooms()

    async def _ask(self, method: Callable[[Any, Link, Argument], object], argument: Argument) -> None:
        self._listening = True
        async with self._calling:
            for _ in range(_ATTEMPTS):
                try:
                    await self.call(await self._table(), method, argument)
                except Refused as refusal:
                    if refusal.code not in _ROOM_GONE:
                        raise
                else:
                    return
        raise Refused(TABLE_MOVED, "The table is between games. Try again.")

    async def _table(self, following: bool = False) -> str:
        """The code of the table's present room, which this connection has entered."""
        if self.room is None:
            key = "runes:" + hashlib.blake2b(self._table_name().encode(), digest_size=16).hexdigest()
            arrays = fold(self.connection.handshake.query.get("shapes", "")) == "arrays"
            arrival = Arrival(key, arrays, following)
            return await self.open(Plan(game="runes", key=key), Table.arrive, arrival)
        return self.room

    def _table_name(self) -> str:
        return fold(self.connection.handshake.query.get("table", ""))

    def _came_for_cards(self) -> bool:
        """Card table clients connect with `?pid=`, and being 2.x, they are put on `/` as well as where they ask."""
        return "pid" in self.connection.handshake.query
