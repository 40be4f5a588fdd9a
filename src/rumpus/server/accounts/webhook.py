"""Posts queued results to the operator's URL, signed as Standard Webhooks are."""

import asyncio
import base64
import contextlib
import hmac
import logging
import time
from datetime import UTC, datetime

import httpx
import msgspec

from rumpus.server.accounts.settings import SECRET_PREFIX, AccountSettings, signing_key
from rumpus.store.database import Database, Unavailable
from rumpus.store.results import decode
from rumpus.store.webhooks import Delivery, WebhookQueue

log = logging.getLogger("rumpus")

_AT_ONCE = 8
_POLL_SECONDS = 1
_LONGEST_WAIT = 3600
_CLAIM_MARGIN = 20


class Webhook:
    def __init__(self, db: Database, settings: AccountSettings) -> None:
        self._db = db
        self._queue = WebhookQueue(db)
        self._settings = settings
        self._news = asyncio.Event()

    async def secret(self) -> str:
        given = self._settings.webhook_secret
        return (
            SECRET_PREFIX + base64.b64encode(signing_key(given) if given else await self._db.secret("webhook")).decode()
        )

    def wake(self) -> None:
        self._news.set()

    async def run(self, url: str) -> None:
        # httpx logs each request's URL, and this one may hold a secret.
        hidden = httpx.URL(url)

        def harmless(record: logging.LogRecord) -> bool:
            return hidden not in (record.args or ())

        logging.getLogger("httpx").addFilter(harmless)
        try:
            await self._send_forever(url)
        finally:
            logging.getLogger("httpx").removeFilter(harmless)

    async def _send_forever(self, url: str) -> None:
        key: bytes | None = None
        places = asyncio.Semaphore(_AT_ONCE)
        client = await asyncio.to_thread(httpx.AsyncClient, timeout=None)  # Loading the certificates is slow.
        async with client, asyncio.TaskGroup() as posts:
            while True:
                await places.acquire()
                self._news.clear()
                try:
                    key = key or signing_key(await self.secret())
                    if delivery := await self._queue.claim(self._settings.webhook_timeout + _CLAIM_MARGIN):
                        post = posts.create_task(self._deliver(client, url, key, delivery))
                        post.add_done_callback(lambda _: places.release())
                        continue
                except Unavailable as error:
                    log.warning("The results webhook is waiting. %s", error)
                places.release()
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(min(_POLL_SECONDS, self._settings.webhook_retry)):
                        await self._news.wait()

    async def _deliver(self, client: httpx.AsyncClient, url: str, key: bytes, delivery: Delivery) -> None:
        fault = await self._post(client, url, key, delivery)
        # If the database is down the claim runs out, and the row is sent again.
        with contextlib.suppress(Unavailable):
            if fault is None:
                await self._queue.remove(delivery)
            elif delivery.attempt >= self._settings.webhook_attempts:
                log.error("Gave up webhook %s after %d attempts: %s", delivery.message, delivery.attempt, fault)
                await self._queue.remove(delivery)
            else:
                wait = min(self._settings.webhook_retry * 2 ** min(delivery.attempt - 1, 30), _LONGEST_WAIT)
                log.warning("Webhook %s failed: %s. The next attempt is in %g s", delivery.message, fault, wait)
                await self._queue.postpone(delivery, wait)

    async def _post(self, client: httpx.AsyncClient, url: str, key: bytes, delivery: Delivery) -> str | None:
        """What went wrong, if anything. It never quotes the URL, which may hold a secret."""
        try:
            outcome = decode(delivery.outcome)
            ended = datetime.fromtimestamp(outcome.ended_at, UTC)
            body = msgspec.json.encode({"type": "game.finished", "timestamp": ended, "data": outcome})
            now = str(int(time.time()))
            signature = hmac.digest(key, f"{delivery.message}.{now}.".encode() + body, "sha256")
            headers = {
                "content-type": "application/json",
                "webhook-id": delivery.message,
                "webhook-timestamp": now,
                "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
            }
            # Streaming leaves the answer's body unread, however large it is.
            async with (
                asyncio.timeout(self._settings.webhook_timeout),
                client.stream("POST", url, content=body, headers=headers) as response,
            ):
                return None if response.is_success else f"the receiver answered {response.status_code}"
        except Exception as error:  # Nothing about one delivery may stop the server.
            return type(error).__name__
