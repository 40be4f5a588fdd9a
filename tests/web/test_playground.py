from playwright.async_api import expect

from tests.browser import press
from tests.testing.sink import Sink


def columns(page, *names):
    return [page.get_by_role("article", name=name) for name in names]


async def test_a_game_is_played_to_its_end_across_a_drop_and_a_reload(serve, browser):
    server = await serve("examples/tictactoe")
    page = await browser.open(f"{server.url}/playground?game=TicTacToe")
    ann, bob = columns(page, "Ann", "Bob")
    await expect(bob).to_contain_text("seat 1")

    async def place(who, cell, outcome="turn"):
        await who.get_by_label("cell").fill(str(cell))
        await press(who, "place")
        await expect(who).to_contain_text(outcome)

    await place(bob, 0, "not_allowed")
    await place(ann, 9, "bad_args")
    await place(ann, 0, "turn1")
    await press(bob, "Drop")
    await press(bob, "Return")
    await expect(bob.get_by_role("button", name="Drop")).to_be_visible()
    await place(bob, 3, "turn0")
    await page.reload()
    await expect(ann).to_contain_text("[0, null, null, 1,")
    for who, cell, outcome in [(ann, 1, "turn1"), (bob, 4, "turn0"), (ann, 2, "[0, 0, 0,")]:
        await place(who, cell, outcome)
    await expect(page.locator("nav")).to_contain_text("1. Ann (won)")
    await press(ann, "Rematch")
    await press(bob, "Rematch")
    await expect(page.locator(".phase")).to_have_text("playing")


async def test_forms_follow_the_types_and_each_column_sees_only_its_own(serve, browser):
    server = await serve(Sink)
    page = await browser.open(f"{server.url}/playground/?game=<b>nope</b>")
    await expect(page.get_by_role("alert")).to_contain_text("There is no game <b>nope</b>")
    await press(page, "New room")
    ann, bob, cy = columns(page, "Ann", "Bob", "Cy")
    await expect(bob).to_contain_text("<b>Bob</b>")
    await expect(bob).not_to_contain_text("<b>Ann</b>")
    await press(page, "Add spectator")
    await expect(cy).to_contain_text("spectator")
    await expect(cy).not_to_contain_text("secret")

    pick = ann.get_by_role("form", name="pick")
    await pick.get_by_label("suit").select_option("hearts")
    await pick.get_by_label("cells 1").fill("4")
    await press(pick, "Add to cells")
    await pick.get_by_label("cells 2").fill("8")
    await pick.get_by_label("No side").uncheck()
    await pick.get_by_label("side", exact=True).select_option("right")
    await pick.get_by_label("loud").check()
    await press(pick, "pick")
    await expect(pick).to_contain_text('gave ["hearts", [4, 8], "right", true]')
    await expect(cy.get_by_role("list", name="Events")).to_contain_text("picked")

    await ann.get_by_label("shape").fill("circle")
    await press(ann, "draw")
    await expect(ann).to_contain_text("shape is not JSON")
    await press(cy, "add")
    await expect(cy).to_contain_text("not_seated")
    await press(bob, "Leave")
    await expect(page.locator("nav")).to_contain_text("1 of 4 seats")
