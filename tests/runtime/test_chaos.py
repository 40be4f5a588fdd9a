import pytest

from bench.chaos import OPTIONS, Chaos


@pytest.mark.timeout(400)
async def test_all_four_games_survive_kills_at_random_moments(tmp_path):
    report = await Chaos(tmp_path, seed=1).run(kills=3, tables=1)
    assert report.games.keys() == OPTIONS.keys()
    assert report.actions > 0
    assert report.resumes > 0
