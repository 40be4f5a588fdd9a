"""Writes a stored game out as a pytest file."""

from itertools import takewhile
from pprint import pformat

from msgspec import json

from rumpus.cli.replay_steps import Stepper, is_fault
from rumpus.engine.game import Game
from rumpus.engine.inputs import Create, Step
from rumpus.runtime.restoring import read_steps
from rumpus.store.journal_replays import History

_FILE = '''"""Room {room}, as `rumpus replay` wrote it out."""

{imports}
from rumpus.engine.inputs import {inputs}
from rumpus.server.loading import load
from rumpus.testing.playback import play_back

GAME = load({target!r}).game
SNAPSHOT = {snapshot!r}
STEPS = [
{steps}
]


{test}
'''
_ENDING = """def test_the_game_ends_as_it_did():
    machine = play_back(GAME, STEPS, SNAPSHOT)
    assert machine.room.phase == {phase!r}
    assert [(placing.name, placing.rank) for placing in machine.core.state.result or ()] == {ranks!r}
    assert json.decode(json.encode(machine.view())) == {view}"""
_FAULT = """def test_the_input_that_raised_is_applied_or_refused():
    machine = play_back(GAME, STEPS, SNAPSHOT)
    with contextlib.suppress(Refused):
        machine.step({input!r}, {at!r})"""


def write_test(history: History, target: str, game: type[Game]) -> str:
    """If the game raised, the test goes as far as that input, and fails until the fault is mended."""
    everything = read_steps(history.steps)
    steps = list(takewhile(lambda step: not is_fault(step), everything))
    used = everything[: len(steps) + 1]
    if len(used) > len(steps):
        imports = "import contextlib\n\nfrom rumpus import Refused"
        test = _FAULT.format(input=used[-1].input, at=used[-1].at)
    else:
        imports, test = "from msgspec import json\n", _ending(Stepper(history, game))
    return _FILE.format(
        room=history.room,
        imports=imports,
        inputs=", ".join(sorted(_classes(used))),
        target=target,
        snapshot=history.snapshot,
        steps="\n".join(f"    {step!r}," for step in steps),
        test=test,
    )


def _ending(stepper: Stepper) -> str:
    for step in stepper.steps:
        stepper.apply(step)
    machine = stepper.machine
    ranks = [(placing.name, placing.rank) for placing in machine.core.state.result or ()]
    view = pformat(json.decode(json.encode(machine.view())), width=112, sort_dicts=False, compact=True)
    return _ENDING.format(phase=machine.room.phase, ranks=ranks, view=view.replace("\n", "\n        "))


def _classes(steps: list[Step]) -> set[str]:
    given = [step.input for step in steps]
    given += [join for one in given if isinstance(one, Create) for join in one.reserved]
    return {"Step", *(type(one).__name__ for one in given)}
