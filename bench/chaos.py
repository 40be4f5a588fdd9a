"""Kills a server at random moments while real clients play all four games, and checks that nothing is lost.

Run `python -m bench.chaos`. It makes 100 kills, and takes some minutes.
"""

import asyncio
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

import click
import httpx
from msgspec import Struct

from bench.chaos_players import Account, Person, Table
from bench.logged_server import Server
from rumpus.engine.definition import definition_of
from rumpus.engine.inputs import Act
from rumpus.games.trashbot.pieces import SLOTS
from rumpus.games.trashbot.rules import ITEMS_OF_EACH_TYPE
from rumpus.runtime.durability import Durability
from rumpus.runtime.hosted import Hosted
from rumpus.runtime.restoring import read_steps, rebuild
from rumpus.server.loading import load
from rumpus.store.folder import journal_path
from rumpus.store.journal_file import JournalFile
from rumpus.store.journal_replays import read_history

OPTIONS: dict[str, dict[str, object]] = {
    "literature": {"bot_pace": 0.1},
    "bomberman": {"size": 11, "close_after": 4, "grace": 60},
    "trashbot": {"minutes": 0.1},
    "runes": {},
}
PEOPLE = 2
MOST_LOST = 0.25
_LONGEST_LIFE = 2.0
_DURING_START = 0.1
"""The share of kills that come while the server starts."""
_FINISH_SECONDS = 240


class Report(Struct):
    kills: int
    games: dict[str, int]
    actions: int
    """Acknowledged in turn-based games."""
    resumes: int
    most_lost: float
    """Seconds of a ticking game that a player had seen, and that a kill undid."""


class Chaos:
    def __init__(self, folder: Path, seed: int) -> None:
        self._folder = folder
        self._random = Random(seed)
        self._moments = Random(seed)
        self._server = Server(folder, list(OPTIONS))
        self._tables: list[tuple[Table, list[Account]]] = []
        self._most_lost = 0.0

    async def run(self, kills: int, tables: int) -> Report:
        server = self._server
        await server.launch()
        try:
            await server.ready()
            groups = [(game, await self._register()) for game in OPTIONS for _ in range(tables)]
            async with asyncio.timeout(None) as deadline, asyncio.TaskGroup() as tasks:
                killing = tasks.create_task(self._keep_killing(kills))
                for game, accounts in groups:
                    tasks.create_task(self._keep_playing(game, accounts, killing))
                await asyncio.wait([killing])
                deadline.reschedule(asyncio.get_running_loop().time() + _FINISH_SECONDS)
            for game, accounts in groups:
                await self._check_results(game, accounts)
        finally:
            await server.kill()
        turn_based = [table for table, _ in self._tables if not table.bundle.game.tick_rate]
        for table in turn_based:
            self._check_actions(table)
        assert " ERROR " not in (log := server.log.read_text()), log
        return Report(
            kills=kills,
            games=dict(Counter(table.bundle.name for table, _ in self._tables)),
            actions=sum(len(table.acknowledged) for table in turn_based),
            resumes=sum(table.resumes for table, _ in self._tables),
            most_lost=self._most_lost,
        )

    async def _http(self, method: str, path: str, body: object = None) -> Any:
        async with httpx.AsyncClient(base_url=await self._server.url(), trust_env=False, timeout=30) as client:
            return (await client.request(method, path, json=body)).raise_for_status().json()

    async def _register(self) -> list[Account]:
        guest = {"login": "Player", "isGuest": True}
        return [Account(**await self._http("PUT", "/api/user", guest)) for _ in range(PEOPLE)]

    async def _keep_killing(self, kills: int) -> None:
        server, moments = self._server, self._moments
        for left in reversed(range(kills)):
            await asyncio.sleep(moments.uniform(0, _LONGEST_LIFE))
            await server.kill()
            await self._check_ticks()
            await server.launch()
            if not left or moments.random() > _DURING_START:
                await server.ready()

    async def _keep_playing(self, game: str, accounts: list[Account], killing: asyncio.Task[None]) -> None:
        while not killing.done():
            table = Table(load(game), OPTIONS[game], PEOPLE)
            self._tables.append((table, accounts))
            people = [Person(self._server.url, account, table, self._random) for account in accounts]
            await asyncio.gather(*(person.play(creates=person is people[0]) for person in people))

    async def _check_ticks(self) -> None:
        """Compares what players have seen with what the dead server left, in a copy so as not to tidy it."""
        await asyncio.sleep(0.1)  # What it had sent is still arriving.
        copy = Path(shutil.copytree(self._server.data, self._folder / "copy"))
        async with JournalFile.open(journal_path(copy), Durability().retention) as journal:
            for table, _ in self._tables:
                if table.tick and not table.last_view and table.room:
                    stored = await journal.load(table.room)
                    assert stored is not None, f"Room {table.room} is lost"
                    definition = definition_of(table.bundle.game)
                    game: Any = rebuild(Hosted(table.bundle.name, definition), stored, paranoid=False).core.game
                    lost = (table.tick - game.tick) * definition.period
                    assert lost <= MOST_LOST, f"Room {table.room} lost {lost:.3f} s"
                    self._most_lost, table.tick = max(self._most_lost, lost), 0
        shutil.rmtree(copy)

    def _check_actions(self, table: Table) -> None:
        """What was applied is exactly what was acknowledged."""
        assert table.room is not None
        if table.bundle.game.keep_replays:
            history = read_history(self._server.data, table.room)
            assert history is not None, f"Room {table.room} has no replay"
            acts = [step.input for step in read_steps(history.steps) if isinstance(step.input, Act)]
            applied = [(act.player, act.n, act.name) for act in acts if act.n is not None]
            assert Counter(applied) == Counter(table.acknowledged), f"Room {table.room} lost or doubled an action"
        else:
            # Trashbot keeps no inputs, but numbers the part that each pick-up scatters.
            picked = max(map(int, table.last_view["public"]["items"])) - ITEMS_OF_EACH_TYPE * PEOPLE * len(SLOTS)
            acknowledged = sum(name == "pick_up" for *_, name in table.acknowledged)
            assert picked == acknowledged, f"Room {table.room} lost or doubled a pick-up"

    async def _check_results(self, game: str, accounts: list[Account]) -> None:
        """Each game is in its players' histories, scores and ratings once, as they saw it end."""
        endings = [table.last_view["room"]["result"] for table, players in self._tables if players is accounts]
        for account in accounts:
            seen = [next(one for one in ending if one["account"] == account.id) for ending in endings]
            history = await self._http("GET", f"/api/user/{account.id}/history?limit=100")
            stored = [one for result in history[::-1] for one in result["placings"] if one["account"] == account.id]
            assert [(one["rank"], one["score"]) for one in stored] == [(one["rank"], one["score"]) for one in seen]
            user = await self._http("GET", f"/api/user/{account.id}")
            assert user["score"] == sum(one["points"] for one in seen), f"{game}: a score is wrong"
            if rated := sum(result["rated"] and _sides(result["placings"]) > 1 for result in history):
                (standing,) = await self._http("GET", f"/api/leaderboards/{game}?around={account.id}&limit=1")
                assert standing["games"] == rated, f"{game}: a rating changed {standing['games']} times, not {rated}"


def _sides(placings: list[dict[str, Any]]) -> int:
    return len({("seat", one["seat"]) if one["team"] is None else one["team"] for one in placings})


@click.command(context_settings={"show_default": True})
@click.option("--kills", default=100, type=click.IntRange(1, 200))
@click.option("--tables", default=2, help="Rooms of each game at a time.")
@click.option("--seed", default=1)
def main(kills: int, tables: int, seed: int) -> None:
    """Fails with the first promise that is broken."""
    with tempfile.TemporaryDirectory() as folder:
        click.echo(asyncio.run(Chaos(Path(folder), seed).run(kills, tables)))


if __name__ == "__main__":
    main()
