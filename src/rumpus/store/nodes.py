"""A cluster's list of living nodes, in PostgreSQL."""

import time

from msgspec import Struct, msgpack

from rumpus.store.postgres_link import PostgresLink

_JOINING_LOCK = int.from_bytes(b"rumpusn")

# Nodes join one at a time, so that all of them see the same one as the oldest.
_JOIN = f"""
WITH turn AS (SELECT pg_advisory_xact_lock({_JOINING_LOCK})),
node AS (
    INSERT INTO nodes (name, terms, beat, uptime, reachable)
    SELECT $1, $2, 0, uptime, true FROM turn, service RETURNING name
)
INSERT INTO fences SELECT name, 0 FROM node"""

_BEAT = """
WITH clock AS (
    UPDATE service SET at = EXTRACT(epoch FROM clock_timestamp()),
        uptime = uptime + LEAST(1, GREATEST(0, EXTRACT(epoch FROM clock_timestamp()) - at))
    RETURNING uptime, set_config('synchronous_commit', 'off', true)
),
mine AS (UPDATE nodes SET beat = beat + 1, uptime = clock.uptime, reachable = $2 FROM clock WHERE name = $1)
SELECT clock.uptime, name, terms, beat, reachable FROM clock, nodes ORDER BY id"""

_REMOVE = """
WITH gone AS (DELETE FROM nodes WHERE name = $1 AND beat <= $2 RETURNING name, uptime)
INSERT INTO departed SELECT * FROM gone"""

_decode_terms = msgpack.Decoder(tuple[str, dict[str, str]]).decode


class Member(Struct, frozen=True):
    name: str
    release: str
    terms: dict[str, str]
    """Digests of what has to be the same throughout a release, by its description."""
    beat: int
    reachable: bool
    """Whether it is connected to the bus."""


class Nodes:
    """As one node sees them. Each method may raise `Unavailable`."""

    def __init__(self, url: str, name: str) -> None:
        self.name = name
        self.members: list[Member] = []
        """As of the last beat, oldest first."""
        self._link = PostgresLink(url, ["SET lock_timeout = '1s'"])
        self._origin = time.monotonic()

    @property
    def uptime(self) -> float:
        return time.monotonic() - self._origin

    @property
    def is_member(self) -> bool:
        return any(member.name == self.name for member in self.members)

    @property
    def heirs(self) -> list[str]:
        """Those that take over rooms. Old code may not read what new code has saved, so they are the newest release."""
        return [member.name for member in self.members if member.release == self.members[-1].release]

    async def join(self, release: str, terms: dict[str, str]) -> None:
        await self._link.rows(_JOIN, self.name, msgpack.encode((release, terms)))

    async def beat(self, reachable: bool) -> None:
        rows = await self._link.rows(_BEAT, self.name, reachable)
        self.members = [Member(name, *_decode_terms(terms), beat, on_bus) for _, name, terms, beat, on_bus in rows]
        if rows:
            self._origin = time.monotonic() - rows[0][0]

    async def remove(self, member: Member) -> None:
        """Unless it has beaten since. This waits for a commit of its that is under way, and stops all later ones."""
        await self._link.rows(_REMOVE, member.name, member.beat)

    async def leave(self) -> None:
        await self._link.rows(_REMOVE, self.name, 2**63 - 1)

    async def close(self) -> None:
        await self._link.close()
