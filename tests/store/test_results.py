import asyncio
import random

import pytest
from msgspec.structs import replace

from rumpus.matchmaking.ratings import rate
from rumpus.store.accounts import Accounts, Login
from rumpus.store.database import Database
from rumpus.store.leaderboards import Leaderboards, write_skills
from rumpus.store.redaction import DELETED_NAME
from rumpus.store.results import Outcome, Placing, Results, decode
from rumpus.store.webhooks import WebhookQueue
from tests.store.databases import count, dump, make_accounts, race


async def test_rival_processes_apply_each_result_once(db, other_db):
    ann, bob = await make_accounts(db, 2)
    games = [race(ann, bob) if n % 2 else race(bob, ann) for n in range(10)]
    stores = [Results(one, rate, webhook=True) for one in (db, other_db)]
    new = await asyncio.gather(*(store.record(f"{n}", game) for n, game in enumerate(games) for store in stores))
    assert sum(new) == await count(db, "webhooks") == len(await stores[0].history(ann, 100)) == 10
    assert [user.score for user in await Accounts(db, 1).top(10)] == [50, 50]
    assert [row.games for row in await Leaderboards(db).top("chess", 10)] == [10, 10]


async def test_a_result_that_fails_halfway_leaves_nothing_and_can_be_repeated(db):
    ann, bob = await make_accounts(db, 2)
    with pytest.raises(ZeroDivisionError):
        await Results(db, lambda *_: 1 / 0).record("key", race(ann, bob))
    assert (await count(db, "results"), (await Accounts(db, 1).user(ann)).score) == (0, 0)
    assert await Results(db, rate).record("key", race(ann, bob))


async def test_ratings_need_two_sides_and_two_humans(db):
    ann, bob = await make_accounts(db, 2)
    first = Placing("Ann", 0, team=0, account=ann)
    for n, other in enumerate(
        [
            Placing("Bob", 1, team=0, account=bob),
            Placing("Bot", 1, is_bot=True, rank=2),
            Placing("Ann again", 1, account=ann, rank=2),
        ]
    ):
        await Results(db, rate).record(f"{n}", Outcome("chess", "R", 0, [first, other]))
    await Results(db, rate).record("unrated", race(ann, bob, rated=False))
    assert (await count(db, "ratings"), await count(db, "results")) == (0, 4)


async def test_an_account_in_two_seats_gains_no_points_and_sets_no_record(db):
    ann, bob = await make_accounts(db, 2)
    placings = [
        Placing("Ann", 0, account=ann, points=500),
        Placing("Bob", 1, account=bob, rank=2, points=7),
        Placing("Ann again", 2, account=ann, rank=3, points=-100),
    ]
    results = Results(db, rate)
    await results.record("key", Outcome("chess", "R", 0, placings, order=1))
    assert [(await Accounts(db, 1).user(one)).score for one in (ann, bob)] == [-100, 7]
    assert [row.id for row in await Leaderboards(db).top("chess", 10)] == [bob]
    assert (len(await results.history(ann, 10)), await results.best("chess", 10)) == (1, [])


async def test_bots_and_players_without_accounts_count_as_newcomers(db):
    ann, bob = await make_accounts(db, 2)
    placings = [
        Placing("Ann", 0, team=7, account=ann, rank=2),
        Placing("Bob", 1, team=1, account=bob),
        Placing("Bot", 2, team=7, is_bot=True, rank=2),
        Placing("Nobody", 3, team=1),
    ]
    skills = {ann: None, bob: None}
    for key in "ab":
        await Results(db, rate).record(key, Outcome("chess", "R", 0, placings))
        (skills[ann], _), (skills[bob], _) = rate([[skills[ann], None], [skills[bob], None]], [2, 1])
    assert {one: await Leaderboards(db).skill(one, "chess") for one in skills} == skills
    assert await Leaderboards(db).skill(ann, "go") is None
    assert await count(db, "ratings") == 2


async def test_the_best_results_come_with_their_details(db):
    results = Results(db)
    for n, order in enumerate([30, None, 10.5, float("nan"), 30, float("inf")]):
        await results.record(f"{n}", race(None, order=order, details={"n": n, "text": "\0é"}))
    await results.record("other", race(None, game="go", order=1))
    assert [best.details for best in await results.best("chess", 9)] == [{"n": n, "text": "\0é"} for n in (2, 0, 4, 5)]
    assert len(await results.best("chess", 2)) == 2


async def test_a_deleted_account_leaves_no_trace_even_in_a_late_result(db):
    ann, bob = await make_accounts(db, 2)
    results, accounts = Results(db, rate, history=1), Accounts(db, 1)
    game = race(bob, ann, order=1, details={"winner": f"player {bob}", "all": [{"name": f"player {bob}"}, 3]})
    await results.record("pushed out of the history", game)
    await results.record("in the history", game)
    await accounts.set_picture(bob, b"portrait")
    await accounts.delete(bob)
    await results.record("late", game)
    for best in await results.best("chess", 9):
        assert best.placings == [replace(game.placings[0], name=DELETED_NAME, account=None), game.placings[1]]
    stored = await dump(db)
    assert "'p0'" in stored
    assert not any(trace in stored for trace in (f"player {bob}", "'p1'", "portrait"))
    assert [(row.rank, row.id) for row in await Leaderboards(db).top("chess", 9)] == [(1, ann)]
    assert (await accounts.external("next", "Next")).id > bob


async def test_a_deleted_name_leaves_a_bot_that_took_the_seat_and_every_part_of_the_details(db):
    ann, bob = await make_accounts(db, 2)
    placings = [
        Placing("Ann Lee", 0),
        Placing("Ann", 1, account=ann),
        Placing("Ann", 1, is_bot=True),
        Placing("log", 2, account=bob),
    ]
    details = {"log": ["TAKE:Ann:Ann Lee:2C", "Annie"], "sets": {"Ann": 1, "Ann Lee": 2, "log": 3}}
    results = Results(db)
    await results.record("key", Outcome("chess", "ROOM", 0.0, placings, details=details, order=1))
    for account in (ann, bob):
        await Accounts(db, 1).delete(account)
    [kept] = await results.best("chess", 1)
    assert [placing.name for placing in kept.placings] == ["Ann Lee", *[DELETED_NAME] * 3]
    assert kept.details == {
        "log": [f"TAKE:{DELETED_NAME}:Ann Lee:2C", "Annie"],
        "sets": {DELETED_NAME: 1, "Ann Lee": 2, f"{DELETED_NAME} 2": 3},
    }


async def test_a_deleted_name_leaves_sqlites_files_and_the_webhooks_queue(tmp_path):
    db = await Database.open(tmp_path)
    accounts = Accounts(db, 1)
    account = (await accounts.create([Login("Zebedee", "zebedee")], None, "here")).id
    outcome = Outcome("chess", "ROOM", 0.0, [Placing("Zebedee", 0, account=account)])
    await Results(db, webhook=True).record("key", outcome)

    def on_disk():
        return b"ebedee" in b"".join(path.read_bytes() for path in tmp_path.iterdir())

    assert on_disk()
    await accounts.delete(account)
    assert not on_disk()
    assert decode((await WebhookQueue(db).claim(1)).outcome).placings == [Placing(DELETED_NAME, 0)]
    await db.close()


async def test_ranks_agree_with_counting_everybody(db):
    dice, ids = random.Random(1), await make_accounts(db, 30)
    for game in ("chess", "go", "chess"):
        skills = {one: (dice.randrange(-4, 8), 1.0) for one in ids}
        await db.write(lambda tx, game=game, skills=skills: write_skills(tx, game, skills))
    for gone in ids[:5]:
        await Accounts(db, 1).delete(gone)
        del skills[gone]
    board = await Leaderboards(db).top("chess", 100)
    assert [(row.id, row.rating, row.rank) for row in board] == [
        (one, skills[one][0] - 3, 1 + sum(other > skills[one] for other in skills.values()))
        for one in sorted(skills, key=lambda one: (skills[one], one), reverse=True)
    ]
    for place, row in enumerate(board):
        start = min(max(place - 2, 0), len(board) - 5)
        assert await Leaderboards(db).around("chess", row.id, 5) == board[start : start + 5]
        assert await Leaderboards(db).around("chess", row.id, 1) == [row]


async def test_a_leaderboard_does_no_more_work_for_more_players(tmp_path):
    """Counts SQLite's instructions, with everybody on one of two levels: ties are the hard case."""
    steps = []
    for players in (100, 10_000):
        db = await Database.open(tmp_path / f"{players}.db")

        def fill(tx, players=players):
            numbers = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
            tx.run(f"{numbers} INSERT INTO accounts (login, seen_at) SELECT i, 0 FROM n", players)
            tx.run("INSERT INTO ratings SELECT id, 'chess', 25, 8, id % 2, 1 FROM accounts")
            tx.run("INSERT INTO rating_levels SELECT game, level, COUNT(*) FROM ratings GROUP BY game, level")

        await db.write(fill)
        counted = []

        async def counting_read(work, db=db, counted=counted):
            return await db.write(lambda tx: tx._link.set_progress_handler(lambda: counted.append(1), 1) or work(tx))

        db.read = counting_read
        assert (await Leaderboards(db).around("chess", players // 2, 9))[4].rank == players // 2 + 1
        await Leaderboards(db).top("chess", 9)
        await Accounts(db, 1).top(10)
        steps.append(len(counted))
        await db.close()
    assert 0 < steps[1] <= steps[0] * 1.1
