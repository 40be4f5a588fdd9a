import asyncio

from playwright.async_api import expect

from rumpus.games.literature.deck import SET_OF, SETS, lacks
from tests.browser import DESKTOP, press, read, room_until

MY_MOVE = "room => room.info.result ? 'over' : room.public.turn === room.me.seat && !room.pending.length"


async def ask_by_keyboard(page):
    """Checks first that exactly the legal asks are on offer."""
    hand, counts, seat = await read(page, "room => [room.private.hand, room.public.counts, room.me.seat]")
    chosen = await page.locator(".lit-hand [aria-pressed=true]").get_attribute("data-key")
    offered = await page.locator(".lit-wanted button").evaluate_all("buttons => buttons.map((b) => b.dataset.key)")
    assert chosen in map(SET_OF.get, hand)
    assert offered == [card for card in dict.fromkeys(SETS[chosen]) if lacks(hand, card)]
    await expect(page.get_by_role("button", name="Ask ")).to_have_count(sum(map(bool, counts[1 - seat % 2 :: 2])))
    await expect(page.locator(".lit-wanted button").first).to_be_focused()
    for key in ["Enter", *["Tab"] * len(offered), "Enter"]:
        await page.keyboard.press(key)
    return offered[0]


async def declare(page, hands, seat):
    """Peeks at the hands, and names the teammates' cards truly. Gives the set, and whether the team has all of it."""
    name = SET_OF[next(card for hand in hands[seat % 2 :: 2] for card in hand)]
    await press(page, "Declare a set")
    dialog = page.get_by_role("dialog", name="Declare a set")
    await press(dialog, name)
    unnamed = [list(hand) for hand in hands]
    unnamed[seat] = []
    for place, card in enumerate(SETS[name]):
        row = dialog.locator(".lit-naming > div").nth(place)
        if await row.get_by_role("button").count():
            mate = next((mate for mate in range(seat % 2, len(hands), 2) if card in unnamed[mate]), None)
            if mate is not None:
                unnamed[mate].remove(card)
            await (row.get_by_role("button").first if mate is None else row.locator(f"[data-key$=' {mate}']")).click()
    await press(dialog, "Declare")
    return name, sum(SET_OF[card] == name for hand in hands[seat % 2 :: 2] for card in hand) == 6


async def test_two_people_and_four_bots_play_to_the_end_through_a_reload(serve, browser):
    server = await serve("literature", options={"literature": {"bot_pace": 0.1}})
    ann = await browser.host(server.url, "literature", name="<i>Ann</i>", reduced_motion="reduce")
    bob = await browser.join(ann, phone=True, reduced_motion="reduce")
    await browser.start(ann, bob)
    (host,) = server.rooms.hosts.values()
    await expect(ann.locator(".lit-hand .lit-card")).to_have_count(9)
    await expect(bob.locator(".lit-plays")).to_contain_text("<i>Ann</i> is playing")
    assert await bob.locator(".shell-stage").evaluate("stage => stage.scrollWidth <= stage.clientWidth")
    await ann.set_viewport_size({"width": 360, "height": 700})
    await expect(ann.locator(".lit-hand button").first).to_be_in_viewport(ratio=1)
    await ann.set_viewport_size(DESKTOP["viewport"])

    card = await ask_by_keyboard(ann)
    asked = await room_until(bob, "room => room.public.log[0]")
    assert (asked["seat"], asked["target"], asked["card"]) == (0, 1, card)
    await expect(bob.locator(".lit-log")).to_contain_text("<i>Ann</i> took" if asked["hit"] else "<i>Ann</i> asked you")

    hand = await bob.locator(".lit-hand").inner_text()
    await bob.reload()
    await expect(bob.locator(".lit-hand")).to_have_text(hand, use_inner_text=True)

    async def play(page, seat):
        while await room_until(page, MY_MOVE, timeout=90) != "over":
            hands = [list(hand) for hand in host.machine.core.game.hands]
            if not hands[seat]:
                await page.get_by_role("button", name="Pass to").first.click()
            else:
                name, whole = await declare(page, hands, seat)
                await room_until(page, f"room => {name!r} in room.public.won")
                assert host.machine.core.game.won[name] == (seat if whole else 1 - seat)

    await asyncio.gather(play(ann, 0), play(bob, 1))
    winners = "Blue" if sum(host.machine.core.game.scores[::2]) > 4 else "Orange"
    for page in (ann, bob):
        await expect(page.locator(".lit-middle")).to_have_text(f"{winners} wins")
        await expect(page.locator(".lit-sets .won")).to_have_count(9)
