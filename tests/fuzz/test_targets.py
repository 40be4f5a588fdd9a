import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_each_fuzzing_target_holds_for_its_seeds_and_their_beginnings(name):
    check, seeds = TARGETS[name]
    for seed in seeds:
        for end in range(0, len(seed) + 1, 3):
            check(seed[: len(seed) - end])
