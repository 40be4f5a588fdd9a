"""`rumpus serve --workers`, as real processes."""

import asyncio
import socket

import psutil
import pytest
from click.testing import CliRunner

from rumpus.cli import main
from rumpus.server import serving
from rumpus.server.loading import SetupError
from rumpus.server.settings import Settings
from rumpus.server.workers import prepared
from rumpus.store.folder import journal_paths
from tests.cluster.writers import LEDGER, Writer, all_go_on, check, playing, tables
from tests.programs import free_port
from tests.serving import until


def children(server):
    return psutil.Process(server.process.pid).children()


def on_each(server, count):
    return tables([(server.url, None, f"w{number}") for number in range(count)])


async def test_a_dead_worker_is_started_again_with_its_rooms(launch):
    server = await launch(LEDGER, "--workers=2")
    writers = await on_each(server, 2)
    async with playing(writers):
        for worker in children(server):
            worker.kill()
            await all_go_on(writers)
    assert all(writer.connections > 1 for writer in writers)
    assert len(children(server)) == 2
    assert server.log.read_text().count("It is being started again") == 2
    assert await server.stop() == 0


async def test_the_number_of_workers_may_change_even_after_a_crash(launch, tmp_path):
    port = f"--port={free_port()}"
    server = await launch(LEDGER, "--workers=3", port)
    writers = await on_each(server, 3)
    finisher = await Writer("finisher", server.url).enter(node="w2")
    await finisher.write()
    await finisher.socket.send('42/rumpus,["act",{"name":"end"}]')
    while "ended" not in await finisher.socket.recv():
        pass
    for count in (2, 1, 2):
        await asyncio.gather(*(writer.write() for writer in writers))
        workers = children(server)
        await server.kill()
        await until(lambda: all(not one.is_running() or one.status() == "zombie" for one in workers))  # noqa: B023
        server = await launch(LEDGER, f"--workers={count}", port)
        assert len(journal_paths(tmp_path / "data")) == count
        await check(writers)
    listed = (await writers[0].ask("list"))["rooms"]
    assert [room["room"] for room in listed] == list(dict.fromkeys(writer.room for writer in writers))
    replay = CliRunner().invoke(main, ["replay", f"--data={tmp_path / 'data'}", finisher.room, LEDGER])
    assert "finisher 0" in replay.output
    for writer in (*writers, finisher):
        await writer.close()


def test_every_workers_connections_send_without_delay(tmp_path):
    with prepared(Settings(port=0, workers=2, data=tmp_path)) as workers:
        listeners = [worker.sockets["--port"] for worker in workers]
        assert [bool(one.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)) for one in listeners] == [True, True]


async def test_what_stops_a_worker_from_starting_is_reported(launch):
    with pytest.raises(AssertionError, match=r"Error: --static names nowhere, which is not a folder\s*(assert|$)"):
        await launch("relay", "--workers=2", "--static=nowhere")


async def test_a_port_that_another_server_shares_is_refused(launch):
    with (
        socket.create_server(("127.0.0.1", 0), reuse_port=True) as other,
        pytest.raises(AssertionError, match="listen"),
    ):
        await launch("relay", "--workers=2", f"--port={other.getsockname()[1]}")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"workers": 0}, "at least 1"), ({"workers": 2}, "rumpus serve"), ({"redis": "redis://a"}, "needs --database")],
)
async def test_settings_that_cannot_work_are_refused(tmp_path, settings, cause):
    with pytest.raises(SetupError, match=cause):
        async with serving("relay", port=0, data=tmp_path, **settings):
            pass
