from hypothesis import HealthCheck, settings

from tests.browser import browser, proxy
from tests.node import node
from tests.serving import launch, serve

__all__ = ["browser", "launch", "node", "proxy", "serve"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
