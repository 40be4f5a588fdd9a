import pytest

from rumpus.cluster.placement import Load, choose


@pytest.mark.parametrize(
    ("here", "there", "chosen"),
    [
        (Load("", 10, 0.1), Load("", 0, 0.0), "here"),
        (Load("", 1100, 0.5), Load("", 1000, 0.1), "here"),
        (Load("", 100, 0.1), Load("", 10, 0.1), "there"),
        (Load("", 10, 0.9), Load("", 500, 0.3), "there"),
        (Load("", 10, 0.9), Load("", 10, 0.8), "here"),
        (Load("", 500, 0.3), Load("", 10, 0.9), "here"),
        (Load("new", 500, 0.9), Load("old", 0, 0.0), "here"),
    ],
)
def test_a_room_stays_with_its_first_player_unless_another_node_is_clearly_better_off(here, there, chosen):
    assert choose("here", {"there": there, "here": here}) == chosen
