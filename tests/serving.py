"""Real servers for tests: in this process, or as the `rumpus` command."""

import asyncio
import contextlib
import re
import sys

import pytest

from rumpus import Bundle
from rumpus.server.app import running
from rumpus.server.loading import load
from rumpus.server.settings import Settings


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
async def serve(tmp_path):
    """`server = await serve("literature", MyGame, options={...})` runs on the test's own loop."""
    async with contextlib.AsyncExitStack() as stack:

        async def start(*games, **settings):
            chosen = Settings(**{"port": 0, "data": tmp_path / "data", **settings})
            return await stack.enter_async_context(running([as_bundle(game) for game in games], chosen))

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


@pytest.fixture
async def launch(tmp_path):
    """`server = await launch("relay", "--set", "relay.seats=2")` runs `rumpus serve`. Later flags replace its own."""
    servers = []

    async def start(*args):
        log = tmp_path / f"server-{len(servers)}.log"
        command = [sys.executable, "-m", "rumpus", "serve", "--port=0", f"--data={tmp_path / 'data'}", *map(str, args)]
        with log.open("wb") as errors:
            process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE, stderr=errors)
        servers.append(server := Launched(process, None, log))
        found = re.search(r"https?://\S+", (await process.stdout.readline()).decode())
        assert found, log.read_text()
        server.url = found[0]
        return server

    yield start
    for server in servers:
        await server.stop()
