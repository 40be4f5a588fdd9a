"""Where /admin and /metrics are, and their tokens."""

import re

from msgspec import Struct

from rumpus.store.database import Database

_SHORTEST_TOKEN = 24


class AdminSettings(Struct, frozen=True, kw_only=True):
    path: str = "/admin"
    """Where the admin page is."""
    token: str | None = None
    """At least 24 characters. Without it one is generated, which `rumpus secret admin` prints."""

    def __post_init__(self) -> None:
        _check(self.path, self.token)


class MetricsSettings(Struct, frozen=True, kw_only=True):
    path: str = "/metrics"
    """Where Prometheus reads the metrics."""
    token: str | None = None
    """At least 24 characters. Without it one is generated, which `rumpus secret metrics` prints."""
    public: bool = False
    """Ask for no token."""

    def __post_init__(self) -> None:
        _check(self.path, self.token)


async def token_for(name: str, given: str | None, database: Database) -> str:
    return given or (await database.secret(name)).hex()


def _check(path: str, token: str | None) -> None:
    if not re.fullmatch(r"(/[A-Za-z0-9_-][A-Za-z0-9_.-]*)+", path):
        raise ValueError(f"path must look like /ops/rumpus, with no / at its end, not {path!r}")
    # Nothing slows down guessing, so a token has to be too long to guess.
    if token is not None and not re.fullmatch(rf"[!-~]{{{_SHORTEST_TOKEN},}}", token):
        raise ValueError(
            f"token must have at least {_SHORTEST_TOKEN} ASCII characters and no spaces: try `openssl rand -hex 32`"
        )
