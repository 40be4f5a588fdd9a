import os
import random
import subprocess
import sys
from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack

from rumpus.engine.inputs import Step
from rumpus.engine.machine import Machine
from tests.engine.sample import Dice, TickingDice, drive, fingerprint, new_machine

KINDS = ["join", "roll", "roll", "roll", "refused", "bug", "drop", "return", "rematch", "answer"]
games = pytest.mark.parametrize("game", [Dice, TickingDice])


def timed(lines):
    return [(at, *line[1:]) for at, line in zip(accumulate(line[0] for line in lines), lines, strict=True)]


lines = st.tuples(st.sampled_from([0, 0.05, 0.3, 2]), st.sampled_from(KINDS), st.integers(1, 3))
scripts = st.lists(lines, min_size=15, max_size=60).map(timed)


@games
@given(scripts, st.integers(0, 60))
def test_a_snapshot_and_the_later_inputs_give_the_same_state_and_outputs(game, script, cut):
    whole, first = new_machine(game), new_machine(game)
    expected = drive(whole, script)
    before = drive(first, script[:cut])
    second = Machine.restore(first.core.definition, first.snapshot())
    assert before + drive(second, script[cut:]) == expected
    assert second.snapshot() == whole.snapshot()


@games
@given(scripts)
def test_the_stored_steps_rebuild_the_room(game, script):
    machine = new_machine(game)
    drive(machine, script)
    create, *steps = msgpack.decode(msgpack.encode(machine.steps), type=list[Step])
    copy = Machine.create(machine.core.definition, create.input)
    for step in steps:
        copy.replay(step)
    assert copy.snapshot() == machine.snapshot()


@games
@given(scripts)
def test_inputs_that_raise_leave_no_trace(game, script):
    harmless = [(at, "roll", 99) if kind in ("refused", "bug") else (at, kind, who) for at, kind, who in script]
    assert fingerprint(new_machine(game), script) == fingerprint(new_machine(game), harmless)


def test_a_process_with_another_hash_seed_agrees():
    chance, cases, expected = random.Random(1), [], []
    for game in [Dice, TickingDice] * 20:
        script = timed([(chance.random() / 2, chance.choice(KINDS), chance.randint(1, 3)) for _ in range(80)])
        machine, cut = new_machine(game), chance.randrange(80)
        drive(machine, script[:cut])
        cases.append((game.__name__, machine.snapshot(), script[cut:]))
        expected.append(fingerprint(machine, script[cut:]))
    other = subprocess.run(
        [sys.executable, "-c", "from tests.engine import sample; sample.print_fingerprints()"],
        input=msgpack.encode(cases),
        capture_output=True,
        check=True,
        env=os.environ | {"PYTHONHASHSEED": "12345"},
    )
    assert other.stdout.decode().split() == expected
