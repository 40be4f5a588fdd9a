from playwright.async_api import expect

from tests.browser import press, read, room_until

TICTACTOE = "examples/tictactoe"


async def mark(page, square):
    await expect(page.get_by_text("Your turn")).to_be_visible()
    await press(page, f"Square {square}: empty")
    await room_until(page, f"room => room.public.cells[{square - 1}] !== null")


async def test_a_newcomer_plays_a_bot_to_the_end_and_again(serve, browser, proxy):
    server = await serve(TICTACTOE)
    page = await browser.against_bots((await proxy(server.url, delay=0.02)).url, "tictactoe")
    while await room_until(page, "room => !room.playing || room.public.turn === 0") and await read(
        page, "room => room.playing"
    ):
        await mark(page, 1 + await read(page, "room => room.public.cells.indexOf(null)"))
    await expect(page.get_by_role("region", name="Results").get_by_role("listitem")).to_have_count(2)
    await press(page, "Rematch")
    await expect(page.get_by_role("button", name="empty")).to_have_count(9)
    await page.reload()
    await mark(page, 5)
    ann = await browser.host(server.url, "tictactoe")
    await browser.start(ann, await browser.join(ann))
