import asyncio

import pytest

from rumpus import Player, Refused, Room, Struct, action, field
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
