from tests.native import Native

TICTACTOE = "examples/tictactoe/game.py"


async def test_two_clients_play_to_a_win_and_then_a_rematch(launch, node):
    server = await launch(TICTACTOE)
    ann = await Native.enter(node, server, "create", game=" TicTacToe", name="Ann")
    bo = await Native.enter(node, server, "join", room=ann.room.lower(), name="Bo")
    assert await bo.refusal("act", name="place", args={"cell": 0}) == "not_allowed"
    for player, cell in [(ann, 0), (bo, 3), (ann, 1), (bo, 4), (ann, 2)]:
        await player.act("place", cell=cell)
        assert player.view["public"]["cells"][cell] == player.seat["seat"]
    assert [(place["name"], place["won"]) for place in ann.view["room"]["result"]] == [("Ann", True), ("Bo", False)]
    await ann.ok("rematch")
    await bo.ok("rematch")
    assert (bo.view["room"]["phase"], bo.view["public"]["cells"]) == ("playing", [None] * 9)
    assert await server.stop() == 0
    assert server.log.read_text() == ""


async def test_a_bot_answers_a_move(serve, node):
    ann = await Native.enter(node, await serve(TICTACTOE), "create", game="tictactoe")
    await ann.ok("add_bot")
    await ann.act("place", cell=4)
    assert (await ann.until(lambda view: view["public"]["turn"] == 0))["public"]["cells"].count(1) == 1


async def test_relay_reaches_every_seat(serve, node):
    server = await serve("relay")
    ann = await Native.enter(node, server, "join", game="relay")
    bo = await Native.enter(node, server, "join", game="relay")
    await ann.act("send", data={"x": [1, None, "你好"]})
    assert await ann.event("message") == await bo.event("message") == {"x": [1, None, "你好"]}
