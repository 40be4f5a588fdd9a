import io

from PIL import Image
from playwright.async_api import expect

from rumpus.server import Identity
from tests.browser import press
from tests.web.tictactoe import GAME, card, first_wins, results


async def enter(page, button, password):
    await page.get_by_label("Login").fill("Ann & Co")
    await page.get_by_label("Password").fill(password)
    await press(page, button)


async def test_an_account_moves_its_game_to_another_device_and_is_ranked(serve, browser):
    browser.allow("status of 401.*/api/session")
    url = (await serve(GAME)).url
    desk = await browser.open(url)
    await desk.get_by_role("link", name="Log in").click()
    await enter(desk, "Create an account", "open sesame")
    await press(card(desk), "With friends")
    await press(desk, "Create room")
    await expect(desk.get_by_text("Ann & Co", exact=True).first).to_be_visible()
    await expect(desk.get_by_text("Take your seats")).to_be_visible()
    bob = await browser.join(desk)

    phone = await browser.open(f"{url}/#/account", phone=True)
    await enter(phone, "Log in", "open barley")
    await expect(phone.get_by_role("alert")).to_contain_text("password")
    await enter(phone, "Log in", "open sesame")
    await press(phone.get_by_role("region", name="Your games"), "Return")
    await expect(desk.get_by_role("heading", name="Open somewhere else")).to_be_visible()
    await first_wins(phone, bob)
    await press(results(phone), "All games")

    await phone.get_by_role("link", name="Leaderboards").click()
    await phone.get_by_role("link", name="Tic Tac Toe").click()
    await expect(phone.locator("tr[aria-current=true] bdi")).to_have_text("Ann & Co")
    await phone.get_by_role("link", name="Ann & Co").click()
    await expect(phone.get_by_role("region", name="Recent games")).to_contain_text("with BobWon")

    Image.new("RGB", (8, 8), "red").save(picture := io.BytesIO(), "PNG")
    upload = {"name": "me.png", "mimeType": "image/png", "buffer": picture.getvalue()}
    await phone.locator("input[type=file]").set_input_files(upload)
    await expect(phone.locator(".site-portrait img")).to_have_js_property("naturalWidth", 8)
    await phone.get_by_label("Current password").fill("open sesame")
    await phone.get_by_label("New password").fill("open barley")
    await press(phone, "Change password")
    await expect(phone.locator("#toasts")).to_contain_text("Your password is changed")

    await press(phone, "Log out")
    await phone.get_by_title("Change your name, or log in").click()
    await enter(phone, "Log in", "open barley")
    await expect(card(phone)).to_be_visible()
    await phone.get_by_role("link", name="Ann & Co").click()
    await press(phone, "Delete account")
    await press(phone, "Delete it")
    await expect(phone.get_by_title("Change your name, or log in")).to_be_visible()


def by_cookie(handshake):
    return Identity(7, "Ann") if handshake.cookies.get("shop") == "ann" else None


async def test_the_lobby_offers_no_login_beside_the_operators_own(serve, browser):
    url = (await serve(GAME, login=f"{__name__}:by_cookie")).url
    page = await browser.open(url)
    await expect(card(page)).to_be_visible()
    await expect(page.get_by_role("link", name="Log in")).to_have_count(0)
    await page.get_by_title("Change your name", exact=True).click()
    await expect(page.get_by_role("button")).to_have_text(["Save name"])

    await page.context.add_cookies([{"name": "shop", "value": "ann", "url": url}])
    await page.reload()
    await expect(page.get_by_role("heading", name="Ann")).to_be_visible()
    await expect(page.get_by_role("region", name="Recent games")).to_be_visible()
    await expect(page.get_by_role("button")).to_have_count(0)
