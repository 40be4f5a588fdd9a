"""Digests that stand for secrets and keys, and the record of idempotency keys."""

import hashlib
import json
import time

from rumpus.store.database import Transaction

LARGEST = 2**53 - 1
"""The largest id, score or counter: every client's JSON parser reads it exactly."""


def digest(*parts: str | int) -> bytes:
    """A key of fixed size, whatever the parts hold."""
    return hashlib.sha256(json.dumps(parts).encode()).digest()


def claim(tx: Transaction, key: bytes) -> bool:
    """Whether this is the key's first use. A rival transaction waits here for the first to end."""
    return tx.run("INSERT INTO applied_keys (digest, at) VALUES (?, ?) ON CONFLICT DO NOTHING", key, time.time()) == 1
