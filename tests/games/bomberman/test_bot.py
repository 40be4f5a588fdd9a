"""BOMBERMAN_GAMES=200 plays that many games of each kind."""

import os
from random import Random

import pytest

from rumpus.games.bomberman.bot import Hunter
from rumpus.games.bomberman.rules import Bomberman
from rumpus.testing import Table

GAMES = int(os.environ.get("BOMBERMAN_GAMES", "10"))
pytestmark = pytest.mark.timeout(12 * max(GAMES, 10))


def test_games_between_bots_finish_and_replay_to_the_same_result():
    for seed in range(GAMES):
        table = Table(Bomberman, bot=Hunter, bots=4, seed=seed, options={"extra_bonuses": seed % 2 == 1}, check=False)
        result = table.play_out(240)
        replayed = table.replay()
        assert (len(result), table.refused_moves) == (4, [])
        assert (replayed.core.state.result, replayed.snapshot()) == (result, table.machine.snapshot())


def against_a_walker(seed):
    """The walker drops no bombs, since it would then do the bot's work for it."""
    table, random = Table(Bomberman, ["Walker"], bot=Hunter, bots=1, seed=seed, check=False), Random(seed)
    table.start()
    while table.game.bombers[0].died_at is None and table.room.playing:
        table.act(table.players[0], "steer", dx=random.randint(-1, 1), dy=random.randint(-1, 1))
        table.advance(random.uniform(0.2, 1))
    table.play_out()
    return table.winners == ["Bot 1"], any(event.name == "died" and event.data.by == 2 for event in table.events)


def test_it_beats_a_random_walker_nine_times_in_ten_and_mostly_by_hunting_it_down():
    games = [against_a_walker(seed) for seed in range(GAMES)]
    wins, kills = sum(won for won, _ in games), sum(won and killed for won, killed in games)
    print(f"{wins} wins in {GAMES} games, {kills} of them with a bomb")
    assert wins >= 0.9 * GAMES
    assert kills >= 0.7 * GAMES
