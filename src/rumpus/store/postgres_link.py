"""A connection to PostgreSQL on the loop, for single statements.

Each commits by itself, so a process that freezes holds no lock.
"""

import asyncio
from collections.abc import Sequence

import psycopg

from rumpus.store.drivers import Postgres, Row, Unavailable


class PostgresLink:
    """Queries write their parameters as `$1`. It connects when it is first used, and again after a failure."""

    def __init__(self, url: str, setup: Sequence[str] = ()) -> None:
        self._settings = Postgres(url).settings
        # Every query has an index, and a plan that was made while the tables were empty must use it too.
        self._setup = ("SET enable_seqscan = off", "SET jit = off", *setup)
        self._cursor: psycopg.AsyncRawCursor[Row] | None = None
        self._turn = asyncio.Lock()

    async def rows(self, query: str, *parameters: object) -> list[Row]:
        async with self._turn:
            try:
                cursor = self._cursor or await self._connect()
                await cursor.execute(query, parameters, binary=True)
                return await cursor.fetchall() if cursor.rownumber is not None else []
            except psycopg.Error as error:
                await self.close()
                raise Unavailable(f"Cannot use {Postgres.name}: {error}") from error

    async def column(self, query: str, *parameters: object) -> list[str]:
        return [value for (value,) in await self.rows(query, *parameters)]

    async def close(self) -> None:
        cursor, self._cursor = self._cursor, None
        if cursor is not None:
            await cursor.connection.close()

    async def _connect(self) -> psycopg.AsyncRawCursor[Row]:
        connection = await psycopg.AsyncConnection.connect(autocommit=True, **self._settings)
        cursor = psycopg.AsyncRawCursor(connection)
        try:
            await cursor.execute("; ".join(self._setup))
        except BaseException:
            await connection.close()
            raise
        self._cursor = cursor
        return cursor
