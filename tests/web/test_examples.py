from playwright.async_api import expect

from tests.browser import press, read, room_until


async def test_a_shared_screen_shows_the_party_drawing_that_a_phone_guesses(serve, browser):
    screen = await browser.open((await serve("examples/party")).url)
    await press(screen, "With friends")
    await screen.get_by_label("shared screen").check()
    await press(screen, "Create room")
    await expect(screen.get_by_text("Take your seats")).to_be_visible()
    ann = await browser.join(screen, name="Ann")
    bob = await browser.join(screen, phone=True)
    await browser.start(screen, ann, bob)

    await ann.get_by_role("img", name="The drawing").click()
    await expect(screen.locator(".shell-stage path")).to_have_attribute("d", "M500,500L500,500")
    word = await read(ann, "room => room.private")
    await expect(ann.get_by_role("heading", name=f"Draw “{word}”")).to_be_visible()
    await bob.get_by_label("Your guess").fill("<i>cat")
    await press(bob, "Guess")
    await expect(screen.get_by_text("Bob guessed “<i>cat”")).to_be_visible()
    await bob.get_by_label("Your guess").fill(word.upper())
    await press(bob, "Guess")
    await expect(screen.get_by_text("Bob: 2")).to_be_visible()


async def test_the_arena_is_steered_by_arrows_but_not_from_the_chat(serve, browser):
    page = await browser.open((await serve("examples/arena")).url, name="Ann")
    await press(page, "Find a match")
    blob = page.locator(".shell-stage circle")
    x, y = await room_until(page, "room => room.private?.[room.id]")
    await expect(blob).to_have_attribute("cx", str(x))

    await press(page, "Chat")
    await page.keyboard.down("ArrowDown" if y < 1000 else "ArrowUp")
    await page.keyboard.press("Escape")
    await page.keyboard.down("ArrowRight" if x < 1000 else "ArrowLeft")
    await expect(blob).not_to_have_attribute("cx", str(x))
    await expect(blob).to_have_attribute("cy", str(y))

    # The key's release would go to another window.
    steered = "room => { const sent = []; room.on('pending', (all) => sent.push(all.at(-1)?.args)); "
    assert await read(page, steered + "dispatchEvent(new Event('blur')); return sent }") == [{"dx": 0, "dy": 0}]
