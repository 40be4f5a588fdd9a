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

# Used only by nodes that share Redis and PostgreSQL. A data folder has its rooms in journals of their own.
_CLUSTER = (
    # Uptime counts the seconds for which any node has been running, so it stands still while all are down.
    "CREATE TABLE service (uptime DOUBLE PRECISION NOT NULL, at DOUBLE PRECISION NOT NULL)",
    "INSERT INTO service VALUES (0, 0)",
    """CREATE TABLE nodes (
        id GENERATED_ID, name TEXT NOT NULL UNIQUE, terms BYTEA NOT NULL,
        beat BIGINT NOT NULL, uptime DOUBLE PRECISION NOT NULL, reachable BOOLEAN NOT NULL
    )""",
    # Every commit changes its node's row here, so none succeeds once the node has been removed.
    "CREATE TABLE fences (node TEXT PRIMARY KEY REFERENCES nodes (name) ON DELETE CASCADE, commits BIGINT NOT NULL)",
    "CREATE TABLE locks (name BYTEA PRIMARY KEY, node TEXT NOT NULL REFERENCES nodes (name) ON DELETE CASCADE)",
    # No name is used twice, so a room whose owner is here has none.
    "CREATE TABLE departed (name TEXT PRIMARY KEY, uptime DOUBLE PRECISION NOT NULL)",
    # With no status, a room's code is only reserved. `stopped` is the uptime at which its last owner went.
    """CREATE TABLE rooms (
        id GENERATED_ID, code TEXT NOT NULL UNIQUE, owner TEXT NOT NULL, stopped DOUBLE PRECISION, game TEXT,
        status TEXT, busy BOOLEAN, vacancy TEXT, due DOUBLE PRECISION, wall_due DOUBLE PRECISION,
        ended_at DOUBLE PRECISION, replay_bytes BIGINT, header BYTEA
    )""",
    "CREATE INDEX rooms_by_owner ON rooms (owner, status)",
    "CREATE INDEX rooms_listed ON rooms (busy, id) WHERE busy IS NOT NULL",
    "CREATE INDEX rooms_listed_by_game ON rooms (game, busy, id) WHERE busy IS NOT NULL",
    "CREATE INDEX rooms_vacant ON rooms (game, status DESC, id) WHERE vacancy IS NOT NULL",
    "CREATE INDEX rooms_by_due ON rooms (due) WHERE due IS NOT NULL",
    "CREATE INDEX rooms_by_wall_due ON rooms (wall_due) WHERE wall_due IS NOT NULL",
    "CREATE INDEX rooms_by_end ON rooms (ended_at) WHERE ended_at IS NOT NULL",
    "CREATE TABLE room_keys (taken GENERATED_ID, key TEXT NOT NULL, room TEXT NOT NULL, UNIQUE (room, key))",
    "CREATE INDEX room_keys_by_key ON room_keys (key)",
    # A whole entry has a snapshot and every memory, so loading starts at the latest of those.
    """CREATE TABLE room_log (
        room TEXT, number BIGINT, uptime DOUBLE PRECISION NOT NULL, whole BOOLEAN NOT NULL, entry BYTEA NOT NULL,
        PRIMARY KEY (room, number)
    )""",
)

MIGRATIONS: Sequence[Sequence[str]] = [
    _SECRETS,
    _ACCOUNTS,
    _RESULTS,
    _CLUSTER,
]
