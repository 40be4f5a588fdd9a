import asyncio
import base64
import contextlib
import hashlib
import hmac
import json
import time

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from rumpus.server.accounts import AccountSettings
from tests.store.databases import count, race


@pytest.fixture
async def receiver():
    """Answers with each of `statuses` and then 204. None hangs."""

    async def handle(request):
        server.posts.put_nowait((request.headers, await request.read(), time.time()))
        status = server.statuses.pop(0) if server.statuses else 204
        return web.Response(status=status or await asyncio.Future())

    server = RawTestServer(handle)
    server.posts, server.statuses = asyncio.Queue(), []
    async with server:
        server.url = str(server.make_url("/results"))
        yield server


@contextlib.asynccontextmanager
async def running(*sites):
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(site.service.run()) for site in sites]
        yield
        for task in tasks:
            task.cancel()


async def drained(db):
    async with asyncio.timeout(60):
        while await count(db, "webhooks"):  # noqa: ASYNC110 (a table has no event to wait on)
            await asyncio.sleep(0.01)


def signed_with(secret, headers, body):
    message = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    mac = hmac.new(base64.b64decode(secret.removeprefix("whsec_")), message, hashlib.sha256)
    return headers["webhook-signature"] == "v1," + base64.b64encode(mac.digest()).decode()


async def test_it_is_off_without_a_url(site, db):
    await site.service.record("key", race(None))
    assert (await count(db, "results"), await count(db, "webhooks")) == (1, 0)


async def test_a_result_from_before_a_restart_is_signed_and_retried_with_backoff(make_site, db, receiver):
    receiver.statuses = [500, 302]
    await make_site(db, webhook_url=receiver.url).service.record("key", race(None, details={"é": 1}))
    site = make_site(db, webhook_url=receiver.url, webhook_retry=0.05)
    async with running(site):
        await drained(db)
    headers, bodies, times = zip(*[receiver.posts.get_nowait() for _ in range(3)], strict=True)
    secret = await site.service.webhook_secret()
    assert secret == await db.read(lambda tx: tx.value("SELECT 'whsec_' || value FROM secrets WHERE name = 'webhook'"))
    assert all(signed_with(secret, *post) for post in zip(headers, bodies, strict=True))
    assert len({one["webhook-id"] for one in headers}) == 1
    assert times[1] - times[0] >= 0.05
    assert times[2] - times[1] >= 0.1
    event = json.loads(bodies[2])
    assert (event["type"], event["timestamp"]) == ("game.finished", "2023-11-14T22:13:20Z")
    assert (event["data"]["game"], event["data"]["details"]) == ("chess", {"é": 1})


async def test_two_processes_send_each_result_once(make_site, db, other_db, receiver):
    secret = "whsec_" + base64.b64encode(bytes(range(24))).decode()
    sites = [make_site(one, webhook_url=receiver.url, webhook_secret=secret) for one in (db, other_db)]
    async with running(*sites):
        await asyncio.gather(*(site.service.record(f"{n}", race(None, order=n)) for n in range(20) for site in sites))
        await drained(db)
    posts = [receiver.posts.get_nowait() for _ in range(receiver.posts.qsize())]
    assert sorted(json.loads(body)["data"]["order"] for _, body, _ in posts) == list(range(20))
    assert all(signed_with(secret, headers, body) for headers, body, _ in posts)


async def test_a_hanging_delivery_holds_up_no_other(make_site, db, receiver):
    receiver.statuses = [None]
    site = make_site(db, webhook_url=receiver.url, webhook_timeout=1000)
    async with running(site):
        for n in range(2):
            await site.service.record(f"{n}", race(None, order=n))
            assert json.loads((await receiver.posts.get())[1])["data"]["order"] == n


async def test_a_receiver_that_never_answers_is_given_up(make_site, db, receiver, caplog):
    receiver.statuses = [None, None]
    site = make_site(db, webhook_url=receiver.url, webhook_timeout=0.05, webhook_retry=0.01, webhook_attempts=2)
    await site.service.record("key", race(None))
    async with running(site):
        await drained(db)
    assert "after 2 attempts: TimeoutError" in caplog.text


async def test_the_url_is_never_logged(make_site, db, receiver, caplog):
    for logger in ("httpx", "rumpus"):
        caplog.set_level("INFO", logger)
    receiver.statuses = [500]
    site = make_site(db, webhook_url=f"{receiver.url}?key=hush", webhook_retry=0.01)
    await site.service.record("key", race(None))
    async with running(site):
        await drained(db)
    assert "the receiver answered 500" in caplog.text
    assert "hush" not in caplog.text


@pytest.mark.parametrize("setting", [{"webhook_url": "example"}, {"webhook_secret": "short"}, {"webhook_retry": 0}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        AccountSettings(**setting)
