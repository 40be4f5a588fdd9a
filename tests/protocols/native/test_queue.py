from tests.native import Native


async def seated(player):
    """Waits for `matched`, and takes the seat."""
    matched = await player.client.next("matched")
    player.seat = await player.ok("resume", token=matched["token"])
    assert matched == {key: player.seat[key] for key in ("room", "seat", "token")}
    return player


async def test_two_strangers_go_from_the_queue_to_playing(serve, node):
    server = await serve("examples/tictactoe")
    ann, bob = [await Native.connect(node, server, version=version) for version in (4, 2)]
    await ann.ok("queue", game=" TicTacToe ", name="  Ánn ")
    await bob.ok("queue", game="tictactoe")
    await seated(ann)
    assert (await ann.until(lambda view: True))["room"]["phase"] == "lobby"
    await seated(bob)
    view = await ann.until(lambda view: view["room"]["phase"] == "playing")
    assert sorted(player["name"] for player in view["room"]["players"]) == ["Player 1", "Ánn"]
    await (ann if ann.seat["seat"] == 0 else bob).act("place", cell=4)
    assert (await ann.ok("list"))["rooms"] == []
