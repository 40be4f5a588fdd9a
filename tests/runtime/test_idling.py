import asyncio
import gc
from types import SimpleNamespace

import pytest

from rumpus import Lobby, Refused
from rumpus.adapter import Plan
from rumpus.runtime.listing import account_key
from tests.runtime.rig import Tally, Visitor
from tests.serving import until

QUICK = {"idle_seconds": 0.03}


class Fleeting(Tally):
    lobby = Lobby(seats=2, start="open", grace=None, abandon=0.6)


async def sleep(rig, *visitors):
    for visitor in visitors:
        visitor.drop()
    await until(lambda: not any(visitor.code in rig.rooms.hosts for visitor in visitors))


async def test_an_idle_room_unloads_and_an_input_wakes_it(rig):
    await rig.start(**QUICK)
    ann, bob = await rig.enter(), await rig.enter("Bob")
    await ann.act("add", by=2)
    await sleep(rig, ann)
    assert list(rig.rooms.hosts) == [bob.code], "a room with a connection stays"
    again = Visitor(rig.rooms, ann.code)
    answers = [again.ask("back", ann.id), again.act("add"), again.act("add")]
    assert await asyncio.gather(*answers) == [ann.id, 3, 4]


async def test_a_sleeping_room_is_still_found_and_stays_on_disk_over_a_restart(rig, go_down):
    await rig.start(**QUICK)
    ann = await rig.enter(user=SimpleNamespace(id=7, login="ann"), key="table:1")
    hidden = await rig.enter("Bob", private=True)
    await sleep(rig, ann, hidden)
    await rig.enter("Cy", private=True)
    await go_down()
    await rig.start()
    directory = rig.rooms.directory
    assert [listing.room for listing in await directory.find(account_key(7))] == [ann.code]
    assert [listing.room for listing in await directory.find("desk:Bob")] == [hidden.code]
    assert [(listing.room, listing.host) for listing in await directory.listed("tally", 10)] == [(ann.code, "Ann")]
    assert await directory.vacant("tally", None, 10) == [ann.code]
    assert ann.code not in rig.rooms.hosts
    assert (await rig.rooms.open(Plan(game="tally", key="table:1"))).room == ann.code
    assert len(await directory.listed(None, 10)) == 1


@pytest.mark.parametrize("wall", [False, True])
async def test_a_timer_wakes_a_sleeping_room(rig, wall):
    await rig.start(**QUICK)
    ann = await rig.enter()
    await ann.act("remind", seconds=1, wall=wall)
    ann.drop()
    while (stored := await rig.journal.load(ann.code)).saved.clock < 1 or stored.header.status != "asleep":  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    assert (stored.header.due, stored.header.wall_due) == (None, None)
    assert (await rig.rooms.adopt(ann.code)).machine.core.game.notes == ["wall" if wall else "rang"]


async def test_an_abandoned_room_closes_in_its_sleep_and_leaves_no_row(rig):
    await rig.start(Fleeting, **QUICK)
    ann = await rig.enter()
    ann.drop()
    while await rig.journal.load(ann.code):  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    assert await rig.rooms.directory.find("desk:Ann") == []


async def test_sleeping_rooms_count_against_their_address(rig):
    await rig.start(**QUICK)
    for _ in range(rig.rooms.limits.rooms_per_address):
        await rig.rooms.open(Plan(game="tally"), "203.0.113.9")
    await until(lambda: not rig.rooms.hosts)
    with pytest.raises(Refused, match="rooms_per_address"):
        await rig.rooms.open(Plan(game="tally"), "203.0.113.9")


@pytest.mark.parametrize("ending", ["closes", "sleeps"])
async def test_a_room_that_ends_is_freed_without_the_collector(rig, ending):
    await rig.start(idle_seconds=0.02)
    ann = await rig.enter()
    freed = []
    rig.game(ann).notes = type("Notes", (list,), {"__del__": lambda _: freed.append(True)})()
    gc.disable()
    try:
        await ann.act("end") if ending == "closes" else ann.drop()
        await until(lambda: freed)
    finally:
        gc.enable()
