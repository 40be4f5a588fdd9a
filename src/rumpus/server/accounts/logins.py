"""Registering, logging in and changing a password."""

import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from rumpus.server.accounts.names import parse_login, with_suffixes
from rumpus.server.accounts.offload import Offload
from rumpus.server.accounts.settings import AccountSettings
from rumpus.server.http import Problem
from rumpus.store.accounts import Accounts, Credentials, LoginTaken, Session, User
from rumpus.store.attempts import LONGEST_WINDOW, Allowance, Attempts
from rumpus.store.keys import digest
from rumpus.wire.trust import subscriber

_SHORTEST_PASSWORD = 6
_LONGEST_PASSWORD = 1024
_LOOPBACK = "loopback"


class Logins:
    def __init__(self, accounts: Accounts, attempts: Attempts, settings: AccountSettings) -> None:
        self._accounts = accounts
        self._attempts = attempts
        self._settings = settings
        # Lighter than the library's default, whose 64 MiB and four lanes would take cores from running games.
        self._hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
        self._hashing = Offload("logins", settings.hash_threads, settings.hash_queue)

    async def register(self, name: str, password: str | None, address: str) -> Session:
        """Without a password the account is a guest."""
        longest, source = self._settings.name_length, _source(address)
        login = parse_login(name, longest)
        secret = None if password is None else _new_password(password)
        if source != _LOOPBACK:
            limit = self._settings.registrations_per_address
            await self._attempts.spend([Allowance(digest("new", source), limit, 60, "new accounts from this address")])
        try:
            if secret is None:
                return await self._accounts.create(with_suffixes(login, longest), None, source)
            return await self._accounts.create([login], await self._hash(secret), source)
        except LoginTaken:
            raise Problem(403, "That login is taken: choose another") from None

    async def log_in(self, name: str, password: str, address: str) -> Session:
        source = _source(address)
        credentials = await self._accounts.credentials(parse_login(name, self._settings.name_length))
        if await self._check(credentials, password, source) and credentials:
            session = await self._accounts.log_in(credentials, source)
            if session:
                return session
        raise Problem(401, "Wrong login or password")

    async def set_password(self, user: User, token: str, old: str | None, new: str, address: str) -> None:
        """A guest has no old password, and keeps the account by setting one."""
        secret = _new_password(new)
        credentials = await self._accounts.credentials(user.id)
        if credentials is None:
            raise Problem(401, "This account has been deleted")
        if not user.is_guest and old is None:
            raise Problem(400, "Send the present password too, as old_password")
        proven = (
            credentials.password is None
            if user.is_guest
            else await self._check(credentials, old or "", _source(address))
        )
        if not (proven and await self._accounts.set_password(credentials, await self._hash(secret), token)):
            raise Problem(401, "The old password is wrong")

    async def _hash(self, secret: bytes) -> str:
        return await self._hashing.run(lambda: self._hasher.hash(secret))

    async def _check(self, credentials: Credentials | None, password: str, source: str) -> bool:
        # A guess is paid for first and refunded if right, so guesses sent all at once count too.
        secret = _password_bytes(password)
        allowances = await self._allowances(credentials, source)
        await self._attempts.spend(allowances)
        if credentials is None or (hashed := credentials.password) is None:
            return False  # Logins are public, so answering sooner gives nothing away.
        try:
            await self._hashing.run(lambda: self._hasher.verify(hashed, secret))
        except VerifyMismatchError:
            return False
        except Problem:
            await self._attempts.refund(allowances)
            raise
        await self._attempts.refund(allowances)
        return True

    async def _allowances(self, credentials: Credentials | None, source: str) -> list[Allowance]:
        settings, allowances = self._settings, []
        if source != _LOOPBACK:
            key = digest("address", source)
            allowances.append(Allowance(key, settings.guesses_per_address, 60, "wrong passwords from this address"))
        if credentials:
            key = digest("login", credentials.account, source)
            allowances.append(Allowance(key, settings.guesses_per_login, 60, "wrong passwords for this login"))
            # Strangers share one allowance, which cannot shut the owner out of the places they have played from.
            if not await self._accounts.has_logged_in_from(credentials.account, source):
                key, name = digest("strangers", credentials.account), "wrong passwords from new addresses"
                allowances.append(Allowance(key, settings.guesses_from_strangers, LONGEST_WINDOW, name))
        return allowances


def _new_password(password: str) -> bytes:
    if len(password) < _SHORTEST_PASSWORD:
        raise Problem(400, f"A password has at least {_SHORTEST_PASSWORD} characters")
    return _password_bytes(password)


def _password_bytes(password: str) -> bytes:
    if len(password) > _LONGEST_PASSWORD:
        raise Problem(400, f"A password has at most {_LONGEST_PASSWORD} characters")
    return unicodedata.normalize("NFKC", password).encode()


def _source(address: str) -> str:
    counted = subscriber(address)
    return _LOOPBACK if counted is None else counted
