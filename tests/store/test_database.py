import asyncio
import sqlite3
import sys
import threading

import pytest

from rumpus.store.database import Database, StoreError, Unavailable
from rumpus.store.migrations import MIGRATIONS
from tests.store.databases import count, dump

LATER = [*MIGRATIONS, ["CREATE TABLE later (n INTEGER)"]]


async def test_a_secret_is_made_once(db, other_db):
    first, second, another = await asyncio.gather(db.secret("seats"), other_db.secret("seats"), db.secret("other"))
    assert first == second != another
    assert len(first) == 32


async def test_processes_that_start_at_once_migrate_once(location):
    script = (
        "import asyncio, sys\n"
        "from rumpus.store.database import Database\n"
        "async def main():\n"
        "    print(flush=True); input()\n"
        "    db = await Database.open(sys.argv[1]); print((await db.secret('key')).hex()); await db.close()\n"
        "asyncio.run(main())"
    )
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    starters = [await asyncio.create_subprocess_exec(sys.executable, "-c", script, location, **pipes) for _ in range(3)]
    for starter in starters:
        await starter.stdout.readline()
    keys = await asyncio.gather(*(starter.communicate(b"\n") for starter in starters))
    assert [starter.returncode for starter in starters] == [0, 0, 0]
    assert len(set(keys)) == 1


async def test_an_upgrade_keeps_the_data_and_then_the_old_release_refuses_it(db, location):
    key = await db.secret("key")
    newer = await Database.open(location, LATER)
    assert (await newer.secret("key"), await count(newer, "later")) == (key, 0)
    await newer.close()
    before = await dump(db)
    with pytest.raises(StoreError, match="newer release"):
        await Database.open(location)
    assert await dump(db) == before


async def test_a_newer_file_is_left_byte_for_byte(tmp_path):
    path = tmp_path / "rumpus.db"
    link = sqlite3.connect(path)
    link.executescript("CREATE TABLE schema_versions (version INTEGER); INSERT INTO schema_versions VALUES (999)")
    link.close()
    before = path.read_bytes()
    with pytest.raises(StoreError, match="newer release"):
        await Database.open(tmp_path)
    assert path.read_bytes() == before


async def test_a_failing_migration_leaves_no_half(db, location):
    with pytest.raises(StoreError, match="Cannot open"):
        await Database.open(location, [*MIGRATIONS, ["CREATE TABLE later (n INTEGER)", "NONSENSE"]])
    await (await Database.open(location, LATER)).close()
    assert await count(db, "later") == 0


async def test_work_runs_off_the_loop_and_is_rolled_back_if_it_raises(db):
    def work(tx):
        tx.run("INSERT INTO secrets VALUES ('100%', ?)", "b")
        raise KeyError(threading.get_ident())

    with pytest.raises(KeyError) as raised:
        await db.write(work)
    assert raised.value.args != (threading.get_ident(),)
    assert await count(db, "secrets") == 0


async def test_the_file_is_private(tmp_path):
    path = tmp_path / "new folder" / "my.db"
    db = await Database.open(path)
    await db.secret("key")
    assert {file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == {0o600}
    await db.close()


async def test_what_is_no_database_is_named(tmp_path):
    (tmp_path / "notes").write_text("Not a database at all. " * 20)
    with pytest.raises(StoreError, match="notes: file is not a database"):
        await Database.open(tmp_path / "notes")
    with pytest.raises(StoreError, match="mysql://"):
        await Database.open("mysql://somewhere/db")
    with pytest.raises(StoreError, match="malformed") as raised:
        await Database.open("postgresql://me:hunter2%zz@127.0.0.1/db")
    assert "hunter2" not in str(raised.value)


async def test_it_carries_on_after_postgres_restarts(postgres, postgres_url):
    db = await Database.open(postgres_url)
    key = await db.secret("key")
    assert await count(db, "secrets") == 1
    postgres.stop()
    try:
        with pytest.raises(Unavailable):
            await db.secret("key")
    finally:
        postgres.start()
    assert await count(db, "secrets") == 1  # This reader's connection died unnoticed.
    assert await db.secret("key") == key
    await db.close()


async def test_a_deadlock_is_retried(postgres_url):
    db = await Database.open(postgres_url)
    await db.write(lambda tx: tx.run("INSERT INTO secrets VALUES ('a', ''), ('b', '')"))
    holding = {"a": threading.Event(), "b": threading.Event()}

    def cross(first, second):
        def work(tx):
            tx.run("SET LOCAL deadlock_timeout = '20ms'")
            tx.run("UPDATE secrets SET value = value || 'x' WHERE name = ?", first)
            holding[first].set()
            holding[second].wait()
            tx.run("UPDATE secrets SET value = value || 'x' WHERE name = ?", second)

        return db.write(work)

    await asyncio.gather(cross("a", "b"), cross("b", "a"))
    assert await db.read(lambda tx: tx.all("SELECT value FROM secrets")) == [("xx",), ("xx",)]
    await db.close()
