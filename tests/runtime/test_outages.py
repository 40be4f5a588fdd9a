import asyncio
import contextlib
import resource
import sqlite3
import sys

import pytest

from rumpus import Refused, Room
from rumpus.adapter import Plan
from rumpus.engine.inputs import Act
from rumpus.store.folder import journal_path
from tests.native import Native
from tests.runtime.rig import Tally
from tests.serving import until


class Ticking(Tally):
    tick_rate = 50

    def on_tick(self, room: Room, dt: float) -> None:
        self.rolls = [len(self.notes)]


@pytest.fixture(autouse=True)
def quick_stall(monkeypatch):
    monkeypatch.setattr("rumpus.runtime.commits._STALL", 0.3)


def fill_disk(rig, full=True):
    """SQLite then fails as it does on a full disk, once it needs another page."""
    rig.journal._link.execute(f"PRAGMA max_page_count = {1 if full else 2**30}")


async def test_on_a_full_disk_rooms_wait_and_then_play_on(rig, caplog):
    await rig.start()
    ann = await rig.enter()
    await ann.act("remind", seconds=1000)
    fill_disk(rig)
    answers = [ann.act("write", text="x" * 50_000)]
    await until(lambda: rig.rooms.stalled)
    stopped_at, since = rig.host(ann).now, rig.rooms.time()
    answers += [ann.act("add"), ann.act("add")]
    with pytest.raises(Refused, match="unavailable"):
        await rig.rooms.open(Plan(game="tally"))
    await until(lambda: rig.rooms.time() > since + 0.8)
    assert not any(answer.done() for answer in answers)
    assert caplog.text.count("database or disk is full. Rooms wait") == 1

    fill_disk(rig, full=False)
    assert await asyncio.gather(*answers) == [None, 1, 2]
    assert rig.host(ann).machine.room.now < stopped_at + rig.rooms.time() - since - 0.7, "its clock stood still"
    assert "play goes on" in caplog.text
    await rig.crash()
    await rig.start()
    assert (rig.game(ann).total, len(rig.game(ann).notes)) == (2, 1)


async def test_a_ticking_room_stops_ticking_and_sends_nothing(rig):
    await rig.start(Ticking)
    ann = await rig.enter()
    fill_disk(rig)
    await ann.act("write", text="x" * 50_000)
    await until(lambda: rig.rooms.stalled)
    state = rig.host(ann).machine.core.state
    number, answer = state.number, ann.act("add")
    await asyncio.wait([answer], timeout=0.2)
    assert (state.number, answer.done()) == (number, False)
    fill_disk(rig, full=False)
    assert await answer == 1
    await until(lambda: rig.host(ann).machine.core.state.number > number + 3)


async def test_a_stop_during_an_outage_ends_and_keeps_what_was_acknowledged(rig, caplog, monkeypatch):
    monkeypatch.setattr("rumpus.runtime.rooms.Rooms.stop_seconds", 0.1)
    await rig.start()
    ann = await rig.enter()
    await ann.act("add")
    fill_disk(rig)
    answer = ann.act("write", text="x" * 50_000)
    await rig.stop()
    assert not answer.done()
    assert "could not be saved" in caplog.text
    await rig.start()
    assert (rig.game(ann).total, rig.game(ann).notes) == (1, [])


async def test_only_so_many_messages_wait(rig, monkeypatch):
    monkeypatch.setattr("rumpus.runtime.holding._MOST", 2)
    await rig.start()
    ann = await rig.enter()
    fill_disk(rig)
    ann.act("write", text="x" * 50_000)
    await until(lambda: rig.rooms.stalled)
    answers = [ann.act("add"), ann.act("add")]
    with pytest.raises(Refused, match="unavailable"):
        await ann.act("add")
    fill_disk(rig, full=False)
    assert await asyncio.gather(*answers) == [1, 2]


@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process's files")
async def test_a_real_server_whose_files_cannot_grow_shows_nothing_until_they_can(launch, node):
    server = await launch("examples/tictactoe")
    ann = await Native.enter(node, server, "create", game="tictactoe")
    bob = await Native.enter(node, server, "join", room=ann.room)
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2000, limits[1]))
    placing = asyncio.create_task(ann.act("place", cell=4))
    await until(lambda: "Rooms wait" in server.log.read_text())
    await asyncio.wait([placing], timeout=0.5)
    assert not placing.done()
    assert bob.view["public"]["cells"][4] is None

    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
    await placing
    await server.kill()
    bob = await Native.enter(node, await launch("examples/tictactoe"), "resume", token=bob.seat["token"])
    assert bob.view["public"]["cells"][4] == 0


async def test_an_input_that_cannot_be_stored_costs_no_room_its_actions(rig):
    await rig.start()
    ann, bob = await rig.enter(), await rig.enter()
    answers = [ann.act("add"), bob.act("add")]
    with pytest.raises(ZeroDivisionError):
        rig.host(bob).step(Act(bob.id, "fail", b"{}", 2**70))
    async with asyncio.timeout(20):
        assert await asyncio.gather(*answers) == [1, 1]
    await rig.crash()
    await rig.start()
    assert (rig.game(ann).total, rig.game(bob).total) == (1, 1)


@pytest.mark.parametrize("damage", ["UPDATE rooms SET saved = x'c1'", "UPDATE headers SET header = x'90'"])
async def test_one_damaged_room_does_not_keep_the_others_down(rig, damage):
    await rig.start()
    ann, bob = await rig.enter(), await rig.enter()
    await rig.stop()
    with contextlib.closing(sqlite3.connect(journal_path(rig.folder), isolation_level=None)) as link:
        link.execute(f"{damage} WHERE code = ?", (ann.code,))
    async with asyncio.timeout(20):
        await rig.start()
    assert (list(rig.rooms.hosts), "damaged" in rig.rooms.aside[ann.code]) == ([bob.code], True)
    with pytest.raises(Refused, match="broken"):
        await rig.back(ann)
    assert not await rig.rooms.loader.discard(ann.code)
