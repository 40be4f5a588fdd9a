"""One node's way to Redis or PostgreSQL fails, while the others' stays."""

import asyncio
import contextlib
from urllib.parse import urlsplit

import pytest
from redis import Redis as RedisClient

from rumpus.cluster.redis_link import RedisLink
from rumpus.cluster.turns import Turns
from rumpus.store.database import Database
from rumpus.store.drivers import StoreError, Unavailable
from rumpus.store.journal_postgres import PostgresJournal
from rumpus.store.nodes import Nodes
from rumpus.store.postgres_link import PostgresLink
from rumpus.store.registry_postgres import PostgresRegistry
from tests.cluster.writers import LEDGER, all_go_on, playing, tables
from tests.serving import until


class Cable:
    """A way to a service that can swallow what is sent, and close nothing."""

    def __init__(self, url):
        self._target = urlsplit(url)
        self._tasks = set()
        self.connections = 0
        self.swallows = lambda connection: False

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        port = self._server.sockets[0].getsockname()[1]
        self.url = self._target.geturl().replace(f":{self._target.port}", f":{port}")
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, reader, writer):
        self.connections += 1
        self._tasks.add(asyncio.create_task(self._join(self.connections, reader, writer)))

    async def _join(self, number, reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target.port)
        await asyncio.gather(self._carry(number, reader, far_writer), self._carry(number, far_reader, writer))

    async def _carry(self, number, reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while data := await reader.read(1 << 16):
                if not self.swallows(number):
                    writer.write(data)


@pytest.fixture
async def member(postgres_url):
    """Joins the list of nodes, and gives that node's view of it, its registry and its link."""
    await (await Database.open(postgres_url)).close()
    async with contextlib.AsyncExitStack() as stack:

        async def join(name, release=""):
            nodes, link = Nodes(postgres_url, name), PostgresLink(postgres_url)
            stack.push_async_callback(nodes.close)
            stack.push_async_callback(link.close)
            await nodes.join(release, {})
            await nodes.beat(True)
            return nodes, PostgresRegistry(link, nodes, ["ledger"]), link

        yield join


async def test_a_node_that_alone_loses_the_database_lets_its_players_go(redis, postgres_url, launch):
    async with Cable(postgres_url) as cable:
        lost, other = await asyncio.gather(
            *(launch(LEDGER, f"--redis={redis.url}", f"--database={url}") for url in (cable.url, postgres_url))
        )
        writers = await tables([(node.url, [other.url], None) for node in (lost, other)])
        async with playing(writers):
            cable.swallows = lambda connection: True
            await all_go_on(writers)
        await until(lambda: lost.process.returncode, 40)
        assert "has to start afresh" in lost.log.read_text()


async def test_a_publishing_connection_that_dies_silently_is_replaced_while_others_are_still_heard(redis):
    async with Cable(redis.url) as cable:
        link, other, heard = RedisLink(cable.url, "c", "one"), RedisLink(redis.url, "c", "two"), []
        tasks = [
            asyncio.create_task(link.run(lambda _: None, lambda: None)),
            asyncio.create_task(other.run(heard.append, lambda: None)),
        ]

        def talk():
            other.publish(link.channel("one"), b"still here")
            link.publish(link.channel("two"), b"hello")
            return heard

        try:
            await until(lambda: link.connected and other.connected)
            publishing = cable.connections
            cable.swallows = lambda connection: connection == publishing
            await until(talk)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)


@pytest.mark.parametrize("rule", ["resetchannels", "-publish", "-subscribe"])
async def test_a_redis_user_who_may_not_use_channels_is_refused_at_the_start(redis, rule):
    with RedisClient.from_url(redis.url) as client:
        client.execute_command("ACL", "SETUSER", "game", "on", ">secret", "+@all", "allchannels", rule)
    with pytest.raises(StoreError, match=r"Cannot use Redis: .*permissions"):
        await RedisLink(redis.url.replace("//", "//game:secret@"), "c", "one").check()


async def test_a_statement_that_gets_no_answer_holds_up_neither_its_caller_nor_closing(postgres_url):
    async with Cable(postgres_url) as cable:
        link, swallowed = PostgresLink(cable.url), []
        assert await link.rows("SELECT 1") == [(1,)]
        cable.swallows = lambda connection: swallowed.append(connection) or True
        asking = asyncio.create_task(link.rows("SELECT 2"))
        await until(lambda: swallowed)
        asking.cancel()
        await until(asking.cancelled)
        await asyncio.wait_for(link.close(), 20)
        assert cable.connections == 1, "It asked the silent server to cancel, and waited for that"


async def test_a_lock_is_given_back_even_if_its_holder_is_cancelled_while_doing_so(member):
    (_, registry, link), (_, other, _) = await member("one"), await member("two")
    turns, busy = Turns(registry), []

    async def hold():
        async with turns.everywhere("room"):
            busy.append(asyncio.create_task(link.rows("SELECT 1")))
            await asyncio.sleep(0)
            asyncio.get_running_loop().call_soon(holder.cancel)

    await asyncio.wait([holder := asyncio.create_task(hold())])
    assert holder.cancelled()
    async with asyncio.timeout(10), Turns(other).everywhere("room"):
        await busy[0]


async def test_a_room_waits_for_its_heir_when_the_last_node_of_the_newest_release_has_just_gone(member):
    (old, registry, link), (new, _, _) = await member("old", "1"), await member("new", "2")
    await link.rows("INSERT INTO rooms (code, owner, status) VALUES ('ROOM', 'new', 'live')")
    await old.beat(True)
    await new.leave()
    with pytest.raises(Unavailable):
        await registry.owner("ROOM")
    await old.beat(True)
    assert await registry.owner("ROOM") == "old"
    assert await link.column("SELECT owner FROM rooms") == ["old"]


async def test_a_replaced_node_does_not_say_that_a_room_it_has_lost_does_not_exist(member, postgres_url):
    nodes, registry, link = await member("one")
    fenced = asyncio.Event()
    journal = PostgresJournal(postgres_url, link, nodes, registry, fenced.set)
    assert await journal.load("ROOM") is None
    await nodes.leave()
    with pytest.raises(Unavailable):
        await journal.load("ROOM")
    assert fenced.is_set()
