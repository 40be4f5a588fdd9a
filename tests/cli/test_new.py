import sys

import psutil
import pytest
from click.testing import CliRunner

from rumpus.cli import COMMANDS, main
from rumpus.client import connect
from tests.cli.test_dev import has_ended
from tests.commands import run, running
from tests.serving import until


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def new(*words):
    return CliRunner().invoke(main, ["new", *words])


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("space-race", "SpaceRace"),
        (" Liar's dice ", "LiarsDice"),
        ("my_RPG", "MyRPG"),
        ("2048", "Game2048"),
        ("象棋", "象棋"),
        ("शतरंज", "शतरंज"),
        ("games/élan", "Élan"),
        ("room", "RoomGame"),
        ("none", "NoneGame"),
    ],
)
def test_a_name_as_people_type_it_gives_a_class(tmp_path, typed, name):
    assert new(typed).exit_code == 0
    source = (tmp_path / typed.strip() / "game.py").read_text()
    assert f"class {name}(Game):" in source
    compile(source, "game.py", "exec")


def test_a_new_project_passes_its_own_tests(tmp_path):
    new("space", "race")
    assert "5 passed" in run(sys.executable, "-P", "-m", "pytest", "-q", cwd=tmp_path / "space race")
    assert "rumpus-data" in (tmp_path / "space race/.gitignore").read_text()


async def test_projects_of_any_name_are_served_together_and_a_heavy_bot_ends_with_a_killed_server(tmp_path):
    names = ["poker", "random", "game", "space-race"]
    for name in names:
        new(name)
    game = tmp_path / "space-race/game.py"
    game.write_text(game.read_text().replace("(Bot):\n", "(Bot):\n    heavy = True\n"))
    async with running("serve", *names, cwd=tmp_path) as server:
        await server.serving()
        assert "serving poker, random, gamegame, spacerace" in server.log.read_text()
        async with connect(server.url) as client:
            seat = await client.create("spacerace")
            await seat.request("start")
            await seat.act("bank")
            await seat.next_event("rolled")
        thinkers = psutil.Process(server.process.pid).children()
        assert thinkers
        server.process.kill()
        await until(lambda: all(map(has_ended, thinkers)))


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/test_game.py").write_text("precious")
    assert "test_game.py exists" in new("mine").stderr
    assert [(file.name, file.read_text()) for file in (tmp_path / "mine").iterdir()] == [("test_game.py", "precious")]


@pytest.mark.parametrize("typed", ["", " ", "!?"])
def test_a_name_needs_a_letter(tmp_path, typed):
    assert "needs a letter" in new(typed).stderr
    assert not list(tmp_path.iterdir())


def test_help_lists_every_command_and_loads_no_server():
    assert all(main.get_command(None, name).name == name for name in COMMANDS)
    code = "import sys, rumpus.testing, rumpus.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    words = set(run(sys.executable, "-c", code).split())
    assert words >= set(COMMANDS)
    assert not words & {"starlette", "uvicorn", "picows", "sqlite3", "rumpus.server"}
