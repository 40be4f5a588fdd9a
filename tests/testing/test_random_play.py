import re
import subprocess
import sys
from pathlib import Path

import pytest

from rumpus import Bot, Refused
from rumpus.engine.errors import UnsavableState
from rumpus.server.loading import bundled_names, load
from rumpus.testing import Diverged, Fault, play_randomly
from tests.testing import faulty

EXAMPLES = [f"examples/{file.parent.name}" for file in sorted(Path("examples").glob("*/game.py"))]


@pytest.mark.parametrize("name", [*bundled_names(), *EXAMPLES])
def test_the_games_that_we_ship_have_no_fault(name):
    bundle = load(name)
    assert play_randomly(bundle.game, bot=bundle.bot, rooms=2).accepted.total() > 0


@pytest.mark.parametrize(
    ("game", "error", "words", "calls"),
    [
        (faulty.CrashesOnASeenValue, ZeroDivisionError, "code='swordfish'", 3),
        (faulty.CrashesInATimer, AttributeError, "table.leave", 4),
        (faulty.CrashesOnClosing, KeyError, "table.close()", 3),
        (faulty.CrashesInAView, IndexError, "table.check_views()", 4),
        (faulty.CrashesOnAFailedCall, AttributeError, "table.answer(error=", 3),
        (faulty.PaysAPlayerWhoLeft, AttributeError, "table.answer(", 9),
        (faulty.SharesAList, UnsavableState, "are one object", 2),
        (faulty.KeepsAHugeNumber, UnsavableState, "cannot be saved", 2),
        (faulty.TossesWithRandom, Diverged, "TossesWithRandom.heads was", 3),
        (faulty.ReadsTheHour, Diverged, "ReadsTheHour.hour was", 3),
        (faulty.WalksASet, Diverged, "in another process", 3),
        (faulty.ForgetsToClearACache, Diverged, "clear_cached", 4),
    ],
)
def test_a_mistake_is_reported_with_a_short_script_that_shows_it_again(game, error, words, calls):
    with pytest.raises(Fault, match=re.escape(words)) as raised:
        play_randomly(game)
    script = raised.value.reproduction
    assert isinstance(raised.value.__cause__, error)
    assert len(re.findall(r"^\s*table\.", script, re.MULTILINE)) <= calls, script
    with pytest.raises(error):
        exec(script, {})


class Clumsy(Bot):
    def think(self, sight):
        return sight.view.turn


def test_a_bot_that_raises_is_reported():
    with pytest.raises(Fault, match="bot=Clumsy") as raised:
        play_randomly(faulty.Solo, bot=Clumsy, elsewhere=False)
    with pytest.raises(AttributeError, match="turn"):
        exec(raised.value.reproduction, {})


def test_a_seed_plays_the_same_legal_and_illegal_actions():
    first, again, other = (play_randomly(faulty.Sound, rooms=2, seed=seed, elsewhere=False) for seed in (1, 1, 2))
    assert first == again != other
    assert first.accepted["reset"] and first.accepted["idle"] and first.refused["idle"]


def test_bad_options_are_the_callers_mistake():
    with pytest.raises(Refused, match="There is no option 'size'"):
        play_randomly(faulty.Solo, options={"size": 3})


def test_a_script_with_no_main_guard_can_play_its_own_game(tmp_path):
    script = tmp_path / "try it.py"
    script.write_text(f"{Path(faulty.__file__).read_text()}\nimport rumpus.testing as t\nt.play_randomly(WalksASet)")
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=100)
    assert "Fault: Diverged: WalksASet.order was" in ran.stderr
