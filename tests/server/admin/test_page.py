from playwright.async_api import expect

from tests.browser import press
from tests.native import Native

MARKUP = "<img src=x onerror=alert(1)>"


async def test_an_operator_signs_in_looks_around_kicks_and_closes(server, admin, node, browser):
    ann = await Native.enter(node, server, "create", game="vault", name="Ann")
    rude = await Native.enter(node, server, "join", room=ann.room, name=MARKUP)
    await rude.act("bury", text=f"</pre>{MARKUP}")
    await (await Native.connect(node, server)).ok("queue", game="duel")

    browser.allow("status of 401")
    page = await browser.open(f"{server.url}/admin#room/{ann.room}")
    for wrong in ("a guess", "guess"):
        await page.get_by_label("Admin token").fill(wrong)
        await press(page, "Sign in")
        await expect(page.get_by_role("alert")).to_have_text("That is not the admin token.")
    assert "Ann" not in await page.content()
    await page.get_by_label("Admin token").fill(f" {admin.token} ")
    await press(page, "Sign in")

    await expect(page.locator("pre")).to_contain_text(f'"secret": "</pre>{MARKUP}"')
    await expect(page.locator("pre")).to_contain_text('"big": 9223372036854775807')
    await expect(page.get_by_role("row").filter(has_text="bury")).to_contain_text(MARKUP)
    assert await page.locator("main img").count() == 0
    await ann.act("bury", text="fresh")
    await expect(page.locator("pre")).to_contain_text("fresh")

    await page.get_by_role("link", name="Overview").click()
    connections = page.locator("figure", has_text="Connections")
    await expect(connections.locator("output")).to_have_text("3")
    await Native.connect(node, server)
    await expect(connections.locator("output")).to_have_text("4")
    assert "L" in await connections.locator(".line").get_attribute("d")

    await page.get_by_role("link", name="Queues").click()
    await expect(page.get_by_role("cell", name="duel")).to_be_visible()

    await page.get_by_role("link", name="Players").click()
    await page.get_by_label("Find players").fill("IMG")
    await expect(page.get_by_text("Showing 1 of 1")).to_be_visible()
    await press(page, f"Kick {MARKUP}")
    await expect(page.get_by_role("dialog")).to_contain_text(MARKUP)
    await press(page.get_by_role("dialog"), "Kick")
    assert (await rude.client.next("ended"))["reason"] == "kicked"

    await page.reload()
    await page.get_by_role("link", name="Rooms").click()
    await page.get_by_role("link", name=ann.room).click()
    await press(page, "Close room")
    browser.allow("status of 404")
    await press(page.get_by_role("dialog"), "Close")
    assert (await ann.client.next("ended"))["reason"] == "closed"
    await expect(page.get_by_text("None just now.")).to_be_visible()

    await press(page, "Sign out")
    await page.reload()
    await expect(page.get_by_label("Admin token")).to_be_visible()
    await expect(page.locator("main")).to_be_empty()
