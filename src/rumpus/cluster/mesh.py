"""This node's lines to the others. What is posted on a line in one turn of the loop leaves as one batch."""

import logging
from collections.abc import Callable
from typing import Any

from msgspec import DecodeError, msgpack

from rumpus.cluster.bus import Bus
from rumpus.cluster.records import Record
from rumpus.wire.hub import guarded

log = logging.getLogger("rumpus")

_encode = msgpack.Encoder().encode
_decode = msgpack.Decoder(list[Record]).decode


class Line:
    """To one life of one node. Once that has ended, what is posted goes nowhere."""

    __slots__ = ("_mesh", "_records", "audience", "node", "open", "shared")

    def __init__(self, mesh: "Mesh", node: str) -> None:
        self._mesh = mesh
        self._records: list[Record] = []
        self.node = node
        self.open = True
        self.shared: object = None
        """The message in the last record, while more receivers may be added to its `audience`."""
        self.audience: list[int] = []

    def post(self, record: Record) -> None:
        self.shared = None
        if not self._records:
            mesh = self._mesh
            mesh.dirty.append(self)
            if not mesh.flushing:
                mesh.wake()
        self._records.append(record)

    def flush(self) -> None:
        records, self._records, self.shared = self._records, [], None
        if self.open:
            self._mesh.bus.send(self.node, _encode(records))


class Mesh:
    def __init__(self, bus: Bus, wake: Callable[[], None]) -> None:
        """`wake` asks for one call of `flush` at the end of this turn of the loop."""
        self.bus = bus
        self.name = bus.name
        self.wake = wake
        self.others: set[str] = set()
        """The nodes that are up."""
        self.dirty: list[Line] = []
        self.flushing = False
        self.before_flush: Callable[[], None] = lambda: None
        self.handlers: dict[type, Callable[[Line, Any], None]] = {}
        """By the kind of record."""
        self.when_up: list[Callable[[str], None]] = []
        self.when_down: list[Callable[[Line], None]] = []
        self.when_out: list[Callable[[bool], None]] = []
        self._lines: dict[str, Line] = {}

    def line(self, node: str) -> Line:
        if node not in self._lines:
            self._lines[node] = Line(self, node)
        return self._lines[node]

    def flush(self) -> None:
        self.flushing = True
        try:
            self.before_flush()
        finally:
            self.flushing = False
            while self.dirty:
                guarded(self.dirty.pop().flush)

    def on_up(self, node: str) -> None:
        self.others.add(node)
        for hook in self.when_up:
            guarded(hook, node)

    def on_down(self, node: str) -> None:
        self.others.discard(node)
        line = self.line(node)
        line.open = False
        del self._lines[node]
        for hook in self.when_down:
            guarded(hook, line)

    def on_batch(self, node: str, batch: bytes) -> None:
        line, handlers = self._lines.get(node) or self.line(node), self.handlers
        try:
            records = _decode(batch)
        except DecodeError as error:
            log.error("Node %s runs a release of Rumpus that this one cannot understand: %s", node, error)
            return
        for record in records:
            try:
                handlers[type(record)](line, record)
            except Exception:
                log.exception("A message from node %s failed", node)

    def on_outage(self, out: bool) -> None:
        for hook in self.when_out:
            guarded(hook, out)
