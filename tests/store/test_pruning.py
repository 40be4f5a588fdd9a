from rumpus.matchmaking.ratings import rate
from rumpus.store import pruning
from rumpus.store.accounts import Accounts, Login
from rumpus.store.attempts import Allowance, Attempts
from rumpus.store.leaderboards import Leaderboards
from rumpus.store.pruning import Retention, prune
from rumpus.store.results import Results
from tests.store.databases import age, count, make_accounts, race

DAY = 86400
KEEP = Retention(guest_seconds=DAY, session_seconds=DAY, key_seconds=DAY, result_seconds=DAY, best_results=1)


async def test_unused_guests_go_and_others_stay(db):
    accounts, [member] = Accounts(db, 9 * DAY), await make_accounts(db, 1)
    idle, busy = [await accounts.create([Login(name, name)], None, "here") for name in ("idle", "busy")]
    await Results(db, rate).record("key", race(idle.id, member))
    await age(db, "accounts", 2 * DAY, "seen_at")
    await age(db, "sessions", 2 * DAY)
    await accounts.by_token(busy.token)
    await prune(db, KEEP)
    assert {user.id for user in await accounts.top(9)} == {member, busy.id}
    assert await count(db, "sessions") == 1
    assert [(row.rank, row.id) for row in await Leaderboards(db).top("chess", 9)] == [(1, member)]


async def test_only_old_rows_go(db, monkeypatch):
    monkeypatch.setattr(pruning, "_BATCH", 2)
    await make_accounts(db, 5)
    for n in range(5):
        await Results(db).record(f"{n}", race(None))
        await Attempts(db).spend([Allowance(bytes([n]), 1, 60, "tries")])
    tables = ("sessions", "known_addresses", "attempts", "applied_keys", "results")
    await prune(db, KEEP)
    assert [await count(db, table) for table in tables] == [5] * 5
    for table in tables:
        await age(db, table, 2 * DAY)
    await prune(db, KEEP)
    assert [await count(db, table) for table in tables] == [0] * 5


async def test_results_stay_while_a_history_the_best_or_the_webhook_needs_them(db):
    [ann] = await make_accounts(db, 1)
    results = Results(db, history=2)
    for n in range(4):
        await results.record(f"{n}", race(ann, order=n))
    await Results(db, webhook=True).record("waiting", race(None, order=9))
    await age(db, "results", 2 * DAY)
    await prune(db, KEEP)
    assert [outcome.order for outcome in await results.best("chess", 9)] == [0, 2, 3, 9]
    assert [outcome.order for _, outcome in await results.history(ann, 9)] == [3, 2]
