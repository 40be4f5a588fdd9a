import inspect
import re
import sys
from pathlib import Path

import pytest

import rumpus
import rumpus.testing
from rumpus.engine.results import Result
from tests.commands import RUMPUS, run
from tests.docs.blocks import python_of

PLAY_ITS_GAMES = """
import rumpus as _rumpus, rumpus.testing as _testing
for _game in _rumpus.Game.__subclasses__():
    if _game.__module__ == "__main__":
        _testing.play_randomly(_game, rooms=3, elsewhere=False)
"""

SERVE_AND_PLAY = """
import asyncio, rumpus.server
async def main():
    async with rumpus.server.serving(port=0) as server:
        await play(server.url)
asyncio.run(main())
"""


@pytest.mark.parametrize("page", ["docs/games.md", "docs/adapters.md", "README.md"])
def test_a_pages_python_runs_and_its_games_survive_random_play(tmp_path, page):
    (tmp_path / "page.py").write_text(python_of(page) + PLAY_ITS_GAMES)
    run(sys.executable, "page.py", cwd=tmp_path)


def test_the_tools_page_runs_in_a_new_project(tmp_path):
    run(*RUMPUS, "new", "race", cwd=tmp_path)
    (tmp_path / "race/page.py").write_text(python_of("docs/tools.md") + SERVE_AND_PLAY)
    assert re.fullmatch(r"\{'die': [1-6]\} [0-6]\n", run(sys.executable, "page.py", cwd=tmp_path / "race"))


def members(thing):
    """Public names, and the parameters of functions."""
    if inspect.isfunction(thing):
        return set(inspect.signature(thing).parameters) - {"method"}
    names = {*vars(thing), *re.findall(r"self\.(\w+)(?:: [^=\n]+)? = ", inspect.getsource(thing))}
    return {name for name in names if not name.startswith("_")}


@pytest.mark.parametrize(
    ("module", "name"), [(module, name) for module in (rumpus, rumpus.testing) for name in module.__all__]
)
def test_the_reference_has_every_name_and_member(module, name):
    sections = Path("docs/api.md").read_text().split("\n## ")
    (section,) = [section for section in sections if f"`{name}`" in section.partition("\n")[0]]
    thing = getattr(module, name)
    if thing.__module__.startswith("rumpus"):
        wanted = members(thing) | (Result.__optional_keys__ if thing is rumpus.Room else set())
        assert wanted - set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", section)))) == set()
