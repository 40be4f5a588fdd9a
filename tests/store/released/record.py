"""Records a data folder as this release writes it: `python -m tests.store.released.record NAME`.

Add one for each new format, and never replace one that has been released.
"""

import asyncio
import contextlib
import json
import shutil
import sys
import tempfile
from pathlib import Path

import httpx

from rumpus.client import connect
from rumpus.server import serving

LEDGER = "tests.cluster.ledger:Ledger"
LOBBY_REQUESTS = {
    "literature": ["start"],
    "trashbot": ["add_bot", "start"],
    "runes": ["add_bot", "ready"],
    "bomberman": ["add_bot", "ready"],
    "relay": [],
    "ledger": [],
}
GAMES = [LEDGER if name == "ledger" else name for name in LOBBY_REQUESTS]
LOGIN = {"login": "Änn", "password": "open sesame"}


async def record(data):
    rooms = {}
    # The server stops first, so that its rooms are saved with their players still in them.
    async with contextlib.AsyncExitStack() as clients, serving(*GAMES, port=0, data=data) as server:
        async with httpx.AsyncClient(base_url=server.url) as http:
            token = (await http.put("/api/user", json=LOGIN)).json()["token"]
        finished = await (await clients.enter_async_context(connect(server.url, token=token))).create("ledger")
        await finished.act("write", text="the last word")
        await finished.act("end")
        for game, requests in LOBBY_REQUESTS.items():
            seat = await (await clients.enter_async_context(connect(server.url, token=token))).create(game)
            for request in requests:
                await seat.request(request)
            assert seat.playing
            if game == "ledger":
                await seat.act("write", text="kept")
            rooms[game] = {"token": seat.token, "players": [player["name"] for player in seat.info["players"]]}
            if game == "literature":
                rooms[game]["private"] = seat.private
    (data / "expected.json").write_text(json.dumps({"finished": finished.code, "rooms": rooms}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(record(Path(folder)))
        shutil.make_archive(str(Path(__file__).with_name(sys.argv[1])), "zip", folder)
