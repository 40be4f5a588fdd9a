"""/metrics, in Prometheus's format. Every label comes from the server's code or settings, never from a client."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4
from prometheus_client.registry import Collector
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from rumpus.server.admin.access import behind_token
from rumpus.server.admin.questions import BUCKETS, AskAll, GetStatus, Status
from rumpus.server.admin.settings import MetricsSettings, token_for
from rumpus.server.http import routes
from rumpus.store.database import Database

_Rows = Iterator[tuple[str, dict[str, str], float]]

_HELP = {
    "connections": "Open connections.",
    "rooms": "Loaded rooms.",
    "players": "Members of loaded rooms.",
    "rooms_set_aside": "Rooms that are kept but cannot run.",
    "stalled": "1 while play waits for the journal.",
    "queue_tickets": "Waiting players and parties.",
    "queue_players": "Players in those tickets.",
    "queue_longest_wait_seconds": "The age of the oldest ticket.",
    "drops_total": "Connections that a limit or a broken protocol ended or turned away.",
    "commits_total": "Commits to the journal.",
    "commit_seconds_total": "The time that they took.",
    "cpu_seconds_total": "The process's CPU time.",
    "memory_bytes": "The process's resident memory.",
    "uptime_seconds": "The time since the process started serving.",
}
_HISTOGRAMS = {
    "loop_lag": "How late a timer rang, sampled every 100 ms.",
    "tick_lateness": "How late the latest tick or game timer ran, in each 100 ms that had any.",
    "commit_time": "The slowest commit, in each 100 ms that had any.",
}


async def metrics_routes(ask_all: AskAll, settings: MetricsSettings, database: Database) -> list[Route]:
    token = await token_for("metrics", settings.token, database)

    async def metrics(request: Request) -> Response:
        statuses = [answer for answer in await ask_all(GetStatus()) if isinstance(answer, Status)]
        headers = {"content-type": CONTENT_TYPE_PLAIN_0_0_4, "cache-control": "no-store"}
        return Response(generate_latest(_Statuses(statuses)), headers=headers)

    return routes({settings.path: {"GET": metrics if settings.public else behind_token(metrics, token, "metrics")}})


class _Statuses(Collector):
    def __init__(self, statuses: Sequence[Status]) -> None:
        self._statuses = statuses

    def collect(self) -> Iterator[Metric]:
        families = {
            name: (CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily)(f"rumpus_{name}", text)
            for name, text in _HELP.items()
        }
        for status in self._statuses:
            process = {"process": status.process} if status.process else {}
            for name, labels, value in _rows(status):
                families[name].add_sample(f"rumpus_{name}", process | labels, value)
        yield from families.values()
        for name, text in _HISTOGRAMS.items():
            family = HistogramMetricFamily(f"rumpus_{name}_seconds", text, labels=["process"])
            for status in self._statuses:
                histogram = getattr(status, name)
                buckets = list(zip([*map(str, BUCKETS), "+Inf"], accumulate(histogram.counts), strict=True))
                family.add_metric([status.process] if status.process else [], buckets, histogram.total)
            yield family


def _rows(status: Status) -> _Rows:
    yield "connections", {}, status.connections
    yield "rooms_set_aside", {}, status.set_aside
    yield "stalled", {}, status.stalled
    yield "commits_total", {}, status.commits
    yield "commit_seconds_total", {}, status.commit_seconds
    yield "cpu_seconds_total", {}, status.cpu_seconds
    yield "uptime_seconds", {}, status.uptime
    if status.memory is not None:
        yield "memory_bytes", {}, status.memory
    for reason, count in status.drops.items():
        yield "drops_total", {"reason": reason}, count
    for game in status.games:
        labels = {"game": game.game}
        queues = [queue for queue in status.queues if queue.game == game.game]
        yield "rooms", labels, game.rooms
        for state in ("connected", "away", "bots", "spectators"):
            yield "players", labels | {"state": state}, getattr(game, state)
        yield "queue_tickets", labels, sum(queue.tickets for queue in queues)
        yield "queue_players", labels, sum(queue.players for queue in queues)
        yield "queue_longest_wait_seconds", labels, max((queue.longest_wait for queue in queues), default=0)
