import asyncio
import resource
import signal
import sys

from tests.native import Native

PROGRAM = """
import resource, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (128, 900))
from rumpus.server import process, serve
{}
serve("relay", port=0, data=sys.argv[1])
"""


async def start(tmp_path, change=""):
    command = [sys.executable, "-c", PROGRAM.format(change), tmp_path]
    server = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    server.url = (await server.stdout.readline()).decode().split()[-1]
    return server


async def test_the_limit_on_open_files_is_raised(tmp_path):
    server = await start(tmp_path)
    limits = resource.prlimit(server.pid, resource.RLIMIT_NOFILE)
    server.send_signal(signal.SIGINT)
    assert (await server.wait(), limits) == (0, (900, 900))


async def test_it_serves_as_on_windows_without_uvloop_or_resource(tmp_path, node):
    as_on_windows = """
import importlib
sys.modules.update(uvloop=None, resource=None)
platform, sys.platform = sys.platform, "win32"
importlib.reload(process)
sys.platform = platform
"""
    server = await start(tmp_path, as_on_windows)
    try:
        ann = await Native.enter(node, server, "create", game="relay")
        await ann.act("send", data="hello")
        assert await ann.event("message") == "hello"
    finally:
        server.terminate()
        assert await server.wait() == 0
