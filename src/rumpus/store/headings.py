"""How PostgreSQL holds a room's header and keys."""

from msgspec import Struct, msgpack

from rumpus.store import journal_tables
from rumpus.store.journal import Header, Status
from rumpus.store.keys import digest


class Heading(Struct):
    """A header as the columns of `rooms`."""

    code: str
    game: str
    status: Status
    busy: bool | None
    vacancy: str | None
    due: float | None
    wall_due: float | None
    header: bytes
    keys: list[str]

    @classmethod
    def of(cls, code: str, header: Header, uptime: float) -> "Heading":
        busy, vacancy = journal_tables.shelving(header)
        due = None if header.due is None else uptime + header.due
        keys = [stored_key(key) for key in journal_tables.shown_keys(header)]
        return cls(code, header.game, header.status, busy, vacancy, due, header.wall_due, msgpack.encode(header), keys)


def stored_key(key: str) -> str:
    """PostgreSQL's text cannot hold every string, nor its index a long one."""
    return digest(key)[:16].hex()
