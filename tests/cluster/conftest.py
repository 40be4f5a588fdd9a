import pytest

from tests.cluster.services import redis
from tests.postgres import postgres_url

__all__ = ["postgres_url", "redis"]


@pytest.fixture
def shared(redis, postgres_url):
    """The flags that make launched servers one cluster."""
    return [f"--redis={redis.url}", f"--database={postgres_url}"]
