import os

from rumpus.games.trashbot import Scavenger, Trashbot
from rumpus.testing import Table

GAMES = int(os.environ.get("TRASHBOT_GAMES", 20))


def test_all_bot_games_finish_and_replay_to_the_same_result():
    scores = []
    for seed in range(GAMES):
        table = Table(Trashbot, bot=Scavenger, bots=1 + seed % 6, seed=seed, check=seed < 2)
        table.start()
        result = table.play_out()
        replayed = table.replay()
        assert replayed.core.state.result == result
        assert replayed.snapshot() == table.machine.snapshot()
        # Two bots may reach for one part at once, but none reaches too far.
        assert {refusal.code for _, refusal in table.refused_moves} <= {"no_such_item"}
        scores += [placing.score for placing in result]
    assert sum(scores) / len(scores) > 300, "four parts picked at random come to 200"
