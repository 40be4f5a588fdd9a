import asyncio

from rumpus.store.results import Results
from rumpus.store.webhooks import WebhookQueue
from tests.store.databases import age, race


async def test_a_row_has_one_claimant_until_the_claim_runs_out(db, other_db):
    await Results(db, webhook=True).record("key", race(None))
    queue = WebhookQueue(db)
    claims = await asyncio.gather(*(WebhookQueue(one).claim(600) for one in (db, other_db) * 4))
    [first] = filter(None, claims)
    await age(db, "webhooks", 601, "due")
    second = await queue.claim(600)
    assert (second.message, second.attempt) == (first.message, 2)
    await queue.postpone(first, 0)  # The first claimant wakes up too late.
    assert await queue.claim(600) is None
