import httpx
import pytest
from starlette.applications import Starlette

from rumpus.server.accounts import AccountService, AccountSettings
from rumpus.wire.settings import WireSettings
from rumpus.wire.trust import Trust
from tests.postgres import postgres, postgres_url
from tests.store.databases import db, location, other_db

__all__ = ["db", "location", "other_db", "postgres", "postgres_url"]

ORIGIN = "http://rumpus.test"


class Site:
    """An account service, and browsers that call it in this process."""

    def __init__(self, db, **settings):
        trust = Trust(WireSettings(origins=("https://listed.test",)))
        self.service = AccountService(db, AccountSettings(**settings), trust.of_scope)
        self._app = Starlette(routes=self.service.routes)

    def browser(self, address="127.0.0.1"):
        return httpx.AsyncClient(transport=httpx.ASGITransport(self._app, client=(address, 1)), base_url=ORIGIN)

    async def member(self, login, address="127.0.0.1", **fields):
        """A browser that has registered, with the account's `id` and `token`."""
        browser = self.browser(address)
        answer = await browser.put("/api/user", json={"login": login, "password": "secret", **fields})
        assert answer.status_code == 200, answer.text
        browser.id, browser.token = answer.json()["id"], answer.json()["token"]
        return browser

    async def log_in(self, login, password, address="127.0.0.1"):
        return await self.browser(address).put("/api/session", json={"login": login, "password": password})


@pytest.fixture
def make_site():
    return Site


@pytest.fixture
def site(db):
    return Site(db)
