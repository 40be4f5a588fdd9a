import asyncio
import logging
from contextlib import AsyncExitStack

import pytest
import uvloop

from tests.node import node as node
from tests.wire.rig import serving


@pytest.fixture
async def serve(caplog):
    """Starts a server with these settings. A test that expects an error in the log clears it."""
    async with AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(serving(**settings))
    records = caplog.get_records("call") + caplog.records
    assert [record.getMessage() for record in records if record.levelno >= logging.ERROR] == []


@pytest.fixture
async def rig(serve):
    return await serve()


def pytest_asyncio_loop_factories(config, item):
    """Adopting a transport from uvicorn relies on details in which the two loops differ."""
    return {"uvloop": uvloop.new_event_loop, "asyncio": asyncio.new_event_loop}
