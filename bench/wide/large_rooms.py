"""One room with many spectators, or with many objects."""

import asyncio
from functools import partial

from bench.wide.clients import Client
from bench.wide.trial import Trial, many

GALLERY = "bench.wide.games:Gallery"
_WORLDS = {"lists": "a list", "dicts": "a dict", "tuples": "a tuple of frozen objects"}


async def spectators(trial: Trial) -> None:
    crowd: list[Client] = []

    async def watch() -> None:
        spectator = await trial.client()
        await spectator.request("join", room=code, spectate=True)
        spectator.stop_listening()
        crowd.append(spectator)

    async def leave() -> int:
        for start in range(0, len(crowd), 10):
            trial.hang_up(crowd[start : start + 10])
            await asyncio.sleep(0.001)
        await trial.quiet()
        return len(crowd)

    async with trial.serving(GALLERY):
        player = await trial.client()
        code = (await player.request("create", game="gallery"))["room"]
        await trial.measure("connecting and joining", partial(many, trial.size, watch))
        await trial.repeat("a move, for each spectator", [partial(player.perform, "move")], each=trial.size)
        await trial.repeat("a refused action", [partial(player.be_refused, "cheat", "illegal")])
        await trial.measure("dropping", leave)


async def views(trial: Trial) -> None:
    async with trial.serving(*(f"bench.wide.games:{game.title()}" for game in _WORLDS)):
        for game, kind in _WORLDS.items():
            (player,) = await trial.native_room(game, 1, things=trial.size)
            await player.perform("move")
            await trial.repeat(f"moving 3 in {kind}", [partial(player.perform, "move")])


async def refusals(trial: Trial) -> None:
    async def both(player: Client) -> None:
        await player.perform("move")
        await player.be_refused("cheat", "illegal")

    async with trial.serving("bench.wide.games:Lists"):
        players = [(await trial.native_room("lists", 1, things=trial.size))[0] for _ in range(3)]
        await trial.repeat("refused by the engine", [partial(players[0].be_refused, "fly", "unknown_action")])
        await trial.repeat("refused by the game", [partial(players[1].be_refused, "cheat", "illegal")])
        await trial.repeat("a move and then a refusal", [partial(both, players[2])])
