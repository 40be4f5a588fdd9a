from hypothesis import HealthCheck, settings

from tests.node import node
from tests.serving import launch, serve

__all__ = ["launch", "node", "serve"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
