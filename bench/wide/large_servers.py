"""A server with many rooms, or with many accounts."""

import asyncio
import time
from functools import partial
from pathlib import Path
from random import Random

from bench.dialects import fetch
from bench.servers import data_folder
from bench.wide.large_rooms import GALLERY
from bench.wide.trial import Figure, Trial, many
from rumpus.store.database import Database, Transaction

_LISTED = 100
_RATED = "literature"
_ROWS = 10


async def rooms(trial: Trial) -> None:
    async def create() -> None:
        player = await trial.client()
        await player.request("create", game="gallery")
        player.close()

    async def list_rooms() -> None:
        if len((await visitor.request("list"))["rooms"]) != min(trial.size, _LISTED):
            raise RuntimeError("Rooms are missing from the list")

    async def join_any() -> None:
        await visitor.request("join", game="gallery")
        await visitor.request("leave")

    with data_folder() as data:
        async with trial.serving(GALLERY, data=Path(data)):
            await trial.measure("connecting, creating a room and dropping", partial(many, trial.size, create))
            visitor = await trial.client()
            await trial.repeat("a list of 100", [list_rooms])
            visitor = await trial.client()
            await trial.repeat("joining any room and leaving", [join_any])
        began = time.perf_counter()
        async with trial.serving(GALLERY, data=Path(data)):
            trial.figures["start-up after a crash, until play"] = Figure(trial.cpu(), time.perf_counter() - began)
            await trial.quiet()
            trial.figures["the same until all rooms are back"] = Figure(trial.cpu(), trial.witness.take_stall())


async def logins(trial: Trial) -> None:
    async def enter(path: str, user: dict[str, str]) -> None:
        if "token" not in (answer := await fetch(trial.server.port, "PUT", path, user)):
            raise RuntimeError(f"The server refused a user: {answer}")

    async def everybody(path: str) -> int:
        users = [{"login": f"User {number}", "password": "open sesame"} for number in range(trial.size)]
        return len(await asyncio.gather(*(enter(path, user) for user in users)))

    async with trial.serving():
        await trial.measure("registering", partial(everybody, "/api/user"))
        await trial.measure("logging in", partial(everybody, "/api/session"))


async def leaderboards(trial: Trial) -> None:
    random = Random(0)

    async def read(path: str) -> None:
        rows = await fetch(trial.server.port, "GET", path.format(random.randint(1, trial.size)))
        if not isinstance(rows, list) or len(rows) != _ROWS:
            raise RuntimeError(f"{path} gave {rows}")

    with data_folder() as data:
        database = await Database.open(Path(data))
        await database.write(partial(_add_accounts, count=trial.size))
        await database.close()
        async with trial.serving(_RATED, data=Path(data)):
            await trial.repeat("the best ten ratings", [partial(read, f"/api/leaderboards/{_RATED}")])
            await trial.repeat("ten around a player", [partial(read, f"/api/leaderboards/{_RATED}?around={{}}")])
            await trial.repeat("the best ten scores", [partial(read, "/api/user/top10")])


def _add_accounts(tx: Transaction, count: int) -> None:
    """Registering them would take hours. Their ratings are spread over 4,001 levels."""
    tx.run("PRAGMA cache_size = -200000")
    tx.run(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?) "
        "INSERT INTO accounts (id, login, login_key, score, seen_at) "
        "SELECT n, 'User ' || n, 'user ' || n, n * 7919 % 4001, ? FROM numbers",
        *(count, time.time()),
    )
    tx.run(
        "INSERT INTO ratings (account, game, mu, sigma, level, games) "
        "SELECT id, ?, score / 100.0 + 3, 1, score, 20 FROM accounts ORDER BY id",
        _RATED,
    )
    tx.run("INSERT INTO rating_levels SELECT game, level, COUNT(*) FROM ratings GROUP BY game, level")
