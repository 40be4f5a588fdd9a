from hypothesis import HealthCheck, settings

from tests.browser import browser, proxy
from tests.node import node
from tests.postgres import postgres
from tests.serving import backends, launch, serve

__all__ = ["backends", "browser", "launch", "node", "postgres", "proxy", "serve"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
