import sys

import pytest

from rumpus.server.loading import SetupError, bundled_names, default_games, load


@pytest.fixture
def register(tmp_path, monkeypatch):
    def install(line):
        (info := tmp_path / "my_games-1.0.dist-info").mkdir()
        (info / "METADATA").write_text("Name: my-games\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[rumpus.games]\n{line}\n")
        monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path)])

    return install


@pytest.mark.parametrize("target", ["tests.testing.sink", "tests.testing.sink:Sink"])
def test_a_package_registers_a_game(register, target):
    register(f"Kitchen = {target}")
    assert default_games() == [*bundled_names(), "kitchen"]
    bundle = load(" KITCHEN ")
    assert (bundle.name, bundle.game.__name__) == ("kitchen", "Sink")


def test_a_package_cannot_replace_another_game(register):
    register("relay = tests.testing.sink")
    with pytest.raises(SetupError, match=r"Both rumpus\.games\.relay and tests\.testing\.sink"):
        load("relay")


def test_a_missing_module_is_named():
    with pytest.raises(SetupError, match="There is no module nowhere"):
        load("nowhere:Chess")
