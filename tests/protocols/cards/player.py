"""A player on the card table protocol, with a real client."""

from rumpus.games.literature.deck import SET_OF, SETS, lacks
from tests.serving import until

FAST = {"literature": {"bot_pace": 0.1}}


class CardPlayer:
    def __init__(self, client):
        self.client = client
        self.code = self.pid = None

    @classmethod
    async def connect(cls, node, server, namespace="/literature", **options):
        options = {"version": 2, "transports": ["websocket"], **options}
        return cls(await node.socketio(server.url, namespace, **options))

    @property
    def game(self):
        return self._latest("game-data")

    @property
    def me(self):
        return self._latest("player-data")

    async def sees(self, condition):
        await until(lambda: self.game is not None and condition(self.game))
        return self.game

    async def update(self, kind):
        return await self.client.next("game-updates", lambda update: update["type"] == kind)

    async def create(self, name, **more):
        self.client.emit("create", {"name": name, **more})
        created = await self.update("CREATE")
        self.code, self.pid = created.get("gcode"), created.get("pid")
        return created

    async def join(self, code, name, position, **more):
        """Gives LIST, or the error."""
        self.client.emit("join", {"code": code, "name": name, "position": position, **more})
        answer = await self.client.next("game-updates", lambda update: update["type"] == "LIST" or update["code"] > 200)
        if answer["code"] == 200:
            self.code, self.pid = code, answer["pid"]
        return answer

    async def probe(self, code):
        self.client.emit("probe", {"code": code})
        return await self.client.next("game-probe")

    def send(self, channel, /, **fields):
        signature = "fid" if channel in ("play-ask", "play-transfer") else "pid"
        self.client.emit(channel, {"code": self.code, signature: self.pid, **fields})

    async def command(self, channel, /, **fields):
        self.send(channel, **fields)
        return await self.update(channel.upper())

    async def play(self, channel, /, **fields):
        self.send(channel, **fields)
        return await self.client.next(channel)

    def _latest(self, channel):
        return next((event.data["data"] for event in reversed(self.client.received) if event.name == channel), None)


async def seat_all(node, server, names, **options):
    players = [await CardPlayer.connect(node, server, **options) for _ in names]
    await players[0].create(names[0])
    for position, (player, name) in enumerate(zip(players[1:], names[1:], strict=True), 2):
        await player.join(players[0].code, name, position)
    return players


async def start(players):
    await players[0].command("start")
    for player in players:
        await player.sees(lambda game: game["isActive"])
    return players


def legal_asks(hand):
    return [card for name in dict.fromkeys(map(SET_OF.get, hand)) for card in SETS[name] if lacks(hand, card)]


def choose(random, seat, hand, counts):
    """A legal play from one seat's knowledge, as the native action and its args. It declares early, to be quick."""
    team = range(seat % 2, len(counts), 2)
    if not hand:
        return "transfer", {"target": next(mate for mate in team if counts[mate])}
    opponents = [other for other, count in enumerate(counts) if count and other not in team]
    if opponents and legal_asks(hand) and random.random() < 0.7:
        return "ask", {"target": random.choice(opponents), "card": random.choice(legal_asks(hand))}
    return "declare", {"declaration": [SETS[SET_OF[hand[0]]] if mate == seat else [] for mate in team]}


def on_the_wire(action, args):
    """The same play as a channel and its fields."""
    fields = {"tpos": args["target"] + 1} if "target" in args else {}
    return f"play-{action}", fields | {key: value for key, value in args.items() if key != "target"}


async def play_to_the_end(player, random):
    """Reacts to each `game-data`, as the existing clients do. Gives the log."""
    while True:
        game = (await player.client.next("game-data"))["data"]
        if game["logs"][-1].startswith("WINNER:"):
            return game["logs"]
        if game is player.game and game.get("currentTurn") == player.me["position"]:
            counts = [seat["count"] for seat in game["players"]]
            channel, fields = on_the_wire(*choose(random, player.me["position"] - 1, player.me["hand"], counts))
            assert (await player.play(channel, **fields))["code"] == 200


async def play_natively(native, random):
    seat = native.seat["seat"]
    while True:
        view = await native.until(lambda view: view["room"]["result"] or view["public"]["turn"] == seat)
        if view["room"]["result"]:
            return view
        action, args = choose(random, seat, view["private"]["hand"], view["public"]["counts"])
        await native.act(action, **args)
