"""What the engine keeps up to date, in place of looking at every member and timer, agrees with looking."""

from math import inf

from hypothesis import given

from rumpus import Game, Lobby
from rumpus.engine import inputs
from rumpus.engine.definition import definition_of
from rumpus.engine.machine import Machine
from tests.engine.sample import Dice, drive, new_machine
from tests.engine.test_determinism import scripts


class Gallery(Game):
    lobby = Lobby(start="open", lobby_grace=10, abandon=100)


@given(scripts)
def test_the_head_count_and_the_next_timer_follow_every_input_and_rollback(script):
    machine = new_machine(Dice)
    for line in script:
        drive(machine, [line])
        core = machine.core
        assert core.present == sum(player.connected and not player.is_bot for player in core.members.values())
        assert machine.due == min((timer.due for timer in core.state.timers.values()), default=inf)


def test_spectators_time_out_in_the_order_of_their_last_drop():
    machine = Machine.create(definition_of(Gallery), inputs.Create("TEST", b"s" * 32, 0))
    crowd = [machine.step(inputs.Join(spectate=True), 0).id for _ in range(100)]
    for number, spectator in enumerate(crowd + crowd[::-1]):
        machine.step(inputs.Return(spectator), number / 100)
        machine.step(inputs.Drop(spectator), number / 100)
    assert ".abandon" in machine.core.state.timers
    gone = []
    while due := machine.next_due(50):
        machine.step(*due)
        gone += set(crowd) - machine.core.members.keys() - set(gone)
    assert (gone, machine.room.phase) == (crowd[::-1], "closed")
