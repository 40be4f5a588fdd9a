"""The shared database's tables. A migration's place in the list is its version: once released, only append."""

from collections.abc import Sequence

_OF_ACCOUNT = "BIGINT NOT NULL REFERENCES accounts (id) ON DELETE CASCADE"

_SECRETS = ("CREATE TABLE secrets (name TEXT PRIMARY KEY, value TEXT NOT NULL)",)

_ACCOUNTS = (
    """CREATE TABLE accounts (
        id GENERATED_ID,
        login TEXT NOT NULL,
        login_key TEXT UNIQUE,
        subject BYTEA UNIQUE,
        password TEXT,
        is_guest INTEGER NOT NULL DEFAULT 0,
        score BIGINT NOT NULL DEFAULT 0,
        picture TEXT,
        seen_at DOUBLE PRECISION NOT NULL
    )""",
    "CREATE INDEX accounts_by_score ON accounts (score DESC, id)",
    "CREATE INDEX guests_by_age ON accounts (seen_at) WHERE is_guest = 1",
    f"CREATE TABLE pictures (account {_OF_ACCOUNT} PRIMARY KEY, image BYTEA NOT NULL)",
    f"CREATE TABLE sessions (digest BYTEA PRIMARY KEY, account {_OF_ACCOUNT}, at DOUBLE PRECISION NOT NULL)",
    "CREATE INDEX sessions_by_account ON sessions (account)",
    "CREATE INDEX sessions_by_age ON sessions (at)",
    f"CREATE TABLE known_addresses (digest BYTEA PRIMARY KEY, account {_OF_ACCOUNT}, at DOUBLE PRECISION NOT NULL)",
    "CREATE INDEX known_addresses_by_account ON known_addresses (account)",
    "CREATE INDEX known_addresses_by_age ON known_addresses (at)",
    "CREATE TABLE attempts (digest BYTEA PRIMARY KEY, used INTEGER NOT NULL, at DOUBLE PRECISION NOT NULL)",
    "CREATE INDEX attempts_by_age ON attempts (at)",
    "CREATE TABLE applied_keys (digest BYTEA PRIMARY KEY, answer TEXT, at DOUBLE PRECISION NOT NULL)",
    "CREATE INDEX applied_keys_by_age ON applied_keys (at)",
    f"""CREATE TABLE counters (
        account {_OF_ACCOUNT}, name TEXT NOT NULL, value BIGINT NOT NULL, PRIMARY KEY (account, name)
    )""",
)

_RESULTS = (
    """CREATE TABLE results (
        id GENERATED_ID,
        game TEXT NOT NULL,
        merit DOUBLE PRECISION,
        outcome TEXT NOT NULL,
        at DOUBLE PRECISION NOT NULL
    )""",
    "CREATE INDEX results_by_merit ON results (game, merit, id) WHERE merit IS NOT NULL",
    f"""CREATE TABLE appearances (
        account {_OF_ACCOUNT},
        result BIGINT NOT NULL REFERENCES results (id) ON DELETE CASCADE,
        in_history INTEGER NOT NULL,
        PRIMARY KEY (result, account)
    )""",
    "CREATE INDEX appearances_by_account ON appearances (account, in_history, result)",
    f"""CREATE TABLE ratings (
        account {_OF_ACCOUNT},
        game TEXT NOT NULL,
        mu DOUBLE PRECISION NOT NULL,
        sigma DOUBLE PRECISION NOT NULL,
        level INTEGER NOT NULL,
        games INTEGER NOT NULL,
        PRIMARY KEY (account, game)
    )""",
    "CREATE INDEX ratings_by_level ON ratings (game, level, account)",
    """CREATE TABLE rating_levels (
        game TEXT NOT NULL, level INTEGER NOT NULL, players INTEGER NOT NULL, PRIMARY KEY (game, level)
    )""",
    """CREATE TABLE webhooks (
        result BIGINT PRIMARY KEY REFERENCES results (id),
        message TEXT NOT NULL,
        attempts INTEGER NOT NULL,
        due DOUBLE PRECISION NOT NULL
    )""",
    "CREATE INDEX webhooks_by_due ON webhooks (due)",
)

MIGRATIONS: Sequence[Sequence[str]] = [
    _SECRETS,
    _ACCOUNTS,
    _RESULTS,
]
