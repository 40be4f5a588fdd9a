"""The service as connections in other processes would use it: with nothing shared but encoded messages."""

import asyncio
import re
from functools import reduce
from operator import or_
from pathlib import Path

from msgspec import msgpack

from rumpus import Matchmaking
from rumpus.matchmaking import inputs, outputs
from rumpus.protocols.match.game_servers import GameServerLine
from rumpus.protocols.match.lines import Lines
from rumpus.protocols.match.players import MatchPlayer
from rumpus.protocols.match.service import MatchService
from rumpus.protocols.switchboard import Protocols
from rumpus.store.database import Unavailable
from tests.matchmaking.harness import DUEL, leftovers
from tests.serving import until


def carried(message, *bases):
    kinds = reduce(or_, [kind for base in bases for kind in base.__subclasses__()])
    return msgpack.decode(msgpack.encode(message), type=kinds)


class Cluster:
    def __init__(self, server, accounts=None):
        self.service = MatchService(server.rooms, accounts, lambda game: Matchmaking(), self._deliver)
        self.nodes = [Lines(self._submit), Lines(self._submit)]
        self.heard = {}

    def connect(self, node, account=None):
        heard = []
        who = inputs.Entrant(self.nodes[node].open(heard.append), account=account)
        self.heard[who] = heard
        return who

    def queue(self, who):
        self._submit(inputs.Queue("tictactoe", DUEL, who=who))

    def _submit(self, given):
        self.service.submit(carried(given, inputs.Request, inputs.News))

    def _deliver(self, notice):
        for node in self.nodes:
            node.deliver(carried(notice, outputs.Notice))


class SlowAccounts:
    def __init__(self, accounts):
        self.accounts = accounts
        self.go = asyncio.Event()
        self.down = False

    async def rating(self, account, game):
        await self.go.wait()
        if self.down:
            raise Unavailable("The database is down.")
        return await self.accounts.rating(account, game)


async def test_connections_of_two_processes_are_matched(serve):
    cluster = Cluster(await serve("examples/tictactoe"))
    pair = [cluster.connect(node) for node in (0, 1)]
    for who in pair:
        cluster.queue(who)
    await until(lambda: all(len(cluster.heard[who]) == 2 for who in pair))
    first, second = [cluster.heard[who][1] for who in pair]
    assert (first.room, {first.seat, second.seat}) == (second.room, {0, 1})


async def test_a_drop_while_ratings_are_read_leaves_no_ticket(serve):
    server = await serve("examples/tictactoe")
    cluster = Cluster(server, accounts := SlowAccounts(server.accounts))
    ann = cluster.connect(0, account=1)
    for _ in range(70):
        cluster.queue(ann)
    assert [answer.refusal for answer in cluster.heard[ann]] == ["too_fast"] * 5
    cluster.nodes[0].submit(inputs.PlayerGone(ann.id))
    accounts.go.set()
    await until(lambda: len(cluster.heard[ann]) == 70)
    assert leftovers(cluster.service.core) == []
    assert cluster.service._held == {}


async def test_with_the_database_down_a_request_is_refused_and_can_be_repeated(serve):
    server = await serve("examples/tictactoe")
    cluster = Cluster(server, accounts := SlowAccounts(server.accounts))
    ann = cluster.connect(0, account=1)
    accounts.go.set()
    for refusal in ("unavailable", None):
        accounts.down = refusal is not None
        cluster.queue(ann)
        await until(lambda: cluster.heard[ann])
        assert cluster.heard[ann].pop().refusal == refusal
    cluster.service.close()


async def test_a_drop_while_the_room_opens_frees_the_seat_at_once(serve):
    server = await serve("examples/tictactoe")
    cluster = Cluster(server)
    ann, bob = cluster.connect(0), cluster.connect(1)
    cluster.queue(ann)
    cluster.queue(bob)
    cluster.nodes[1].submit(inputs.PlayerGone(bob.id))
    await until(lambda: len(cluster.heard[ann]) == 2)
    assert cluster.heard[ann][1].room not in server.rooms.hosts


async def test_the_manual_lists_every_event_and_the_tests_use_each(serve):
    context = (await serve("relay")).context
    manual = await asyncio.to_thread(Path("docs/protocols/match.md").read_text)
    listed = {(way, name) for way, name in re.findall(r"^\| (in|out) \| `(\w+)` \|", manual, re.MULTILINE)}
    handled = {name for route in (MatchPlayer, GameServerLine) for name in Protocols(context, [route]).handlers}
    assert {name for way, name in listed if way == "in"} == handled
    tests = await asyncio.to_thread(lambda: "".join(path.read_text() for path in Path(__file__).parent.glob("*.py")))
    assert [name for _, name in listed if f'"{name}"' not in tests] == []
