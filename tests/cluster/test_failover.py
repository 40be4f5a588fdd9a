"""Nodes as real processes, on real Redis and PostgreSQL."""

import asyncio
import signal
import time

import psycopg
import pytest

from rumpus.cluster.settings import ClusterSettings
from rumpus.server.admin.settings import AdminSettings
from rumpus.store.drivers import StoreError
from tests.cluster.services import Redis, round_robin
from tests.cluster.writers import CUT, LEDGER, Writer, all_go_on, check, playing, tables
from tests.programs import free_port
from tests.serving import until


@pytest.fixture
def cluster(shared, launch):
    async def start(count, *flags):
        return await asyncio.gather(*(launch(LEDGER, *shared, *flags, f"--port={free_port()}") for _ in range(count)))

    return start


@pytest.fixture
def query(postgres_url):
    def run(sql, *parameters):
        with psycopg.connect(postgres_url) as link:
            return link.execute(sql, parameters).fetchall()

    return run


def everywhere(nodes, urls=None):
    return tables([(node.url, urls or [node.url], None) for node in nodes])


async def test_after_sigkill_play_resumes_within_five_seconds_with_nothing_lost_or_doubled(cluster, query):
    nodes = await cluster(3)
    writers = await everywhere(nodes, [node.url for node in nodes])
    assert len(query("SELECT DISTINCT owner FROM rooms")) == 3
    async with playing(writers):
        await nodes[0].kill()
        killed = time.monotonic()
        await all_go_on(writers)
        assert time.monotonic() - killed < 5
    # Those who had nothing to do with that node noticed nothing.
    assert [writer.connections > 1 for writer in writers] == [True] * 3 + [False, False, True, False, True, False]


async def test_a_node_that_wakes_after_being_replaced_commits_and_acknowledges_nothing(cluster, query):
    sleeper, other = await cluster(2)
    stale = await Writer("stale", sleeper.url).enter()
    mover = await Writer("mover", other.url).enter(stale.room)
    await stale.write()
    sleeper.process.send_signal(signal.SIGSTOP)
    try:
        # It will find this action in its socket, for a room that it still has in memory.
        late = asyncio.create_task(stale.ask("act", name="write", args={"text": "stale late"}))
        await mover.write()
        assert query("SELECT owner FROM rooms") == [(mover.node,)]
    finally:
        sleeper.process.send_signal(signal.SIGCONT)
    with pytest.raises(CUT):
        await late
    await until(lambda: len(query("SELECT name FROM nodes")) == 2)
    assert not query("SELECT 1 FROM room_log WHERE position('stale late' IN entry) > 0")
    assert query("SELECT 1 FROM room_log WHERE position('stale 0' IN entry) > 0")
    assert "has to start afresh" in sleeper.log.read_text()
    # It is back as a new node.
    before = stale.node
    await stale.write()
    assert stale.node != before
    assert await mover.act("read") == ["stale 0", "mover 0", "stale 1"]
    await asyncio.gather(stale.close(), mover.close())


@pytest.mark.parametrize("name", ["redis", "postgres"])
async def test_play_pauses_while_a_service_restarts_and_then_carries_on(cluster, request, query, name):
    service = request.getfixturevalue(name)
    nodes = await cluster(2, "--cluster-lease-seconds=2")
    writers, names = await everywhere(nodes), query("SELECT name FROM nodes ORDER BY id")
    far = writers[1]
    async with playing(writers):
        await asyncio.to_thread(service.stop)
        try:
            await until(lambda: time.monotonic() - far.heard_at > 2.5)
        finally:
            await asyncio.to_thread(service.start)
    assert all(writer.connections == 1 for writer in writers)
    assert query("SELECT name FROM nodes ORDER BY id") == names


async def test_restarting_every_node_in_turn_under_load_ends_no_game(cluster, launch, shared, query):
    nodes = await cluster(3)
    async with round_robin([node.url for node in nodes]) as url:
        writers = await everywhere(nodes, [url])
        async with playing(writers):
            for node in nodes:
                assert await node.stop() == 0
                assert len(query("SELECT name FROM nodes")) == 2
                await launch(LEDGER, *shared, "--cluster-release=next", f"--port={node.url.rpartition(':')[2]}")
                await all_go_on(writers)
    assert query("SELECT DISTINCT status FROM rooms") == [("live",)]
    assert not any("silent" in node.log.read_text() or "ERROR" in node.log.read_text() for node in nodes)


async def test_rooms_outlive_the_death_of_every_node(cluster, launch, shared):
    (node,) = await cluster(1, "--workers=2")
    writers = [await Writer(f"writer{number}", node.url).enter() for number in range(6)]
    await asyncio.gather(*(writer.write() for writer in writers))
    await node.kill()
    await launch(LEDGER, *shared, f"--port={node.url.rpartition(':')[2]}")
    await check(writers)
    await asyncio.gather(*(writer.close() for writer in writers))


async def test_a_node_that_does_not_fit_its_cluster_is_told_why(redis, postgres, postgres_url, serve, tmp_path):

    ours = {"redis": redis.url, "database": postgres_url, "cluster": ClusterSettings(lease_seconds=1)}
    await serve("relay", **ours)
    with pytest.raises(StoreError, match=r"in the code of literature.*--cluster-release"):
        await serve("relay", "literature", **ours)
    with pytest.raises(StoreError, match=r"in --admin-token\."):
        await serve("relay", **ours, admin=AdminSettings(token="another-token-long-enough"))
    with postgres.database() as another, pytest.raises(StoreError, match="other secrets"):
        await serve("relay", **ours | {"database": another})
    with pytest.raises(StoreError, match="malformed") as malformed:
        await serve("relay", **ours | {"redis": "reddis://:hunter2@127.0.0.1"})
    assert "hunter2" not in str(malformed.value)
    elsewhere = Redis(tmp_path)
    elsewhere.start()
    try:
        with pytest.raises(StoreError, match="the same --redis"):
            await serve("relay", **ours | {"redis": elsewhere.url})
    finally:
        elsewhere.stop()
    with pytest.raises(StoreError, match="Cannot use Redis"):
        await serve("relay", **ours | {"redis": elsewhere.url})
