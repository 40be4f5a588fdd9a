import asyncio
import random
import sys
from types import SimpleNamespace

import pytest

from rumpus import Game, Player, Refused, Room, Struct, action, field
from rumpus.runtime.versions import code_version
from tests.runtime import rig as rigs
from tests.runtime.rig import Edited, Tally
from tests.serving import until


class Misfit(Tally):
    total: list[int] = field(default_factory=list)


class Migrated(Misfit):
    version = 1

    @classmethod
    def migrate(cls, state, version):
        return state | {"total": [state["total"]]}


class Doubling(Tally):
    @action
    def add(self, room: Room, player: Player, by: int = 1) -> int:
        self.total += 2 * by
        return self.total


class Refusing(Tally):
    @action
    def add(self, room: Room, player: Player, by: int = 1) -> int:
        raise Refused("no", "The hidden card is the ace.")


class Mended(Tally):
    tick_rate = 100

    def on_tick(self, room: Room, dt: float) -> None:
        self.rolls = [1]


class Faulty(Mended):
    def on_tick(self, room: Room, dt: float) -> None:
        assert not self.total


def with_fields(name, *fields, **members):
    members = {"__module__": __name__, "lobby": Tally.lobby} | {key: default for key, _, default in fields} | members
    return type(Game)(name, (Game,), members | {"__annotations__": {key: kind for key, kind, _ in fields}})


class Pile(Struct):
    cards: int = 0


class Heap(Struct):
    count: int = 0


class Forgetful(Tally):
    note = None


class Particular(Tally):
    def note(self, room: Room, text: int) -> None:
        pass


class Resigned(Forgetful):
    version = 1


class Careless(Tally):
    @action
    def add(self, room: Room, player: Player, by: int = 1) -> None:
        self.total = random.getrandbits(60)


@pytest.fixture
async def ann(rig):
    await rig.start()
    ann = await rig.enter()
    await ann.act("add", by=3)
    return ann


async def test_an_added_field_takes_its_default(rig, ann, go_down):
    await go_down()
    await rig.start(Edited)
    assert (rig.game(ann).total, rig.game(ann).bonus) == (3, 5)


async def test_a_migration_fits_old_state(rig, ann):
    await rig.stop()
    await rig.start(Migrated)
    assert rig.game(ann).total == [3]


async def test_after_a_clean_stop_new_rules_do_not_rewrite_the_past(rig, ann):
    await rig.stop()
    await rig.start(Doubling)
    assert await (await rig.back(ann)).act("add") == 5


async def test_a_quiet_room_is_saved_so_that_even_a_crash_needs_no_replay(rig, ann, monkeypatch):
    monkeypatch.setattr("rumpus.runtime.idling._QUIET", 0)
    while (await rig.journal.load(ann.code)).saved.steps:  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    await rig.crash()
    await rig.start(Doubling)
    assert rig.game(ann).total == 3


@pytest.mark.parametrize(
    ("ending", "changed", "cause"),
    [
        ("stop", {"game": Misfit}, "does not fit Misfit"),
        ("stop", {"name": "other"}, "not being served"),
        ("crash", {"game": Doubling}, "another state than its players saw"),
        ("crash", {"game": Refusing}, "refused (no)"),
    ],
)
async def test_a_room_that_does_not_fit_is_set_aside_and_returns(rig, ann, caplog, ending, changed, cause):
    await getattr(rig, ending)()
    for _ in range(2):
        await rig.start(**changed)
        assert cause in rig.rooms.aside[ann.code]
        assert await rig.rooms.directory.listed(None, 10) == []
        with pytest.raises(Refused, match="broken"):
            await rig.back(ann)
        await rig.stop()
    assert f"Room {ann.code} of tally is set aside" in caplog.text
    assert "hidden card" not in caplog.text

    await rig.start()
    assert await (await rig.back(ann)).act("add") == 4
    assert [listing.room for listing in await rig.journal.holders("desk:Ann")] == [ann.code]


async def test_a_room_whose_ticks_fail_returns_with_mended_code(rig, go_down):
    await rig.start(Faulty)
    ann = await rig.enter()
    await ann.act("add", by=3)
    await until(lambda: rig.rooms.aside)
    await rig.enter()
    await go_down()
    await rig.start(Mended)
    await rig.back(ann)
    await until(lambda: rig.game(ann).rolls)
    assert rig.game(ann).total == 3


async def test_an_adapter_whose_memory_does_not_fit_sets_the_room_aside(rig, ann, monkeypatch):
    class Numbers(Struct):
        entered: list[int] = field(default_factory=list)

    await rig.stop()
    monkeypatch.setattr(rigs, "Memory", Numbers)
    await rig.start()
    assert "Desk does not fit" in rig.rooms.aside[ann.code]
    assert len(rig.rooms.local_directory) == 0


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        (("gold", int, 9), ("coins", int, 0), "New has lost the field `gold` and gained `coins`"),
        (
            ("piles", dict[int, list[Pile]], field(default_factory=lambda: {1: [Pile(9)]})),
            ("piles", dict[int, list[Heap]], {}),
            "New.piles.1[] has lost the field `cards` and gained `count`",
        ),
    ],
)
async def test_a_renamed_field_sets_the_room_aside_until_the_version_is_raised(rig, go_down, before, after, cause):
    await rig.start(with_fields("Old", before))
    ann = await rig.enter()
    await go_down()
    await rig.start(with_fields("New", after))
    assert cause in rig.rooms.aside[ann.code]
    await rig.stop()
    await rig.start(with_fields("New", after, version=1))
    assert (await rig.back(ann)).id == ann.id


async def test_a_removed_field_is_dropped(rig):
    await rig.start(Edited)
    ann = await rig.enter()
    await rig.stop()
    await rig.start()
    assert await (await rig.back(ann)).act("add") == 1


@pytest.mark.parametrize(
    ("name", "args", "game"),
    [("remind", {"seconds": 99}, Forgetful), ("remind", {"seconds": 99}, Particular), ("ask", {}, Forgetful)],
)
async def test_a_room_that_waits_for_a_lost_method_is_set_aside(rig, ann, name, args, game):
    rigs.slow_echo.keys, rigs.slow_echo.go = [], asyncio.Event()
    await ann.act(name, **args)
    await rig.stop()
    await rig.start(game)
    assert f"waiting to run {game.__name__}.note" in rig.rooms.aside[ann.code]
    await rig.stop()
    await rig.start(Resigned)
    assert rig.game(ann).total == 3


async def test_a_game_with_its_own_dice_goes_on_and_the_operator_is_told(rig, caplog):
    await rig.start(Careless)
    ann = await rig.enter()
    await ann.act("add")
    await rig.crash()
    await rig.start(Careless)
    assert f"Room {ann.code} of tally may differ from what its players saw" in caplog.text
    assert (await rig.back(ann)).id == ann.id


def test_the_version_covers_packages_beside_the_game_and_no_other_folder(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "mine", SimpleNamespace(__file__=tmp_path / "game.py"))
    versions = []
    for name in ("game.py", "rules/__init__.py", "rules/scoring.py", "venv/other.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"# {name}")
        versions.append(code_version(with_fields("Mine", __module__="mine")))
    assert (len(set(versions)), versions[-1]) == (3, versions[-2])


async def test_only_a_room_that_is_set_aside_can_be_discarded(rig, ann, go_down):
    assert not await rig.rooms.loader.discard(ann.code)
    await rig.stop()
    await rig.start(Misfit)
    assert await asyncio.gather(rig.rooms.loader.discard(ann.code), rig.rooms.loader.discard(ann.code)) == [True, False]
    with pytest.raises(Refused, match="no_such_room"):
        await rig.back(ann)
    await go_down()
    await rig.start()
    assert await rig.journal.load(ann.code) is None
