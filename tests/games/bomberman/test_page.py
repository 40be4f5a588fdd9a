from itertools import chain, pairwise
from random import Random
from statistics import median

from playwright.async_api import expect

from rumpus.games.bomberman import worlds
from rumpus.games.bomberman.pieces import Bomb
from rumpus.games.bomberman.walking import Body, Obstacles
from tests.browser import press, read, room_until

SMALL = {"viewport": {"width": 700, "height": 480}}

# A name is drawn over each bomber in every frame, which shows where the page put it.
RECORD_NAMES = """() => {
    globalThis.drawn = [];
    const fillText = CanvasRenderingContext2D.prototype.fillText;
    CanvasRenderingContext2D.prototype.fillText = function (name, x, y) {
        const server = rumpus.room.public.positions[0];
        drawn.push({ name, x, server, at: document.timeline.currentTime / 1000 });
        fillText.call(this, name, x, y);
    };
}"""


def running_game(server):
    (host,) = server.rooms.hosts.values()
    return host.machine.core.game


async def test_a_newcomer_gets_a_small_arena_and_a_countdown_by_every_way_in(serve, browser):
    server = await serve("bomberman", options={"bomberman": {"close_after": 77}})
    page = await browser.open(server.url, phone=True, viewport={"width": 360, "height": 640})

    async def chosen():
        code = await room_until(page, "room => room.code")
        options = server.rooms.hosts[code].machine.core.game.options
        await read(page, "room => room.leave()")
        await page.goto(f"{server.url}/#/")
        return options.size, options.countdown, options.close_after

    await press(page, "Play with bots")
    await expect(page.locator(".bm-roster li")).to_have_count(4)
    assert await chosen() == (13, 3, 77)
    await press(page, "With friends")
    await press(page, "Create room")
    await page.locator(".shell").wait_for()
    watcher = await browser.join(page, watch=True, phone=True, viewport=page.viewport_size)
    for one in (page, watcher):
        await expect(one.locator(".shell-audience")).to_be_visible()
        assert await one.locator(".shell-bar h1").evaluate("title => title.scrollWidth <= title.clientWidth")
    assert await chosen() == (13, 3, 77)
    await press(page, "Find a match")
    await expect(page.get_by_role("dialog")).to_be_visible()
    assert await page.evaluate("rumpus.ticket.options") == {
        "size": 13,
        "countdown": 3,
        "extra_bonuses": True,
        "grace": 15,
    }


async def test_two_people_and_two_bots_play_to_the_end_through_a_reload(serve, browser):
    server = await serve(
        "bomberman", options={"bomberman": {"grace": 60, "size": 32, "countdown": 0, "close_after": 600}}
    )
    ann = await browser.host(server.url, "bomberman", name="<img src=x>", **SMALL)
    bob = await browser.join(ann, phone=True)
    await browser.start(ann, bob, bots=2)
    await expect(bob.locator(".bm-roster bdi")).to_have_text(["<img src=x>", "Bob", "Bot 1", "Bot 2"])

    await ann.keyboard.down("ArrowRight")
    await room_until(bob, "room => room.public.positions[0] > 1")
    await ann.keyboard.up("ArrowRight")
    await ann.reload()
    await ann.locator(".bm-arena").wait_for()
    await ann.keyboard.down("KeyA")
    await room_until(bob, "room => room.public.positions[0] === 0.375")
    await ann.keyboard.up("KeyA")

    stick = await bob.locator(".bm-stick").bounding_box()
    fingers = await bob.context.new_cdp_session(bob)
    top = {"x": stick["x"] + stick["width"] / 2, "y": stick["y"] + 10}
    await fingers.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [top]})
    await room_until(ann, "room => room.public.positions[3] < 31")
    await fingers.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    await bob.get_by_label("Drop a bomb").tap()
    await ann.keyboard.press("Space")
    await expect(ann.locator(".bm-roster .out:nth-child(-n + 2)")).to_have_count(2)
    assert await read(ann, "room => room.public.bombers.slice(0, 2).map((bomber) => bomber.score < 0)") == [True, True]

    # The walls now close in on the bots: spare the test all but their last seconds.
    game, order = running_game(server), worlds.inward(32)
    game.tiles = worlds.with_tile(game.tiles, chain(*order[:-1]), "#")
    game.closes_at = game.tick - worlds.CLOSING_PACE * (len(order) - 3)
    game.clear_cached()
    for body in game.bodies[2:]:
        body.x = body.y = 15.5
    for page in (ann, bob):
        await expect(page.get_by_label("Results").locator("li")).to_have_count(4)
        await press(page, "Rematch")
    await expect(ann.locator(".bm-roster .out")).to_have_count(0)


async def test_movement_is_prompt_and_smooth_through_100_ms_of_delay(serve, browser, proxy):
    server = await serve("bomberman", options={"bomberman": {"size": 13, "world": "classic", "countdown": 0}})
    slow = await proxy(server.url, delay=0.05)
    ann = await browser.host(slow.url, "bomberman", **SMALL)
    bob = await browser.join(ann, **SMALL)
    await browser.start(ann, bob)
    running_game(server).tiles = ("." * 13,) * 13
    running_game(server).clear_cached()
    for page in (ann, bob):
        await room_until(page, "room => !room.public.tiles.join('').includes('#')")
        await page.evaluate(RECORD_NAMES)
        await room_until(page, "room => drawn.length")

    await ann.keyboard.down("ArrowRight")
    await room_until(bob, "room => room.public.positions[0] === 12.625")
    await ann.keyboard.up("ArrowRight")
    for page in (ann, bob):
        await room_until(page, "room => drawn.filter((one) => one.server === 12.625).length > 40")

    for page, name in ((ann, "You"), (bob, "Ann")):
        frames = [frame for frame in await page.evaluate("drawn") if frame["name"] == name]
        start, tile = frames[0]["x"], (frames[-1]["x"] - frames[0]["x"]) / 12.125
        for frame in frames:
            frame["x"] = 0.5 + (frame["x"] - start) / tile
        walking = [frame for frame in frames if 1.5 < frame["x"] < 11.5]
        speeds = [(b["x"] - a["x"]) / (b["at"] - a["at"]) for a, b in pairwise(walking)]
        lead = median(frame["x"] - frame["server"] for frame in walking)
        # Drawing each position as it arrives would give a median of 0, 2.25 or 4.5 tiles a second.
        assert 2.6 < median(speeds) < 3.4
        # One's own bomber is a round trip ahead of the server's word, and the others are a little behind it.
        assert lead > 0.2 if page is ann else lead < 0


async def test_the_page_walks_and_expects_walls_exactly_as_the_server_does(serve, browser):
    page = await browser.open((await serve("bomberman")).url, **SMALL)
    random = Random(1)
    tiles = tuple(row.replace("+", ".") for row in worlds.generate("courtyard", 15, random))
    obstacles, body = Obstacles(tiles, [Bomb(1, 2, 0, 1, 1, 1)]), Body(0.5, 0.5)
    walks, ends = [], []
    for _ in range(2000):
        body.dx, body.dy = random.randint(-1, 1), random.randint(-1, 1)
        speed, ticks = random.choice([3, 3.5, 4, 4.5, 5, 5.5, 6]), random.randint(1, 20)
        walks.append([{"x": body.x, "y": body.y}, body.dx, body.dy, speed, ticks])
        for _ in range(ticks):
            body.walk(obstacles, speed)
        ends.append({"x": body.x, "y": body.y})
    order = [(cell, fall) for fall, cells in enumerate(worlds.inward(15)) for cell in cells]
    assert await page.evaluate(
        """async ([view, walks, cells]) => {
            const { walk } = await import("/games/bomberman/walking.js");
            const { walledAt } = await import("/games/bomberman/pieces.js");
            return [walks.map((one) => walk(view, ...one)), cells.map((cell) => walledAt(view, ...cell))];
        }""",
        [{"tiles": tiles, "bombs": [{"x": 2, "y": 0}], "closes_at": 0}, walks, [cell for cell, _ in order]],
    ) == [ends, [fall * worlds.CLOSING_PACE for _, fall in order]]
