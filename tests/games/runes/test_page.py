from playwright.async_api import expect

from tests.browser import press, read, room_until

PATIENT = {"maxResponseTime": 600, "sidesTime": 600, "grace": 600}
KEYS = {"Red": "1", "Green": "2", "Yellow": "3", "Pink": "4", "Cylinder": "q", "Torus": "w", "Box": "e", "Sphere": "r"}
MARKUP = "<img src=x onerror=alert(1)>"


async def on_the_cube(solver, turn):
    await room_until(solver, f"room => room.public.turn === {turn}")
    color, shape = (await solver.locator(".runes-wanted").text_content()).split()
    return color, shape.title()


async def hinted(explorer, turn):
    await room_until(explorer, f"({{public: v}}) => v.turn === {turn} && v.hint.value && v.hint.color")
    await explorer.locator(".runes-field").wait_for()
    color, shape = await explorer.locator(".runes-clue b").all_text_contents()
    return f"{color} {shape.lower()}"


async def test_two_people_play_to_the_end_through_a_reload(serve, browser):
    server = await serve("runes", options={"runes": PATIENT | {"count": 2, "eachSideCount": 2}})
    solver = await browser.host(server.url, "runes", reduced_motion="reduce")
    explorer = await browser.join(solver, name=MARKUP, phone=True, reduced_motion="reduce")
    await browser.start(solver, explorer)
    await expect(solver.locator(".runes-heading p")).to_have_text(f"Describe the rune to {MARKUP}")

    color, _ = await on_the_cube(solver, 1)
    await press(explorer, "Pink box" if color == "Red" else "Red box")
    await expect(solver.locator(".runes-news")).to_contain_text(f"Wrong rune. It was the {color.lower()}")
    for turn in range(2, 6):
        for word in await on_the_cube(solver, turn):
            await press(solver, word)
        if turn == 4:
            address = explorer.url
            await explorer.goto("about:blank")
            await expect(solver.locator(".runes-news")).to_contain_text("Clocks paused")
            await explorer.goto(address)
            await solver.reload()
            await expect(explorer.get_by_role("img", name="The map: 1 of 2 sides open")).to_be_visible()
            assert await read(explorer, "room => room.private") == {"role": "explorer", "rune": None}
            assert await explorer.locator(".shell-stage").evaluate("stage => stage.scrollWidth <= stage.clientWidth")
        await press(explorer, await hinted(explorer, turn))
    for page in (solver, explorer):
        await expect(page.get_by_role("heading", name="The way out is open")).to_be_visible()
        await expect(page.locator(".runes-fold.open")).to_have_count(2)


async def test_one_person_plays_both_roles_with_a_bot_by_keyboard(serve, browser):
    server = await serve("runes", options={"runes": PATIENT | {"count": 1, "eachSideCount": 2}})
    page = await browser.against_bots(server.url, "runes", reduced_motion="reduce")
    for word in await on_the_cube(page, 1):
        await page.keyboard.press(KEYS[word])
    await expect(page.locator(".runes-fold.open")).to_have_count(1)

    await press(page, "Restart as explorer")
    await expect(page.get_by_role("heading", name="You are the explorer")).to_be_visible()
    for turn in (3, 4):
        await page.reload()
        wanted = await hinted(page, turn)
        row, column = divmod((await page.locator(".runes-field button").all_text_contents()).index(wanted), 4)
        for key in ["ArrowRight"] * (1 + column) + ["ArrowDown"] * row + ["Enter"]:
            await page.keyboard.press(key)
        await room_until(page, f"room => room.public.turn > {turn}")
    await expect(page.get_by_role("heading", name="The way out is open")).to_be_visible()
    await press(page, "Rematch")
    await expect(page.get_by_role("heading", name="You are the solver")).to_be_visible()
