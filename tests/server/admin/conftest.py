import httpx
import pytest

from rumpus import Game, Lobby, Player, Room, action
from rumpus.server.admin.settings import AdminSettings

TOKEN = "an-admin-token-long-enough"


class Vault(Game):
    lobby = Lobby(seats=3, start="open")
    secret: str = "buried treasure"
    big: int = 2**63 - 1

    def on_start(self, room: Room) -> None:
        room.after(600, self.rust)

    def rust(self, room: Room) -> None:
        pass

    @action
    def bury(self, room: Room, player: Player, text: str) -> None:
        if text == "fail":
            raise ValueError(text)
        self.secret = text


class Duel(Game):
    lobby = Lobby(seats=2, start="full")


class Pulse(Game):
    lobby = Lobby(seats=2, start="open")
    tick_rate = 50
    cells: dict[tuple[int, int], int] = {}

    def on_tick(self, room: Room, dt: float) -> None:
        self.cells[1, 2] = 3


@pytest.fixture
async def server(serve):
    return await serve(Vault, Duel, Pulse, admin=AdminSettings(token=TOKEN))


@pytest.fixture
async def admin(server):
    async with httpx.AsyncClient(
        base_url=f"{server.url}/admin/api", headers={"Authorization": f"Bearer {TOKEN}"}
    ) as http:
        http.token = TOKEN
        yield http
