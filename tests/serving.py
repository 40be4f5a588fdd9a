"""Real servers for tests: in this process, or as the `rumpus` command.

With `TEST_CLUSTER=workers` each server is two workers, and with `TEST_CLUSTER=nodes` three nodes behind nginx.
"""

import asyncio
import contextlib
import os
import re
import sys
from functools import partial

import pytest
from msgspec import structs

from rumpus import Bundle
from rumpus.server.app import running
from rumpus.server.loading import load
from rumpus.server.settings import Settings
from tests.cluster import layouts
from tests.cluster.services import Redis, round_robin

CLUSTER = os.environ.get("TEST_CLUSTER")
assert CLUSTER in (None, "workers", "nodes"), "TEST_CLUSTER is `workers` or `nodes`"


async def until(condition, timeout=20):
    """Waits for something that no event announces."""
    async with asyncio.timeout(timeout):
        while not (found := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    return found


def as_bundle(game):
    if isinstance(game, str):
        return load(game)
    return game if isinstance(game, Bundle) else Bundle(game.__name__.lower(), game)


@pytest.fixture
def backends(request, tmp_path):
    """Gives the settings for Redis and PostgreSQL that stand for a data folder. They start only if asked for."""
    if CLUSTER and (reason := layouts.SINGLE_ONLY.get(request.node.originalname)):
        pytest.skip(reason)
    if CLUSTER == "nodes" and request.node.originalname in layouts.NEEDS_FOLDER:
        pytest.skip("It reads the data folder, which nodes do not use")
    found = {}
    postgres = request.getfixturevalue("postgres") if CLUSTER == "nodes" else None
    with contextlib.ExitStack() as stack:

        def of(data):
            if str(data) not in found:
                (redis := Redis(tmp_path)).start()
                stack.callback(redis.stop)
                found[str(data)] = {"redis": redis.url, "database": stack.enter_context(postgres.database())}
            return found[str(data)]

        yield of


@pytest.fixture
async def serve(tmp_path, backends):
    """`server = await serve("literature", MyGame, options={...})` runs on the test's own loop."""
    async with contextlib.AsyncExitStack() as stack:
        enter = stack.enter_async_context

        async def start(*games, **settings):
            bundles = [as_bundle(game) for game in games]
            chosen = Settings(**{"port": 0, "data": tmp_path / "data", **settings})
            if CLUSTER is None:
                return await enter(running(bundles, chosen))
            if CLUSTER == "workers":
                servers = await enter(layouts.workers(bundles, chosen))
                return layouts.as_one(servers, servers[0].url)
            wire = structs.replace(chosen.wire, proxies=(*chosen.wire.proxies, "127.0.0.1"))
            servers = await enter(
                layouts.nodes(bundles, structs.replace(chosen, port=0, wire=wire, **backends(chosen.data)))
            )
            return layouts.as_one(servers, await enter(round_robin([one.url for one in servers], chosen.port)))

        yield start


class Launched:
    def __init__(self, process, url, log):
        self.process = process
        self.url = url
        self.log = log

    async def stop(self):
        with contextlib.suppress(ProcessLookupError):
            self.process.terminate()
        return await self.process.wait()

    async def kill(self):
        self.process.kill()
        await self.process.wait()


class Fleet:
    """Three launched nodes and their proxy, which stop and die together."""

    def __init__(self, nodes, url, proxy):
        self.nodes = nodes
        self.url = url
        self.process, self.log = nodes[0].process, nodes[0].log
        self._proxy = proxy

    async def stop(self):
        statuses = await asyncio.gather(*(node.stop() for node in self.nodes))
        await self._proxy.aclose()
        return max(statuses)

    async def kill(self):
        await asyncio.gather(*(node.kill() for node in self.nodes))
        await self._proxy.aclose()


@pytest.fixture
async def launch(tmp_path, backends):
    """`server = await launch("relay", "--set", "relay.seats=2")` runs `rumpus serve`. Later flags replace its own."""
    servers = []

    async def start_one(*args):
        log = tmp_path / f"server-{len(servers)}.log"
        servers.append(server := Launched(None, None, log))
        command = [sys.executable, "-m", "rumpus", "serve", "--port=0", f"--data={tmp_path / 'data'}", *map(str, args)]
        with log.open("wb") as errors:
            server.process = await asyncio.create_subprocess_exec(
                *command, stdout=asyncio.subprocess.PIPE, stderr=errors
            )
        found = re.search(r"https?://\S+", (await server.process.stdout.readline()).decode())
        assert found, log.read_text()
        server.url = found[0]
        return server

    async def start_fleet(*args):
        flags = [f"--{name}={url}" for name, url in backends(tmp_path / "data").items()]
        # On one host only one of them can have a given TCP port.
        elsewhere = [f"{flag}=0" for flag in ("--match-port", "--game-server-port") if flag in args]
        nodes = await asyncio.gather(
            *(start_one(*flags, *args, "--port=0", *own) for own in ([], elsewhere, elsewhere))
        )
        ports = re.findall(r"--port[= ](\d+)", " ".join(map(str, ["--port=0", *args])))
        proxy = contextlib.AsyncExitStack()
        url = await proxy.enter_async_context(round_robin([node.url for node in nodes], int(ports[-1])))
        servers.append(fleet := Fleet(nodes, url, proxy))
        return fleet

    yield {None: start_one, "workers": partial(start_one, "--workers=2"), "nodes": start_fleet}[CLUSTER]
    await asyncio.gather(*(server.stop() for server in servers))
