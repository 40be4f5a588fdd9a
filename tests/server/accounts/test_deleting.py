import asyncio
import contextlib

import httpx
import pytest
from websockets.asyncio.client import connect

from rumpus.client.line import socket_url


@pytest.mark.parametrize("workers", [1, 2])
async def test_deleting_an_account_ends_its_connections_on_every_worker(launch, workers):
    server = await launch("relay", f"--workers={workers}")
    async with contextlib.AsyncExitStack() as stack, asyncio.timeout(60):
        http = await stack.enter_async_context(httpx.AsyncClient(base_url=server.url, trust_env=False))
        bob, ann = [(await http.put("/api/user", json={"login": "A", "isGuest": True})).json() for _ in range(2)]

        async def socket_of(user):
            socket = await stack.enter_async_context(connect(socket_url(server.url), proxy=None))
            await socket.recv()
            await socket.send(f'40/rumpus,{{"token":"{user["token"]}"}}')
            assert (await socket.recv()).startswith("40/rumpus")
            return socket

        bobs, anns = await socket_of(bob), [await socket_of(ann) for _ in range(10)]
        assert (await http.delete(f"/api/user/{ann['id']}")).is_success
        for socket in anns:
            assert (await socket.recv()).startswith("41/rumpus")
        await bobs.send('42/rumpus,1["list",{}]')
        assert '"ok":true' in await bobs.recv()
