from tests.postgres import postgres, postgres_url
from tests.store.databases import db, location, other_db

__all__ = ["db", "location", "other_db", "postgres", "postgres_url"]
