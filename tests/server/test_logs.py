import json

import pytest

from tests.native import Native

GAME = """
from rumpus import Game, Lobby, Player, Room, action

class Parrot(Game):
    lobby = Lobby(seats=1, start="open")

    @action
    def fail(self, room: Room, player: Player, text: str) -> None:
        raise ValueError(text)
"""
FORGERY = "象\n2030-01-01 00:00:00 ERROR   forged\r\x1b[2K\u2028\x85\u202e{}"


@pytest.fixture
def log_of(launch, node, tmp_path):
    async def run(*flags):
        (tmp_path / "parrot.py").write_text(GAME)
        server = await launch(tmp_path / "parrot.py", *flags)
        ann = await Native.enter(node, server, "create", game="parrot")
        assert await ann.refusal("act", name="fail", args={"text": FORGERY}) == "game_error"
        await server.stop()
        return server.log.read_bytes().decode().splitlines()

    return run


async def test_a_players_text_cannot_start_a_line_of_the_readable_log(log_of):
    first, *rest = await log_of()
    assert "ERROR   parrot raised in room" in first
    assert all(line.startswith("  | ") and line.isprintable() for line in rest)
    assert "  | ValueError: 象" in rest


async def test_the_json_log_is_one_object_a_line(log_of):
    (record,) = map(json.loads, await log_of("--log-format", "json"))
    assert (record["level"], record["logger"]) == ("error", "rumpus")
    assert record["exception"].endswith(FORGERY)
