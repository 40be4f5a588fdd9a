"""The card table's requests, as the room answers them."""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar, get_type_hints

from msgspec import DecodeError, json

from rumpus.engine import inputs, seating
from rumpus.engine.errors import Refused
from rumpus.engine.state import Player
from rumpus.protocols.cards.errors import reply_type
from rumpus.protocols.cards.feed import CardFeed, listed
from rumpus.protocols.cards.names import AVAILABLE, check_name
from rumpus.protocols.cards.requests import Entry, Pid, Signed
from rumpus.protocols.route import EVENT_MARK
from rumpus.runtime.peer import Link
from rumpus.wire import Message

Play = tuple[Callable[[Any, Player, Any], None], Callable[[str], Any]]


class CardTable(CardFeed):
    """One card game on the card table protocol.

    Set `game`, write `hand` and `turn`, and mark a method `(self, player, request)` with `@on` for each play channel.
    """

    plays: ClassVar[dict[str, Play]]
    """The method for each play channel, with the decoder for its request."""

    def __init_subclass__(cls) -> None:
        cls.plays = {}
        for _, method in inspect.getmembers(cls, inspect.isfunction):
            for channel in getattr(method, EVENT_MARK, ()):
                kind = get_type_hints(method, include_extras=True)[list(inspect.signature(method).parameters)[2]]
                cls.plays[channel] = method, json.Decoder(kind, strict=False).decode

    def serve_create(self, link: Link, entry: Entry) -> str:
        player = self._seat_newcomer(link, entry)
        self.update("CREATE", link, gcode=self.code, pid=entry.pid.text, pname=player.name)
        return self.room.code

    def serve_probe(self, link: Link, _: None) -> None:
        if self._host.machine.core.state.password:
            raise Refused("wrong_password", "This room has a password, which the card table protocol cannot give.")
        taken = {player.seat: listed(player) for player in self.room.players}
        size = self.room.lobby.size_for(max(len(taken), *taken, 0) + 1)
        seats = [taken.get(seat, {"name": AVAILABLE, "position": seat + 1}) for seat in range(size)]
        self.send(Message.event("game-probe", {"code": 200, "data": seats}), link)

    def serve_join(self, link: Link, entry: Entry) -> None:
        if not seating.admits(self._host.machine.core):
            raise Refused("started", "This game has already started.")
        before = self.room.player(self.memory.players.get(entry.pid.key, 0))
        if before is not None and before.name == entry.name.strip():
            self.step(inputs.Sit(before.id, entry.position - 1))
            self._hold(link, entry.pid, before.id)
            self.update("JOIN", pname=before.name, position=entry.position)
        else:
            self._seat_newcomer(link, entry)
            if before is not None:
                self.leave(before.id)
                self.drain()
        self.update("LIST", link, pid=entry.pid.text, data=[listed(player) for player in self.room.players])

    def serve_connect(self, link: Link, pid: Pid) -> None:
        player = self._hold(link, pid, self._owner_of(pid))
        own = self.player_data(player.id) | {"_id": pid.text}
        self.update("CONNECT", link, game=self.game_data(), player=own)

    def serve_leave(self, link: Link, request: Signed) -> None:
        self.leave(self._sender(link, request).id)
        self.drain()
        if not link.players:
            self.detach(link)

    def serve_move_out(self, link: Link, pid: Pid) -> None:
        """The pid has been seated in another game."""
        self.leave(self._owner_of(pid))

    def serve_start(self, link: Link, request: Signed) -> None:
        self.step(inputs.Start(self._sender(link, request).id))

    def serve_destroy(self, link: Link, request: Signed) -> None:
        self.step(inputs.Close(self._sender(link, request).id))

    def serve_chat(self, link: Link, request: Signed) -> None:
        self.chat(self._sender(link, request).id, request.body)

    def serve_play(self, link: Link, request: Signed) -> None:
        player, channel = self._sender(link, request), link.request.event
        if channel not in self.plays:
            raise Refused("bad_request", f"This game has no `{channel}`.")
        method, decode = self.plays[channel]
        try:
            argument = decode(request.body)
        except DecodeError as error:
            raise Refused("bad_request", f"Bad `{channel}`: {error}.") from None
        method(self, player, argument)
        self.send(Message.event(channel, {"code": 200, "type": reply_type(channel)}), link)

    def on_detach(self, link: Link, reason: str) -> None:
        if reason == "broken":
            self.update("DESTROY", link)
        elif reason == "replaced":
            self.update("REPLACED", link)
            self.hang_up(link)

    def _seat_newcomer(self, link: Link, entry: Entry) -> Player:
        player = self.join(link, check_name(entry.name), seat=entry.position - 1)
        self.memory.players[entry.pid.key] = player.id
        self.bind(entry.pid.key)
        return self._hold(link, entry.pid, player.id)

    def _owner_of(self, pid: Pid) -> int:
        if pid.key not in self.memory.players:
            raise Refused("wrong_pid", "That pid has no seat in this game.")
        return self.memory.players[pid.key]

    def _sender(self, link: Link, request: Signed) -> Player:
        """A client that reconnects with no `?pid=` gets its seat back with its next request, unless it is in use."""
        player = self._host.machine.core.members[self._owner_of(request.pid)]
        if not player.connected:
            return self._hold(link, request.pid, player.id)
        self.attach(link)
        return player

    def _hold(self, link: Link, pid: Pid, player: int) -> Player:
        held = self.take(link, player)
        self._pids[player] = pid.text
        self._owed.add(link)
        self.drain()
        return held
