import asyncio
import re
import shlex
import sys

from playwright.async_api import expect

from tests.browser import press, room_until
from tests.commands import RUMPUS, run, running
from tests.docs.blocks import blocks

TUTORIAL = "docs/tutorial.md"


def test_the_rules_take_under_sixty_lines():
    (rules,) = [code for _, code in blocks(TUTORIAL) if code.startswith("# game.py\n")]
    assert len(rules.splitlines()) < 60


async def test_the_tutorial_leads_to_a_tested_game_that_plays_in_a_browser(tmp_path, browser):
    folder, said = tmp_path, {}
    for language, code in blocks(TUTORIAL):
        if language != "sh":
            name, continued = re.match(r"\S+ ([\w/.]+)(, continued)?", code).groups()
            (folder / name).write_text(((folder / name).read_text() if continued else "") + code)
            continue
        for line in code.splitlines():
            match shlex.split(line):
                case ["cd", name]:
                    folder /= name
                case ["rumpus", "dev"]:
                    async with running("dev", cwd=folder) as server:
                        await server.serving()
                case ["rumpus", "serve"]:
                    async with running("serve", cwd=folder) as server:
                        await server.serving()
                        said[line] = await play(browser, server.url)
                case [program, *args]:
                    command = {"rumpus": RUMPUS, "pytest": (sys.executable, "-P", "-m", "pytest")}[program]
                    said[line] = await asyncio.to_thread(run, *command, *args, cwd=folder)
    assert "5 passed" in said["pytest"]
    assert "Latency" in said["rumpus load --seconds 3"]
    assert [len(hand) for hand in said["rumpus serve"]] == [5, 5]


async def play(browser, url):
    page = await browser.against_bots(url, "liars")
    await press(page, "1 × 2")
    await expect(page.locator(".shell-stage")).to_contain_text("The bid is 2 ×")
    await press(page, "Liar!")
    shown = await room_until(page, "room => room.public.shown")
    await page.close()
    return shown
