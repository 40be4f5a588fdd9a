"""`rumpus copy`: a data folder goes on as a cluster."""

import asyncio
import sqlite3
from contextlib import closing

import httpx
import psycopg
import pytest
from click.testing import CliRunner

from rumpus.cli import main
from tests.cluster.writers import LEDGER, Writer, check
from tests.native import Native
from tests.programs import free_port


async def rumpus(*args):
    return await asyncio.to_thread(CliRunner().invoke, main, list(map(str, args)))


async def test_accounts_results_secrets_rooms_and_replays_all_arrive(shared, launch, postgres_url, node, tmp_path):
    port, data = f"--port={free_port()}", tmp_path / "data"
    copy = ["copy", f"--data={data}", f"--database={postgres_url}"]
    server = await launch(LEDGER, "--workers=2", port)
    async with httpx.AsyncClient(base_url=server.url) as http:
        ann = (await http.put("/api/user", json={"login": "Änn\\N", "password": "open sesame"})).json()

    async def as_ann():
        return await Native.connect(node, server, auth={"token": ann["token"]})

    winner, sitter = await as_ann(), await as_ann()
    finished = (await winner.ok("create", game="ledger"))["room"]
    await winner.act("write", text="the last word")
    winner.client.emit("act", {"name": "end"})
    await winner.client.next("ended")
    kept = (await sitter.ok("create", game="ledger"))["room"]
    writers = [await Writer(name, server.url).enter(node=name) for name in ("w0", "w1")]
    for _ in range(21):
        await asyncio.gather(*(writer.write() for writer in writers))
    assert "Another Rumpus server is using" in (await rumpus(*copy)).output
    await server.kill()

    assert (await rumpus(*copy)).output == "Copied accounts: 1, results: 1, rooms: 4\n"
    with closing(sqlite3.connect(data / "rumpus.db")) as source, psycopg.connect(postgres_url) as target:
        for table in ("accounts", "sessions", "secrets", "results", "appearances"):
            query = f"SELECT * FROM {table} ORDER BY 1"
            assert target.execute(query).fetchall() == source.execute(query).fetchall() != []
    assert "already has rooms" in (await rumpus(*copy)).output

    server = await launch(LEDGER, *shared, port, f"--data={tmp_path / 'unused'}")
    await check(writers)
    await writers[0].write()
    assert [room["room"] for room in (await (await as_ann()).ok("list", mine=True))["rooms"]] == [kept]
    async with httpx.AsyncClient(base_url=server.url) as http:
        assert (await http.put("/api/user", json={"login": "Bob", "password": "open sesame"})).json()["id"] > ann["id"]
    assert finished in (await rumpus("replay", *shared)).output
    assert "the last word" in (await rumpus("replay", *shared, finished, LEDGER)).output
    steps = (await rumpus("replay", *shared, writers[0].room, LEDGER)).output
    assert [steps.count(f'write {{"text":"w0 {number}"}}') for number in range(22)] == [1] * 22, steps
    await asyncio.gather(*(writer.close() for writer in writers))


@pytest.mark.parametrize(("database", "cause"), [("a.db", "Name the database"), ("postgresql://", "no server's data")])
async def test_it_says_what_is_missing(tmp_path, database, cause):
    assert cause in (await rumpus("copy", f"--data={tmp_path}", f"--database={database}")).output
