import json
import shutil
from pathlib import Path

import httpx
import pytest

from rumpus.client import connect
from tests.commands import RUMPUS, run
from tests.store.released.record import GAMES, LEDGER, LOGIN

each_format = pytest.mark.parametrize("archive", ["format-1.zip"])


@each_format
async def test_released_data_opens_whole(archive, serve, tmp_path):
    data = tmp_path / "data"
    shutil.unpack_archive(Path(__file__).with_name(archive), data)
    expected = json.loads((data / "expected.json").read_text())
    server = await serve(*GAMES)

    for game, room in expected["rooms"].items():
        async with connect(server.url) as client:
            seat = await client.resume(room["token"])
            assert (seat.info["game"], seat.playing) == (game, True)
            assert [player["name"] for player in seat.info["players"]] == room["players"]
            if game == "literature":
                assert seat.private["hand"] == room["private"]["hand"]
            if game == "ledger":
                assert await seat.act("read") == ["kept"]
                await seat.act("end")

    async with httpx.AsyncClient(base_url=server.url) as http:
        account = (await http.put("/api/session", json=LOGIN)).json()["id"]
        history = (await http.get(f"/api/user/{account}/history")).json()
    assert [result["game"] for result in history] == ["ledger", "ledger"]


@each_format
def test_a_released_replay_plays(archive, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name(archive), tmp_path)
    finished = json.loads((tmp_path / "expected.json").read_text())["finished"]
    assert "the last word" in run(*RUMPUS, "replay", f"--data={tmp_path}", finished, LEDGER, cwd=Path.cwd())
