from playwright.async_api import expect

from rumpus import Bundle, Game, Lobby, Struct, field
from tests.browser import press, read, room_until
from tests.web.tictactoe import GAME, card, first_wins, mark, pair, results

MARKUP = '<img src=x onerror="f()"><b>hi'


async def test_a_newcomer_plays_a_bot_to_the_end_by_keyboard(serve, browser):
    page = await browser.open((await serve(GAME)).url)
    await page.get_by_role("button", name="Rules of Tic Tac Toe").focus()
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("dialog")).to_contain_text("X goes first")
    for key in ("Escape", "Tab", "Enter"):
        await page.keyboard.press(key)
    await expect(page.get_by_text("Your turn")).to_be_visible()

    # The focus has to outlive each redrawing of the board for Tab to reach the last square.
    for square in range(9):
        await page.keyboard.press("Tab")
        await page.keyboard.press("Enter")
        await room_until(page, f"room => !room.playing || room.public.cells[{square}] !== null && !room.public.turn")
        if not await read(page, "room => room.playing"):
            break
    await expect(results(page).get_by_role("listitem")).to_have_count(2)

    await press(page, "Rematch")
    await expect(page.get_by_role("button", name="empty")).to_have_count(9)
    await expect(results(page)).to_be_hidden()


async def test_friends_play_chat_and_rematch_with_markup_in_their_words(serve, browser):
    ann, bob = await pair(browser, (await serve(GAME)).url, name=MARKUP, phone=True)
    await press(bob, "Chat")
    await bob.get_by_role("textbox", name="Message").fill(f"{MARKUP} &amp;")
    await press(bob, "Send")
    await expect(ann.get_by_role("log")).to_have_text(f"{MARKUP} {MARKUP} &amp;")
    await press(bob, "Close the chat")
    await ann.reload()
    await expect(ann.get_by_role("log")).to_have_text(f"{MARKUP} {MARKUP} &amp;")

    await first_wins(ann, bob)
    await expect(results(ann).get_by_role("status")).to_have_text("You win!")
    await expect(results(bob).get_by_role("status")).to_have_text("Ann wins")
    await press(bob, "Rematch")
    await expect(results(ann)).to_contain_text(f"{MARKUP} would like a rematch.")
    await expect(ann.locator("img[src=x]")).to_have_count(0)
    assert await bob.evaluate("document.documentElement.scrollWidth") == bob.viewport_size["width"]

    await press(ann, "Rematch")
    await mark(ann, 9)
    await press(bob, "Leave")
    await press(bob, "Leave the game")
    await expect(card(bob)).to_be_visible()
    await expect(results(ann)).to_contain_text("You win!")

    await press(card(bob), "Play with a bot")
    await expect(bob.locator(".shell-stage")).to_be_visible()
    await expect(bob.locator(".shell-lines")).to_be_empty()


async def test_a_listed_room_with_a_password_is_joined_and_watched(serve, browser):
    url = (await serve(GAME)).url
    ann = await browser.open(url, name="Ann")
    await press(card(ann), "With friends")
    await ann.get_by_label("Password").fill("sesame")
    await ann.get_by_label("List it").check()
    await press(ann, "Create room")
    await expect(ann.get_by_role("img", name="QR code")).not_to_have_js_property("naturalWidth", 0)
    await press(ann, "Sit here")
    code = await room_until(ann, "room => room.me.seat === 1 && room.code")

    bob = await browser.open(url, name="Bob")
    await bob.get_by_label("Room code").fill(f" {code[:3].lower()}-{code[3:]} ")
    await bob.keyboard.press("Enter")
    await press(bob, "Join the game")
    await bob.get_by_label("Password").fill("barley")
    await press(bob, "Join the game")
    await expect(bob.get_by_role("alert")).to_have_text("That is not this room's password.")
    await bob.get_by_label("Password").fill("sesame")
    await press(bob, "Join the game")
    await mark(bob, 5)

    cy = await browser.open(url)
    listed = cy.get_by_role("region", name="Open rooms")
    await expect(listed).to_contain_text("Playing · 2 of 2 seats · Ann")
    await press(listed, "Watch")
    await press(cy, "Just watch")
    await cy.get_by_label("Password").fill("sesame")
    await press(cy, "Just watch")
    await expect(cy.get_by_role("button", name="Square 5: X")).to_be_visible()
    await expect(ann.get_by_text("1 watching")).to_be_visible()

    await press(cy, "Leave")
    await cy.get_by_label("Room code").fill(f" {ann.url}/tictactoe ")
    await cy.keyboard.press("Enter")
    await expect(cy.get_by_text(f"Room {code}")).to_be_visible()


class Options(Struct):
    rounds: int = 3
    sudden_death: bool = False


class Relays(Game):
    lobby = Lobby(seats=4, min_players=2, teams=2, start="ready")
    options: Options = field(default_factory=Options)

    def view(self, room) -> Options:
        return self.options


async def test_a_host_chooses_options_removes_a_player_and_starts_by_readiness(serve, browser, tmp_path):
    (tmp_path / "game.js").write_text("""
        export const teamNames = ["Owls", "Foxes"];
        export function mount(element, room) { element.textContent = JSON.stringify(room.public); }""")
    server = await serve(Bundle("relays", Relays, web=tmp_path), options={"relays": {"rounds": 5}})
    ann = await browser.open(server.url)
    await press(ann, "With friends")
    await expect(ann.get_by_label("Rounds")).to_have_value("5")
    await ann.get_by_label("Sudden death").check()
    await press(ann, "Create room")
    await expect(ann.get_by_role("button", name="Start the game")).to_be_disabled()

    bob = await browser.join(ann)
    await expect(ann.locator("section", has_text="Foxes")).to_contain_text("Bob")
    await press(ann, "Remove Bob")
    await expect(bob.get_by_role("heading", name="You were removed")).to_be_visible()
    await bob.reload()
    await press(bob, "Join the game")
    await press(bob, "I'm ready")
    await press(ann, "I'm ready")
    await expect(bob.locator(".shell-stage")).to_have_text('{"rounds":5,"sudden_death":true}')
