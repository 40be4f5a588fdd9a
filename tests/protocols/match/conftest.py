import pytest

from rumpus.protocols.match.settings import GameServerSettings, MatchSettings
from tests.protocols.match.clients import KEY, Tcp


@pytest.fixture
async def tcp(serve):
    """`await tcp(port)` connects, and the client is closed before its server is."""
    clients = []

    async def connect(port):
        clients.append(await Tcp.connect(port))
        return clients[-1]

    yield connect
    for client in clients:
        await client.drop()


@pytest.fixture
def open_server(serve):
    """A server with both TCP ports open."""

    async def start(*games, rules=None, **settings):
        match, game_server = MatchSettings(port=0, rules=rules), GameServerSettings(key=KEY, port=0)
        return await serve(*games or ["examples/tictactoe"], match=match, game_server=game_server, **settings)

    return start


@pytest.fixture
def players(tcp):
    async def connect(server, count):
        return [await tcp(server.matching.match_port) for _ in range(count)]

    return connect
