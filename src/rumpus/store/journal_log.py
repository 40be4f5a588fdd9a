"""The part of a journal file's log that is not yet folded into its rooms, which is also held in memory."""

import sqlite3
from collections import OrderedDict
from collections.abc import Iterable

from msgspec import Struct, msgpack

from rumpus.store.journal import Entry

_decode = msgpack.Decoder(list[Entry]).decode


class Tail(Struct, gc=False):
    """One room's entries in the log."""

    position: int
    """Where the first of them is."""
    since: float
    uptime: float
    """When the last of them was written."""
    entries: list[Entry]


class Tails(OrderedDict[str, Tail]):
    """By room, oldest first. With these the log needs no index."""

    def add(self, entries: Iterable[Entry], position: int, uptime: float) -> None:
        for entry in entries:
            if (tail := self.get(entry.room)) is None:
                self[entry.room] = Tail(position, uptime, uptime, [entry])
            else:
                tail.uptime = uptime
                tail.entries.append(entry)

    @property
    def oldest(self) -> Tail | None:
        return next(iter(self.values()), None)


def read_tails(link: sqlite3.Connection) -> Tails:
    tails, folded = Tails(), dict[str, float]()

    def is_new(entry: Entry, position: int) -> bool:
        if entry.room not in folded:
            found = link.execute("SELECT position FROM rooms WHERE code = ?", (entry.room,)).fetchone()
            folded[entry.room] = found[0] if found else float("inf")
        return position > folded[entry.room]

    for position, uptime, entries in link.execute("SELECT * FROM log ORDER BY position"):
        tails.add([entry for entry in _decode(entries) if is_new(entry, position)], position, uptime)
    return tails
