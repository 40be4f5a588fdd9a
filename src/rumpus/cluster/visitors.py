"""Other nodes' connections in this node's rooms. `visits` is the other end."""

import logging
from collections import defaultdict
from collections.abc import Callable

from msgspec import json

from rumpus.cluster import records
from rumpus.cluster.mesh import Line, Mesh
from rumpus.cluster.methods import method_named
from rumpus.engine.errors import Refused
from rumpus.runtime.peer import Peer, Renderer, Request
from rumpus.runtime.refusals import server_error
from rumpus.wire import Message

log = logging.getLogger("rumpus")

Sender = Callable[[str, Peer, type[Renderer], str, object, Request], None]
Disconnecter = Callable[[str, Peer], None]


class Visitor:
    """The Peer that a room sees."""

    __slots__ = ("_disconnect", "_ended", "_line", "_visit", "room", "user")

    def __init__(self, line: Line, begin: records.Begin, disconnect: Disconnecter) -> None:
        self._line = line
        self._visit = begin.visit
        self._disconnect = disconnect
        self._ended = False
        self.room = begin.room
        self.user = begin.user

    def deliver(self, message: Message) -> None:
        """A broadcast reaches its receivers one after another, and so becomes one record for each node."""
        line = self._line
        if line.shared is message:
            line.audience.append(self._visit)
        else:
            audience = line.audience = [self._visit]
            line.post(records.Deliver(audience, message.body, message.ack, message.attachments))
            line.shared = message

    def answer(self, request: Request, outcome: object) -> None:
        if isinstance(outcome, Refused):
            refusal = outcome.code, outcome.message.encode(errors="replace").decode()
            self._line.post(records.Answer(self._visit, request, b"", refusal))
            return
        try:
            self._line.post(records.Answer(self._visit, request, json.encode(outcome), None))
        except (TypeError, ValueError):
            log.exception("The answer to %r cannot be sent to another process", request.event)
            self.answer(request, server_error())

    def attached(self, code: str) -> None:
        self._line.post(records.Attached(self._visit, True))
        if self._ended:
            self.end()

    def detached(self, code: str) -> None:
        self._line.post(records.Attached(self._visit, False))

    def hang_up(self) -> None:
        self._line.post(records.HangUp(self._visit))

    def cut(self) -> None:
        """Its own node does that."""

    def end(self) -> None:
        self._ended = True
        self._disconnect(self.room, self)


class Visitors:
    def __init__(self, mesh: Mesh, send: Sender, disconnect: Disconnecter) -> None:
        """Both functions reach only this node's rooms."""
        self._send = send
        self._disconnect = disconnect
        self._visitors: defaultdict[Line, dict[int, Visitor]] = defaultdict(dict)
        mesh.handlers |= {
            records.Begin: self._on_begin,
            records.Send: self._on_send,
            records.Disconnect: self._on_disconnect,
            records.End: self._on_end,
        }
        mesh.when_down.append(self._on_down)

    def __len__(self) -> int:
        return sum(map(len, self._visitors.values()))

    def _on_begin(self, line: Line, record: records.Begin) -> None:
        self._visitors[line][record.visit] = Visitor(line, record, self._disconnect)

    def _on_send(self, line: Line, record: records.Send) -> None:
        visitor = self._visitors[line][record.visit]
        try:
            method = method_named(record.method)
            argument = method.decode_argument(record.argument)
        except Refused as refusal:
            visitor.answer(record.request, refusal)
        except ValueError as error:
            visitor.answer(record.request, Refused("bad_request", f"Bad `{record.request.event}`: {error}."))
        else:
            self._send(visitor.room, visitor, method.kind, method.name, argument, record.request)

    def _on_disconnect(self, line: Line, record: records.Disconnect) -> None:
        visitor = self._visitors[line][record.visit]
        self._disconnect(visitor.room, visitor)

    def _on_end(self, line: Line, record: records.End) -> None:
        self._visitors[line].pop(record.visit).end()

    def _on_down(self, line: Line) -> None:
        for visitor in self._visitors.pop(line, {}).values():
            visitor.end()
