import pytest


@pytest.fixture
async def server(serve):
    """Its bots are too slow to move before a test has looked."""
    return await serve("literature", "relay", options={"literature": {"bot_pace": 10}})
