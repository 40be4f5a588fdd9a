"""Several nodes on the test's own loop, with real sockets, journals, Redis and PostgreSQL between them."""

import asyncio
import contextlib
from collections import ChainMap

from msgspec import structs

from rumpus.server.app import running
from rumpus.server.listening import bind
from rumpus.server.workers import prepared

SINGLE_ONLY = {
    **dict.fromkeys(
        [
            "test_an_address_is_limited_in_rooms_and_in_wrong_guesses",
            "test_connections_from_one_address",
            "test_rooms_from_one_address",
            "test_the_default_table_is_outside_an_addresss_limits_and_a_named_one_is_not",
        ],
        "The limits on rooms count per process",
    ),
    **dict.fromkeys(
        [
            "test_a_ping_keeps_a_seat_and_silence_frees_it",
            "test_a_failure_at_the_connection_is_5xx_and_passes",
            "test_a_games_http_route_answers_503_while_the_database_is_down",
            "test_a_socket_that_drops_while_its_login_is_checked_can_join_again",
        ],
        "It reaches into an object of one process",
    ),
}
"""The protocol tests that cannot apply to several processes, and why."""
NEEDS_FOLDER = {"test_locations_leave_the_disk_within_a_minute_of_the_rooms_closing"}


@contextlib.asynccontextmanager
async def workers(bundles, settings, count=2, apart=False):
    """They share a port, unless a test has to choose among them. Each waits for the others, so they start together."""
    settings, stop = structs.replace(settings, workers=count), asyncio.Event()

    async def run(worker, started):
        try:
            async with running(bundles, settings, worker=worker) as server:
                started.set_result(server)
                await stop.wait()
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    with prepared(settings) as given, contextlib.ExitStack() as stack:
        for worker in given if apart else ():
            worker.sockets["--port"] = stack.enter_context(bind("127.0.0.1", 0))
        starts = [asyncio.get_running_loop().create_future() for _ in given]
        tasks = [asyncio.create_task(run(*pair)) for pair in zip(given, starts, strict=True)]
        try:
            yield await asyncio.gather(*starts)
        finally:
            stop.set()
            await asyncio.gather(*tasks)


@contextlib.asynccontextmanager
async def nodes(bundles, settings, count=3):
    async with contextlib.AsyncExitStack() as stack:
        yield [await stack.enter_async_context(running(bundles, settings)) for _ in range(count)]


def as_one(servers, url):
    """The leader, as a test that looks into a single server expects it. Its TCP ports are another node's."""
    first, ports = servers[0], servers[-1].matching
    matching = structs.replace(first.matching, match_port=ports.match_port, game_server_port=ports.game_server_port)
    return structs.replace(first, url=url, rooms=_AllRooms(servers), matching=matching)


class _AllRooms:
    def __init__(self, servers):
        self._first = servers[0].rooms
        self.hosts = ChainMap(*(server.rooms.hosts for server in servers))

    def __getattr__(self, name):
        return getattr(self._first, name)
