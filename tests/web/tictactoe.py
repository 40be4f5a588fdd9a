"""Plays the example's page as a person would."""

from playwright.async_api import expect

from tests.browser import press, room_until

GAME = "examples/tictactoe"


def card(page):
    return page.get_by_role("article", name="Tic Tac Toe")


def results(page):
    return page.get_by_role("region", name="Results")


async def mark(page, square):
    await expect(page.get_by_text("Your turn")).to_be_visible()
    await press(page, f"Square {square}: empty")
    await room_until(page, f"room => room.public.cells[{square - 1}] !== null")


async def first_wins(first, second):
    for page, square in zip([first, second] * 3, (1, 4, 2, 5, 3), strict=False):
        await mark(page, square)


async def pair(browser, url, **guest):
    ann = await browser.host(url, "tictactoe")
    bob = await browser.join(ann, **guest)
    await browser.start(ann, bob)
    return ann, bob
