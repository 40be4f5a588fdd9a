from tests.native import Native

TICTACTOE = "examples/tictactoe/game.py"


async def test_a_few_spectators_are_counted_exactly_and_a_crowd_is_not_told_of_each_arrival(serve, node):
    server = await serve(TICTACTOE)
    ann = await Native.enter(node, server, "create", game="tictactoe")
    crowd, counts = [], []

    async def count():
        await ann.ok("time")
        counts.append(ann.view["room"]["spectators"])
        assert abs(counts[-1] - len(crowd)) <= 0.05 * counts[-1]
        assert counts[-1] == len(crowd) or len(crowd) >= 20

    for _ in range(50):
        crowd.append(await Native.enter(node, server, "join", room=ann.room, spectate=True))
        await count()
    assert len(set(counts[20:])) <= 15
    assert crowd[-1].view["room"] == ann.view["room"]
    while crowd:
        await crowd.pop().ok("leave")
        await count()
