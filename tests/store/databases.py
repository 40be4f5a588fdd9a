"""Fixtures that run a test on SQLite and on PostgreSQL, and data to put in them."""

import pytest

from rumpus.store.accounts import Accounts, Login
from rumpus.store.database import Database
from rumpus.store.results import Outcome, Placing


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    return tmp_path / "rumpus.db" if request.param == "sqlite" else request.getfixturevalue("postgres_url")


@pytest.fixture
async def db(location):
    opened = await Database.open(location)
    yield opened
    await opened.close()


@pytest.fixture
async def other_db(db, location):
    """The same data through other connections, as a second process has it."""
    opened = await Database.open(location)
    yield opened
    await opened.close()


async def make_accounts(db, count, password="hash"):
    accounts = Accounts(db, 1000)
    return [(await accounts.create([Login(f"p{n}", f"p{n}")], password, "here")).id for n in range(count)]


def race(*accounts, game="chess", **fields):
    """A result in which the accounts finish in the order given, and the winner gets 10 points."""
    placings = [
        Placing(f"player {account}", seat, account=account, rank=seat + 1, points=0 if seat else 10)
        for seat, account in enumerate(accounts)
    ]
    return Outcome(game, "ROOM", 1_700_000_000.0, placings, **fields)


async def count(db, table):
    return await db.read(lambda tx: tx.value(f"SELECT COUNT(*) FROM {table}"))


async def age(db, table, seconds, column="at"):
    await db.write(lambda tx: tx.run(f"UPDATE {table} SET {column} = {column} - ?", seconds))


async def dump(db):
    """Everything stored, as text."""
    tables = db._driver.list_tables
    return await db.read(lambda tx: repr([tx.all(f"SELECT * FROM {name}") for (name,) in tx.all(tables)]))
