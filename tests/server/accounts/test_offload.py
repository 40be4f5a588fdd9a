import asyncio
import threading

import pytest

from rumpus.server.accounts.offload import Offload
from rumpus.server.http import Problem


async def test_a_full_queue_refuses_and_then_recovers():
    offload, gate = Offload("logins", threads=1, queue=1), threading.Event()
    jobs = asyncio.gather(offload.run(gate.wait), offload.run(gate.is_set))
    await asyncio.sleep(0)
    try:
        with pytest.raises(Problem, match="Too many logins"):
            await offload.run(int)
    finally:
        gate.set()
    assert await jobs == [True, True]
    assert await offload.run(int) == 0
