"""The limits and time-outs of every transport."""

import re
from ipaddress import ip_network

from msgspec import Struct


class WireSettings(Struct, frozen=True, kw_only=True):
    max_message_bytes: int = 256 * 1024
    """The largest message, attachments included, or polling POST body. A larger one ends the connection."""
    max_nesting: int = 32
    """How deep arrays and objects may nest in one argument."""
    max_attachments: int = 64
    """How many binary values one Socket.IO event may carry."""
    messages_per_second: float = 200
    """The steady rate that one connection may send at."""
    message_burst: int = 1000
    """How many messages one connection may send at once."""
    flood_messages: int = 10_000
    """How many messages over the rate end a connection that does not let up."""
    max_unsent_bytes: int = 4 * 1024 * 1024
    """How much output may wait for a client that does not read or poll, before it is dropped."""
    max_header_bytes: int = 64 * 1024
    """The largest HTTP request line and headers."""
    connections_per_address: int = 1000
    """How many connections one address may hold. Loopback is exempt."""
    ping_interval: float = 25
    """Seconds between Engine.IO heartbeats."""
    ping_timeout: float = 20
    """Seconds to wait for a heartbeat's answer, a POST's body or an upgrade."""
    connect_timeout: float = 30
    """Seconds for a client to send its HTTP headers, for it to join a namespace, and for a gate to decide."""
    origins: tuple[str, ...] = ()
    """Origins other than our own whose cookies count, such as `https://example.com`."""
    proxies: tuple[str, ...] = ()
    """Addresses or networks whose `X-Forwarded-For`, `X-Forwarded-Proto` and `X-Forwarded-Host` are believed."""
    node: str = ""
    """Starts every session id, so that the id names its process. Letters, digits, `-` and `_`."""

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            value = getattr(self, name)
            if isinstance(value, int | float) and not value > 0:
                raise ValueError(f"{name} must be more than 0, not {value}")
        for origin in self.origins:
            if not re.fullmatch(r"[A-Za-z][\w+.-]*://[^/\s*]+/?", origin.strip()):
                raise ValueError(f"{origin!r} is not an origin: write it like https://example.com")
        for proxy in self.proxies:
            ip_network(proxy.strip(), strict=False)
        if not re.fullmatch(r"[A-Za-z0-9_-]*", self.node):
            raise ValueError(f"node may hold only letters, digits, - and _, not {self.node!r}")
