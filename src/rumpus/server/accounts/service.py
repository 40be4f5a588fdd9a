"""The one door from the rest of the server to accounts and results."""

import asyncio
import logging
from collections.abc import Callable

from starlette.types import Scope

from rumpus.matchmaking.ratings import Rating, rate
from rumpus.server.accounts.account_routes import AccountRoutes, first_valid, tokens
from rumpus.server.accounts.logins import Logins
from rumpus.server.accounts.names import fit_name
from rumpus.server.accounts.origins import Origins
from rumpus.server.accounts.public_routes import PublicRoutes
from rumpus.server.accounts.settings import AccountSettings
from rumpus.server.accounts.webhook import Webhook
from rumpus.server.http import routes
from rumpus.store.accounts import Accounts, User
from rumpus.store.attempts import Attempts
from rumpus.store.counters import Counters
from rumpus.store.database import Database, Unavailable
from rumpus.store.leaderboards import Leaderboards
from rumpus.store.pruning import Retention, prune
from rumpus.store.results import Outcome, Results
from rumpus.wire.connection import Handshake

log = logging.getLogger("rumpus")

_DAY = 86400
_PRUNE_SECONDS = 3600


class AccountService:
    """Any call may raise `rumpus.store.database.Unavailable`, and is safe to repeat."""

    def __init__(self, db: Database, settings: AccountSettings, handshake: Callable[[Scope], Handshake]) -> None:
        self._db = db
        self._settings = settings
        self._accounts = Accounts(db, settings.session_days * _DAY)
        self._counters = Counters(db)
        self._results = Results(db, rate, webhook=bool(settings.webhook_url), history=settings.history_results)
        self._leaderboards = Leaderboards(db)
        self._webhook = Webhook(db, settings)
        logins = Logins(self._accounts, Attempts(db), settings)
        origins = Origins(handshake)
        self.when_deleted: list[Callable[[int], None]] = []
        """Each is told the id of an account that its owner has deleted."""
        own = AccountRoutes(self._accounts, logins, self._counters, settings, handshake, self.when_deleted)
        self.routes = [
            *routes(PublicRoutes(self._accounts, self._results, self._leaderboards).table, origins.share),
            *routes(own.table, origins.share),
        ]

    def has_credentials(self, handshake: Handshake) -> bool:
        return "token" in handshake.query or bool(tokens(handshake))

    async def identify(self, handshake: Handshake) -> User | None:
        """Whose connection this is, by `token` in its query or auth, a bearer token, or the cookie."""
        found = await first_valid(self._accounts, [handshake.query.get("token", ""), *tokens(handshake)])
        return found[0] if found else None

    async def user(self, account: int) -> User | None:
        return await self._accounts.user(account)

    async def external(self, subject: str, name: str) -> User:
        """Find or make the account for another system's user id. Its name follows the latest one given."""
        return await self._accounts.external(subject, fit_name(name, self._settings.name_length))

    async def record(self, key: str, outcome: Outcome) -> None:
        """Apply a result, once for each key."""
        await self._results.record(key, outcome)
        self._webhook.wake()

    async def rating(self, account: int | None, game: str) -> Rating:
        """A newcomer's rating, if the account has played no rated game."""
        skill = None if account is None else await self._leaderboards.skill(account, game)
        return Rating(*skill) if skill else Rating()

    async def best(self, game: str, limit: int) -> list[Outcome]:
        return await self._results.best(game, limit)

    async def change_counter(self, key: str, account: int, name: str, by: int, floor: int = 0, initial: int = 0) -> int:
        """The counter's new value. Raises `CounterRefused` or its subclass `BelowFloor`; a repeat does the same."""
        return await self._counters.change(key, account, name, by, floor, initial)

    async def webhook_secret(self) -> str:
        """What the receiver needs in order to check signatures."""
        return await self._webhook.secret()

    async def prune(self) -> None:
        settings = self._settings
        keep = Retention(
            guest_seconds=settings.guest_days * _DAY,
            session_seconds=settings.session_days * _DAY,
            key_seconds=settings.key_days * _DAY,
            result_seconds=_DAY,
            best_results=settings.best_results,
        )
        await prune(self._db, keep)

    async def run(self) -> None:
        """Send webhooks and prune, until cancelled."""
        async with asyncio.TaskGroup() as tasks:
            if self._settings.webhook_url:
                tasks.create_task(self._webhook.run(self._settings.webhook_url))
            while True:
                try:
                    await self.prune()
                except Unavailable as error:
                    log.warning("Pruning is put off. %s", error)
                await asyncio.sleep(_PRUNE_SECONDS)
