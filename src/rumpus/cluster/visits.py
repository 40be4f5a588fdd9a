"""This node's connections in other nodes' rooms. `visitors` is the other end."""

import logging
from itertools import count

from msgspec import json

from rumpus.cluster import records
from rumpus.cluster.mesh import Line, Mesh
from rumpus.cluster.methods import Method, method_of
from rumpus.cluster.topics import NodeLost
from rumpus.engine.errors import Refused
from rumpus.runtime.peer import Peer, Renderer, Request
from rumpus.runtime.refusals import server_error
from rumpus.wire import Message

log = logging.getLogger("rumpus")

_encode = json.Encoder().encode


class FarRoom:
    """A room keeps its owner for as long as that lives, so this is never out of date."""

    __slots__ = ("code", "line", "visits")

    def __init__(self, code: str, line: Line) -> None:
        self.code = code
        self.line = line
        self.visits: dict[Peer, _Visit] = {}


class _Visit:
    __slots__ = ("attached", "calls", "number", "peer", "room", "unanswered")

    def __init__(self, number: int, room: FarRoom, peer: Peer) -> None:
        self.number = number
        self.room = room
        self.peer = peer
        self.attached = False
        self.unanswered = False
        """Whether it has sent something from outside the room, and heard nothing since."""
        self.calls: tuple[tuple[Request, Method], ...] = ()


class Visits:
    def __init__(self, mesh: Mesh) -> None:
        self._mesh = mesh
        self.rooms: dict[str, FarRoom] = {}
        self._visits: dict[int, _Visit] = {}
        self._numbers = count()
        self._outside: set[_Visit] = set()
        """Those that are not in their room, and were used since the last sweep."""
        self._stale: set[_Visit] = set()
        mesh.handlers |= {
            records.Deliver: self._on_deliver,
            records.Answer: self._on_answer,
            records.Attached: self._on_attached,
            records.HangUp: self._on_hang_up,
        }
        mesh.when_down.append(self._on_down)

    def __len__(self) -> int:
        return len(self._visits)

    def room(self, code: str, owner: str) -> FarRoom:
        return self.rooms.get(code) or FarRoom(code, self._mesh.line(owner))

    def send(
        self, room: FarRoom, peer: Peer, kind: type[Renderer], name: str, argument: object, request: Request
    ) -> None:
        method, encoded = method_of(kind, name), _encode(argument)
        visit = room.visits.get(peer) or self._begin(room, peer)
        if not visit.attached:
            visit.unanswered = True
            self._outside.add(visit)
        if request.call:
            visit.calls += ((request, method),)
        room.line.post(records.Send(visit.number, method.label, encoded, request))

    def disconnect(self, room: FarRoom, peer: Peer) -> None:
        if visit := room.visits.get(peer):
            room.line.post(records.Disconnect(visit.number))

    def sweep(self) -> None:
        """Ends the visits that have been outside their room, and unused, since the sweep before."""
        for visit in self._stale - self._outside:
            if visit.calls:
                self._outside.add(visit)
            elif not visit.attached and visit.number in self._visits:
                del self._visits[visit.number]
                room = visit.room
                room.line.post(records.End(visit.number))
                del room.visits[visit.peer]
                if not room.visits:
                    del self.rooms[room.code]
        self._stale, self._outside = self._outside, set()

    def _begin(self, room: FarRoom, peer: Peer) -> _Visit:
        number = next(self._numbers)
        visit = self._visits[number] = room.visits[peer] = _Visit(number, room, peer)
        self.rooms[room.code] = room
        room.line.post(records.Begin(number, room.code, peer.user))
        return visit

    def _on_deliver(self, line: Line, record: records.Deliver) -> None:
        message, visits = Message(record.body, record.ack, record.attachments), self._visits
        for number in record.visits:
            if visit := visits.get(number):
                visit.peer.deliver(message)

    def _on_answer(self, line: Line, record: records.Answer) -> None:
        if visit := self._visits.get(record.visit):
            visit.unanswered = False
            methods = [method for request, method in visit.calls if request == record.request]
            visit.calls = tuple(call for call in visit.calls if call[0] != record.request)
            outcome = Refused(*record.refusal) if record.refusal else _result(methods[0], record.result)
            visit.peer.answer(record.request, outcome)

    def _on_attached(self, line: Line, record: records.Attached) -> None:
        if visit := self._visits.get(record.visit):
            visit.attached, visit.unanswered = record.attached, False
            if record.attached:
                visit.peer.attached(visit.room.code)
            else:
                self._outside.add(visit)
                visit.peer.detached(visit.room.code)

    def _on_hang_up(self, line: Line, record: records.HangUp) -> None:
        if visit := self._visits.get(record.visit):
            visit.peer.hang_up()

    def _on_down(self, line: Line) -> None:
        """To its connections a room that has lost its owner is a server that has restarted."""
        for room in [room for room in self.rooms.values() if room.line is line]:
            del self.rooms[room.code]
            for peer, visit in room.visits.items():
                del self._visits[visit.number]
                if visit.attached or visit.calls or visit.unanswered:
                    peer.cut()
                for request, _ in visit.calls:
                    peer.answer(request, NodeLost())


def _result(method: Method, encoded: bytes) -> object:
    try:
        return method.decode_result(encoded)
    except ValueError as error:
        log.error("The result of %s does not fit its annotation: %s", method.label, error)
        return server_error()
