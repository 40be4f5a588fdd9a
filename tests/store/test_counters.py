import asyncio

import pytest

from rumpus.store.counters import BelowFloor, CounterRefused, Counters
from tests.store.databases import make_accounts


async def test_a_repeated_key_gets_its_first_answer(db):
    counters, [ann, bob] = Counters(db), await make_accounts(db, 2)
    assert await counters.change("buy in", ann, "chips", -30, initial=100) == 70
    with pytest.raises(BelowFloor, match="'chips' is at 70: taking 71 would leave it below 0"):
        await counters.change("too much", ann, "chips", -71)
    assert await counters.change("win", ann, "chips", 50, initial=100) == 120
    assert await counters.change("buy in", ann, "chips", -30, initial=100) == 70
    with pytest.raises(BelowFloor):
        await counters.change("too much", ann, "chips", -71)
    assert await counters.change("win", bob, "chips", -50, floor=-50) == -50
    assert await counters.change("repay", bob, "chips", 20) == -30
    assert await counters.of(ann) == {"chips": 120}


async def test_rivals_never_overdraw_or_double(db, other_db):
    [ann] = await make_accounts(db, 1)
    changes = [Counters(one).change(f"{n}", ann, "chips", -1, initial=10) for n in range(15) for one in (db, other_db)]
    answers = await asyncio.gather(*changes, return_exceptions=True)
    assert sorted(answer for answer in answers if not isinstance(answer, BelowFloor)) == sorted([*range(10)] * 2)
    assert await Counters(db).of(ann) == {"chips": 0}


async def test_what_cannot_be_counted_is_refused(db):
    counters, [ann] = Counters(db), await make_accounts(db, 1)
    await counters.change("\0\ud800", ann, "full", 2**53 - 1)
    for account, name, by in [(99, "a", 1), (2**70, "a", 1), (ann, "\0", 1), (ann, "a", 0.5), (ann, "full", 1)]:
        with pytest.raises(CounterRefused):
            await counters.change("key", account, name, by)
    assert await counters.of(ann) == {"full": 2**53 - 1}
