"""The example in docs/protocols/cards.md: a second game needs only its own play channel."""

import pytest

from rumpus import Bundle, Game, Lobby, Player, Refused, Room, Struct, action
from rumpus.cards import CardTable, card_route, on
from tests.protocols.cards.player import CardPlayer, seat_all, start


class Laid(Struct):
    seat: int
    card: str


class HighCard(Game):
    lobby = Lobby(seats=2, unique_names=True)
    hands: list[list[str]] = []
    pile: list[str] = []

    def on_start(self, room: Room) -> None:
        cards = room.random.sample([f"{rank}S" for rank in range(2, 10)], 4)
        self.hands = [sorted(cards[:2]), sorted(cards[2:])]

    @action
    def lay(self, room: Room, player: Player, card: str) -> None:
        if player.seat != len(self.pile) or card not in self.hands[player.seat]:
            raise Refused("not_allowed")
        self.hands[player.seat].remove(card)
        self.pile.append(card)
        room.emit(Laid(player.seat, card))
        room.emit(Laid(player.seat, self.hands[player.seat][0]), to=player)
        if len(self.pile) == 2:
            room.finish(winners=[room.players[self.pile.index(max(self.pile))]])

    def view(self, room: Room) -> list[str]:
        return self.pile

    def private_view(self, room: Room, player: Player) -> list[str]:
        return self.hands[player.seat] if self.hands else []


class Lay(Struct):
    card: str


class HighCardTable(CardTable):
    game = HighCard

    @on("play-lay")
    def lay(self, player: Player, request: Lay) -> None:
        self.act(player.id, HighCard.lay, card=request.card)

    def hand(self, player: Player) -> list[str]:
        return self.private_view(player.id)

    def turn(self) -> int | None:
        return len(self.view) if self.room.playing else None

    def describe(self, event: object) -> None:
        if isinstance(event, Laid):
            self.log("LAY", self.name_at(event.seat), event.card)


bundle = Bundle("highcard", HighCard, routes=[card_route("highcard", HighCardTable)])


@pytest.mark.parametrize(("namespace", "more"), [("/highcard", {}), ("/", {"type": "highcard"})])
async def test_it_is_played_beside_literature(node, serve, namespace, more):
    server = await serve(bundle, "literature")
    ann, bo = [await CardPlayer.connect(node, server, namespace) for _ in range(2)]
    await ann.create("Ann", **more)
    assert ann.code.startswith("highcard:")
    assert [seat["name"] for seat in (await bo.probe(ann.code))["data"]] == ["Ann", "<Available>"]
    assert (await ann.command("start"))["name"] == "too_few_players"
    await bo.join(ann.code, "Bo", 2)
    await start([ann, bo])
    first, second = ann.me["hand"][0], bo.me["hand"][0]
    assert (await bo.play("play-lay", card=second))["code"] == 403
    assert (await ann.play("play-ask", tpos=2, card=second))["code"] == 400
    assert await ann.play("play-lay", card=first) == {"code": 200, "type": "LAY"}
    await bo.play("play-lay", card=second)
    game = await ann.sees(lambda game: not game["isActive"])
    winner = "Ann" if first > second else "Bo"
    assert game["logs"] == [
        "CREATE:Ann",
        "JOIN:Bo",
        "START",
        f"LAY:Ann:{first}",
        f"LAY:Bo:{second}",
        f"WINNER:{winner}",
    ]


async def test_the_root_means_literature_and_a_pid_moves_between_games(node, serve):
    server = await serve(bundle, "literature")
    ann, bo = await seat_all(node, server, ["Ann", "Bo"], namespace="/")
    assert ann.code.startswith("literature:")
    await (await CardPlayer.connect(node, server, "/highcard")).create("Bo", pid=bo.pid)
    assert (await ann.update("LEAVE"))["pname"] == "Bo"
