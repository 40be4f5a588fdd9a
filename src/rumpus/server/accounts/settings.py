"""What an operator may set about accounts and results."""

import base64

import httpx
from msgspec import Struct

SECRET_PREFIX = "whsec_"


class AccountSettings(Struct, frozen=True, kw_only=True):
    webhook_url: str | None = None
    """Where each result is posted. The webhook is off without it."""
    webhook_secret: str | None = None
    """`whsec_` and at least 24 bytes in base64. Without it a key is generated and kept in the database."""
    webhook_timeout: float = 10
    """Seconds that the receiver has to answer."""
    webhook_retry: float = 5
    """Seconds before the first retry. Each wait is twice the last, up to an hour."""
    webhook_attempts: int = 80
    """Attempts before a delivery is given up: about three days' worth."""
    body_bytes: int = 256 * 1024
    """The largest JSON body."""
    picture_bytes: int = 5 * 1024 * 1024
    """The largest picture."""
    name_length: int = 32
    """The most characters in a login."""
    guesses_per_address: int = 30
    """Wrong passwords a minute from one address, for all accounts together. Loopback is exempt."""
    guesses_per_login: int = 10
    """Wrong passwords a minute from one address for one account."""
    guesses_from_strangers: int = 100
    """Wrong passwords an hour for one account, from all addresses that it has not logged in from."""
    registrations_per_address: int = 60
    """New accounts a minute from one address, guests included. Loopback is exempt."""
    hash_threads: int = 2
    """Passwords hashed at once. Each takes a core and 19 MiB."""
    hash_queue: int = 256
    """Passwords that may wait to be hashed. More are answered with 503."""
    session_days: float = 90
    """A session ends after this long unused."""
    guest_days: float = 30
    """A guest is deleted after this long unused."""
    key_days: float = 30
    """How long a result's or a counter change's idempotency key is remembered."""
    history_results: int = 500
    """Results in each account's history."""
    best_results: int = 1000
    """How many of each game's best results are kept for good."""

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            value = getattr(self, name)
            if isinstance(value, int | float) and not value > 0:
                raise ValueError(f"{name} must be above zero, not {value}")
        if self.webhook_url and not _is_web_address(self.webhook_url):
            raise ValueError("webhook_url must be a URL that starts with http:// or https://")
        if self.webhook_secret:
            signing_key(self.webhook_secret)


def signing_key(secret: str) -> bytes:
    try:
        key = base64.b64decode(secret.strip().removeprefix(SECRET_PREFIX), validate=True)
    except ValueError:
        key = b""
    if len(key) < 24:
        raise ValueError("webhook_secret must be at least 24 bytes in base64: make one with `openssl rand -base64 32`")
    return key


def _is_web_address(text: str) -> bool:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        return False
    return url.scheme in ("http", "https") and bool(url.host) and 0 <= (url.port or 0) < 65536
