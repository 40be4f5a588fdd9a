"""A sample of the protocol tests, unchanged, against several processes.

All of them run that way with `TEST_CLUSTER=workers pytest tests/protocols tests/games`, or with `TEST_CLUSTER=nodes`.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLE = [
    "tests/protocols/native/test_playing.py::test_two_clients_play_to_a_win_and_then_a_rematch",
    "tests/protocols/cards/test_whole_games.py::test_a_table_of_javascript_clients[ABCDEF-options1]",
    "tests/protocols/match/test_players.py::test_every_event_from_finding_to_playing[/matchmaking]",
    "tests/protocols/match/test_players.py::test_every_event_from_finding_to_playing[tcp]",
    "tests/games/bomberman/test_protocol.py::test_a_dropped_user_gets_back_in_to_the_world_as_it_stands",
    "tests/games/runes/test_protocol.py::test_four_tables_play_to_the_end_side_by_side_and_are_then_free",
    "tests/games/trashbot/test_seats.py::test_a_new_connection_cannot_take_a_seat_that_answers_its_ping[polling-2]",
]


@pytest.mark.timeout(300)
@pytest.mark.parametrize("layout", ["workers", "nodes"])
def test_the_protocols_work_unchanged(layout, tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'run'}", *SAMPLE],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"TEST_CLUSTER": layout},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
