"""Accounts, their sessions and their pictures."""

import hashlib
import secrets
import time
from collections.abc import Iterable

from msgspec import Struct

from rumpus.store.database import Database, Row, Transaction
from rumpus.store.keys import LARGEST, digest
from rumpus.store.leaderboards import erase_skills
from rumpus.store.results import erase_from_results

_COLUMNS = "a.id, a.login, a.score, a.picture, a.is_guest"
_TOUCH_SECONDS = 3600
"""Use is noted this seldom, so that identifying a player is nearly always a read."""


class User(Struct, frozen=True):
    id: int
    login: str
    score: int
    userpic_path: str | None
    is_guest: bool


class Login(Struct, frozen=True):
    shown: str
    key: str
    """Equal for logins that differ only in case or form."""


class Session(Struct, frozen=True):
    id: int
    """The account's id."""
    token: str


class Credentials(Struct, frozen=True):
    account: int
    password: str | None
    """The hash. Guests and external accounts have none."""


class LoginTaken(Exception):
    pass


class Accounts:
    def __init__(self, db: Database, session_seconds: float) -> None:
        self._db = db
        self._session_seconds = session_seconds

    async def create(self, logins: Iterable[Login], password: str | None, address: str) -> Session:
        """Make an account under the first login that is free, and log it in. Without a password it is a guest."""
        candidates = list(logins)

        def work(tx: Transaction) -> Session:
            for login in candidates:
                if account := tx.value(
                    "INSERT INTO accounts (login, login_key, password, is_guest, seen_at) VALUES (?, ?, ?, ?, ?) "
                    "ON CONFLICT DO NOTHING RETURNING id",
                    *(login.shown, login.key, password, int(password is None), time.time()),
                ):
                    return _open_session(tx, account, address)
            raise LoginTaken

        return await self._db.write(work)

    async def external(self, subject: str, name: str) -> User:
        """The account of somebody whom another system vouches for. It holds no login, so its name need not be free."""
        key = digest("subject", subject)
        find = f"SELECT {_COLUMNS} FROM accounts a WHERE subject = ?"

        def work(tx: Transaction) -> Row:
            tx.run(
                "INSERT INTO accounts (login, subject, seen_at) VALUES (?, ?, ?) "
                "ON CONFLICT (subject) DO UPDATE SET login = excluded.login",
                *(name, key, time.time()),
            )
            return tx.all(find, key)[0]

        row = await self._db.read(lambda tx: tx.one(find, key))
        return _user(row if row and row[1] == name else await self._db.write(work))

    async def user(self, account: int) -> User | None:
        if not 0 < account <= LARGEST:
            return None
        row = await self._db.read(lambda tx: tx.one(f"SELECT {_COLUMNS} FROM accounts a WHERE id = ?", account))
        return _user(row) if row else None

    async def top(self, limit: int) -> list[User]:
        query = f"SELECT {_COLUMNS} FROM accounts a ORDER BY score DESC, id LIMIT ?"
        return [_user(row) for row in await self._db.read(lambda tx: tx.all(query, limit))]

    async def credentials(self, who: Login | int) -> Credentials | None:
        column, value = ("login_key", who.key) if isinstance(who, Login) else ("id", who)
        row = await self._db.read(lambda tx: tx.one(f"SELECT id, password FROM accounts WHERE {column} = ?", value))
        return Credentials(*row) if row else None

    async def has_logged_in_from(self, account: int, address: str) -> bool:
        key = digest("address", account, address)
        return bool(await self._db.read(lambda tx: tx.one("SELECT 1 FROM known_addresses WHERE digest = ?", key)))

    async def log_in(self, checked: Credentials, address: str) -> Session | None:
        """None if the password changed while it was being checked."""
        return await self._db.write(
            lambda tx: _open_session(tx, checked.account, address) if _hold(tx, checked) else None
        )

    async def log_out(self, token: str) -> None:
        await self._db.write(lambda tx: tx.run("DELETE FROM sessions WHERE digest = ?", digest(token)))

    async def by_token(self, token: str) -> User | None:
        key, now = digest(token), time.time()
        query = f"SELECT s.at, {_COLUMNS} FROM sessions s JOIN accounts a ON a.id = s.account WHERE s.digest = ?"
        row = await self._db.read(lambda tx: tx.one(query, key))
        if row is None or row[0] < now - self._session_seconds:
            return None
        user = _user(row[1:])

        def touch(tx: Transaction) -> None:
            tx.run("UPDATE accounts SET seen_at = ? WHERE id = ?", now, user.id)
            tx.run("UPDATE sessions SET at = ? WHERE digest = ?", now, key)

        if row[0] < now - _TOUCH_SECONDS:
            await self._db.write(touch)
        return user

    async def set_password(self, checked: Credentials, password: str, token: str) -> bool:
        """End every session but `token`. False if the password changed while the old one was being checked."""

        def work(tx: Transaction) -> bool:
            if not _hold(tx, checked):
                return False
            tx.run("UPDATE accounts SET password = ?, is_guest = 0 WHERE id = ?", password, checked.account)
            tx.run("DELETE FROM sessions WHERE account = ? AND digest <> ?", checked.account, digest(token))
            return True

        return await self._db.write(work)

    async def set_picture(self, account: int, image: bytes) -> None:
        def work(tx: Transaction) -> None:
            if tx.run("UPDATE accounts SET picture = ? WHERE id = ?", hashlib.sha256(image).hexdigest()[:16], account):
                tx.run("DELETE FROM pictures WHERE account = ?", account)
                tx.run("INSERT INTO pictures (account, image) VALUES (?, ?)", account, image)

        await self._db.write(work)

    async def picture(self, account: int) -> bytes | None:
        query = "SELECT image FROM pictures WHERE account = ?"
        image: bytes | None = await self._db.read(lambda tx: tx.value(query, account))
        return image

    async def delete(self, account: int) -> None:
        def work(tx: Transaction) -> None:
            if tx.one("SELECT 1 FROM accounts WHERE id = ? FOR UPDATE", account):
                erase_account(tx, account)

        await self._db.write(work)
        await self._db.wipe()


def erase_account(tx: Transaction, account: int) -> None:
    """Remove a locked account and all that belongs to it."""
    erase_from_results(tx, account)
    erase_skills(tx, account)
    tx.run("DELETE FROM accounts WHERE id = ?", account)


def _hold(tx: Transaction, checked: Credentials) -> bool:
    return tx.one("SELECT password FROM accounts WHERE id = ? FOR UPDATE", checked.account) == (checked.password,)


def _open_session(tx: Transaction, account: int, address: str) -> Session:
    token, now = secrets.token_urlsafe(32), time.time()
    tx.run("INSERT INTO sessions (digest, account, at) VALUES (?, ?, ?)", digest(token), account, now)
    tx.run(
        "INSERT INTO known_addresses (digest, account, at) VALUES (?, ?, ?) "
        "ON CONFLICT (digest) DO UPDATE SET at = excluded.at",
        *(digest("address", account, address), account, now),
    )
    return Session(account, token)


def _user(row: Row) -> User:
    account, login, score, picture, is_guest = row
    return User(account, login, score, picture and f"/api/user/{account}/userpic/{picture}.png", bool(is_guest))
