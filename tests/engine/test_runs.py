"""Patches of long lists and big objects."""

import json
from random import Random

import msgspec
import pytest

from rumpus.engine.patches import Tracker, apply_patch
from tests.engine.test_patches import LONG, follow, plain

PARTS = {
    "distinct": lambda random: {"x": random.randrange(10**6)},
    "repeating": lambda random: random.choice([0] * 50 + [10, True]),
    "nested": lambda random: random.choice([0] * 200 + [[0] * 150, "," + "0," * 150]),
    "large": lambda random: {"text": LONG, "n": random.randrange(3)},
}


def edited_lists(random, part):
    value = [part(random) for _ in range(700)]
    for _ in range(40):
        yield value
        resizing = random.random() < 0.5
        for _ in range(random.choice([1, 1, 3, 40])):
            start = random.choice([0, len(value), random.randint(0, len(value))])
            gone, added = random.choices([0, 1, 1, 1, 64, 200], k=2) if resizing else (1, int(start < len(value)))
            value[start : start + gone] = [part(random) for _ in range(added)]


def edited_dicts(random, part):
    value = {n: part(random) for n in range(700)}
    for _ in range(40):
        yield value
        for key in random.choices(range(800), k=random.choice([1, 3, 400])):
            if random.random() < 0.5:
                value.pop(key, None)
            if random.random() < 0.8:
                value[key] = part(random)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize("edited", [edited_lists, edited_dicts])
def test_patches_rebuild_a_long_value_through_any_edits(edited, part, seed):
    for view, seen in follow(Tracker(), edited(Random(seed), PARTS[part])):
        assert json.dumps(seen, sort_keys=True) == json.dumps(plain(view), sort_keys=True)


def tracking(value):
    tracker = Tracker(msgspec.json.encode(type(value)()))
    tracker.update(value)
    return tracker


def test_a_long_list_is_patched_only_where_it_changed():
    value = list(range(5000))
    tracker = tracking(value)
    value[7], value[4000] = 123456, 0
    assert plain(tracker.update(value)) == {"7": 123456, "4000": 0}
    del value[100]
    value.insert(3000, -1)
    value.append(-2)
    assert plain(tracker.update(value)) == [100, 1, [], 3000, 0, [-1], 5000, 0, [-2]]


def test_a_key_that_moves_to_the_end_of_a_big_object_is_not_removed():
    value = {n: n for n in range(5000)}
    tracker = tracking(value)
    del value[5], value[2000]
    value[5] = -1
    assert plain(tracker.update(value)) == {"5": -1, "2000": []}


def test_a_run_that_turns_up_inside_a_part_is_not_taken_for_parts():
    old = list(range(1000))
    tracker = tracking(old)
    new = [*old[:64], [-1, *old[64:128], -1], *old[128:]]
    assert apply_patch(old, plain(tracker.update(new))) == new
