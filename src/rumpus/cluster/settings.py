"""What an operator can set about nodes that share Redis and PostgreSQL."""

from msgspec import Struct


class ClusterSettings(Struct, frozen=True, kw_only=True):
    release: str = ""
    """Names a deploy. Nodes with the same name must have the same games and secrets, and rooms move to the newest."""
    lease_seconds: float = 2.5
    """A node that is silent for this long loses its rooms to the others."""

    def __post_init__(self) -> None:
        if not self.lease_seconds >= 1:
            raise ValueError(f"lease_seconds must be at least 1, not {self.lease_seconds}")
