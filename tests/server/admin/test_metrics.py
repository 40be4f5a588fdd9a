import asyncio
import re
import time
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from rumpus import Game, Lobby, Room
from rumpus.server.admin.settings import MetricsSettings
from tests.native import Native

MANUAL = Path(__file__).parents[3] / "docs" / "operating.md"


class Sluggish(Game):
    lobby = Lobby(seats=2, start="open")
    tick_rate = 50
    ticks: int = 0

    def on_tick(self, room: Room, dt: float) -> None:
        self.ticks += 1
        if self.ticks == 3:
            time.sleep(0.3)


class Pair(Game):
    lobby = Lobby(seats=2, start="full")


async def test_metrics_need_a_token_and_the_admins_is_not_it(server, admin):
    assert (await admin.get(f"{server.url}/metrics")).status_code == 401
    del admin.headers["Authorization"]
    assert (await admin.get(f"{server.url}/metrics")).status_code == 401


async def test_metrics_tell_of_rooms_queues_drops_and_a_blocked_loop(serve, node):
    server = await serve(Sluggish, Pair, metrics=MetricsSettings(public=True))
    await Native.enter(node, server, "create", game="sluggish")
    await (await Native.connect(node, server)).ok("queue", game="pair")
    rude = await Native.connect(node, server)
    rude.client.emit("chat", "x" * 300_000)
    await rude.client.closed()

    def above(name, seconds):
        return found[f"rumpus_{name}_seconds_count",] - found[f"rumpus_{name}_seconds_bucket", seconds]

    async with httpx.AsyncClient() as http, asyncio.timeout(20):
        while True:
            families = list(text_string_to_metric_families((await http.get(f"{server.url}/metrics")).text))
            found = {(each.name, *each.labels.values()): each.value for one in families for each in one.samples}
            if (
                above("loop_lag", "0.1")
                and above("tick_lateness", "0.1")
                and found["rumpus_commit_time_seconds_count",]
            ):
                break
            await asyncio.sleep(0.05)
    assert found["rumpus_rooms", "sluggish"] == found["rumpus_players", "sluggish", "connected"] == 1
    assert found["rumpus_queue_players", "pair"] == found["rumpus_drops_total", "too_large"] == 1
    assert found["rumpus_queue_longest_wait_seconds", "pair"] > 0
    assert found["rumpus_commits_total",] >= 1
    assert found["rumpus_commit_seconds_total",] >= found["rumpus_commit_time_seconds_sum",] > 0
    names = {family.name + ("_total" if family.type == "counter" else "") for family in families}
    assert names == set(re.findall(r"`(rumpus_\w+)`", MANUAL.read_text()))
