"""A value of the wrong type costs the input that stored it, and never the room, however seldom that is saved."""

import pytest

from rumpus import Player, Refused, Room, action
from rumpus.engine.definition import definition_of
from rumpus.engine.inputs import Act, Create, Join
from rumpus.engine.machine import Machine
from tests.runtime.rig import Tally
from tests.serving import until

WRONG = {"float": 0.5, "object": object(), "huge": 2**70}


class Slipping(Tally):
    slot: int = 0

    def on_join(self, room: Room, player: Player) -> None:
        if player.name == "Clumsy":
            self.slot = WRONG["float"]

    @action
    def slip(self, room: Room, player: Player, how: str = "float") -> None:
        self.total += 100
        self.slot = WRONG[how]
        room.after(3600, self.note, "set by the slip")

    @action
    def slip_later(self, room: Room, player: Player) -> None:
        room.after(0, self.spoil)

    def spoil(self, room: Room) -> None:
        self.slot = WRONG["float"]


class Ticking(Slipping):
    tick_rate = 200
    ticks: int = 0

    def on_tick(self, room: Room, dt: float) -> None:
        self.ticks += 1


class Passing(Slipping):
    durability = "seats"


class Large(Slipping):
    ballast: str = "x" * 5000


@pytest.mark.parametrize("how", WRONG)
async def test_a_large_turn_based_room_refuses_the_action_at_once(rig, how):
    await rig.start(Large)
    ann = await rig.enter()
    await ann.act("add")
    with pytest.raises(Refused, match="game_error"):
        await ann.act("slip", how=how)
    assert await ann.act("add") == 2


@pytest.mark.parametrize("how", WRONG)
async def test_a_ticking_room_undoes_that_action_alone_and_plays_on(rig, go_down, caplog, how):
    await rig.start(Ticking)
    ann = await rig.enter()
    answers = [ann.act("add"), ann.act("slip", how=how), ann.act("roll"), ann.act("add")]
    rolled = [await answer for answer in answers][2]
    await until(lambda: "is undone" in caplog.text)
    assert (rig.game(ann).total, rig.game(ann).rolls, rig.game(ann).slot) == (2, [rolled], 0)
    assert not rig.host(ann).machine.core.state.timers
    with pytest.raises(Refused, match="game_error"):
        await ann.act("slip", how=how)
    await rig.enter("Bo", ann.code)
    await go_down()
    await rig.start(Ticking)
    assert await (await rig.back(ann)).act("add") == 3
    assert "may differ" not in caplog.text


async def test_a_timer_that_stores_one_is_dropped(rig, caplog):
    await rig.start(Ticking)
    ann = await rig.enter()
    await ann.act("slip_later")
    await until(lambda: "is undone" in caplog.text and not rig.host(ann).machine.core.state.timers)
    assert (await ann.act("add"), rig.game(ann).slot) == (1, 0)


def test_the_stored_inputs_lead_to_the_same_state_though_the_slip_is_among_them():
    machine = Machine.create(definition_of(Ticking), Create("TEST", b"s" * 32, 0))
    machine.step(Join(), 0)
    for number in range(100):
        machine.step(Act(1, "slip" if number == 5 else "roll"), 0)
    again = Machine.create(definition_of(Ticking), machine.steps[0].input)
    for step in machine.steps[1:]:
        again.replay(step)
        again.snapshot()
    assert (again.snapshot(), len(again.core.game.rolls)) == (machine.snapshot(), 99)


@pytest.mark.parametrize("game", [Ticking, Passing])
async def test_a_join_is_blamed_only_for_what_it_stored_itself(rig, game):
    await rig.start(game)
    ann = await rig.enter()
    with pytest.raises(Refused, match="game_error"):
        await rig.enter("Clumsy", ann.code)
    await ann.act("slip")
    bo = await rig.enter("Bo", ann.code)
    assert await bo.act("add") == 1


async def test_a_stop_just_after_the_slip_saves_the_room_without_it(rig):
    await rig.start(Ticking)
    ann = await rig.enter()
    await ann.act("slip")
    await rig.stop()
    await rig.start(Ticking)
    assert await (await rig.back(ann)).act("add") == 1
