"""The registry of a cluster's nodes, in PostgreSQL."""

from collections.abc import Iterable
from zlib import crc32

from rumpus.store.directory import Listing
from rumpus.store.drivers import Unavailable
from rumpus.store.headings import stored_key
from rumpus.store.journal_tables import decode_header
from rumpus.store.keys import digest
from rumpus.store.nodes import Nodes
from rumpus.store.postgres_link import PostgresLink

# Of two nodes that claim a room at once, the second finds that its owner is no longer among the departed.
CLAIM = "UPDATE rooms SET owner = $1, stopped = departed.uptime FROM departed WHERE departed.name = rooms.owner"

_OWNER = """
SELECT owner, owner IN (SELECT name FROM departed) FROM rooms WHERE code = $1 AND status IN ('live', 'asleep', 'aside')
"""


class PostgresRegistry:
    def __init__(self, link: PostgresLink, nodes: Nodes, games: Iterable[str]) -> None:
        self._link = link
        self._nodes = nodes
        self._games = list(games)

    async def owner(self, code: str) -> str | None:
        while rows := await self._link.rows(_OWNER, code):
            owner: str = rows[0][0]
            if not rows[0][1]:
                return owner
            if not (heirs := [heir for heir in self._nodes.heirs if heir != owner]):
                raise Unavailable("The room's owner has gone, and its heir is not known yet.")
            heir = self._nodes.name if self._nodes.name in heirs else heirs[crc32(code.encode()) % len(heirs)]
            await self._link.rows(f"{CLAIM} AND code = $2", heir, code)
        return None

    async def reserve(self, code: str) -> bool:
        query = "INSERT INTO rooms (code, owner) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING code"
        return bool(await self._link.rows(query, code, self._nodes.name))

    async def release(self, code: str) -> None:
        await self._link.rows("DELETE FROM rooms WHERE code = $1 AND status IS NULL", code)

    async def inherit(self) -> list[str]:
        name, heirs, running = self._nodes.name, self._nodes.heirs, "status IN ('live', 'aside')"
        if name in heirs:
            await self._link.rows(f"{CLAIM} AND {running} AND id % $2 = $3", name, len(heirs), heirs.index(name))
        return await self._link.column(f"SELECT code FROM rooms WHERE owner = $1 AND {running} ORDER BY id", name)

    async def lock(self, name: str) -> bool:
        query = (
            "WITH taken AS (INSERT INTO locks VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING node) "
            "SELECT node FROM taken UNION ALL SELECT node FROM locks WHERE name = $1 AND node = $2"
        )
        return bool(await self._link.rows(query, digest(name), self._nodes.name))

    async def unlock(self, name: str) -> None:
        await self._link.rows("DELETE FROM locks WHERE name = $1 AND node = $2", digest(name), self._nodes.name)

    async def find(self, key: str) -> list[Listing]:
        source = "room_keys JOIN rooms ON code = room WHERE key = $1 AND game = ANY($2) ORDER BY taken"
        return await self._listings(source, stored_key(key), self._games)

    async def listed(self, game: str | None, limit: int) -> list[Listing]:
        which, wanted = ("ANY($1)", self._games) if game is None else ("$1", game)
        source = f"rooms WHERE game = {which} AND busy IS NOT NULL ORDER BY busy, id LIMIT $2"
        return await self._listings(source, wanted, limit)

    async def vacant(self, game: str, options: str | None, limit: int) -> list[str]:
        """Live rooms come before sleeping ones, in which nobody is waiting."""
        query = (
            "SELECT code FROM rooms WHERE game = $1 AND vacancy IS NOT NULL AND vacancy = COALESCE($2, vacancy) "
            "ORDER BY status DESC, id LIMIT $3"
        )
        return await self._link.column(query, game, options, limit)

    async def _listings(self, source: str, *parameters: object) -> list[Listing]:
        rows = await self._link.rows(f"SELECT header FROM {source}", *parameters)
        return [listing for (header,) in rows if (listing := decode_header(header).listing) is not None]
