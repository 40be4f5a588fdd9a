"""Decides what to believe in a request: whose address it is, and whether its cookies count."""

from collections.abc import Iterable, Iterator, Mapping
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from types import MappingProxyType
from typing import Any
from urllib.parse import parse_qsl

from starlette.requests import cookie_parser
from starlette.types import Scope

from rumpus.wire.connection import Handshake
from rumpus.wire.settings import WireSettings

NOTHING: Mapping[str, str] = MappingProxyType({})


class Headers(Mapping[str, str]):
    """Searches the header block on demand: every connection keeps one, and a dict is several times the size."""

    __slots__ = ("_block",)

    def __init__(self, block: bytes) -> None:
        """Each line is CR LF, a lower-case name, a colon, a space and the value."""
        self._block = block.decode("latin-1")

    @classmethod
    def of(cls, pairs: Iterable[tuple[bytes, bytes]]) -> "Headers":
        return cls(b"".join([b"\r\n%b: %b" % (name, value) for name, value in pairs]))

    def text(self, name: str) -> str:
        """The value, with repeats joined, or nothing."""
        parts = self._block.split(f"\r\n{name}: ")
        if len(parts) == 1:
            return ""
        return ("; " if name == "cookie" else ", ").join([part.partition("\r\n")[0] for part in parts[1:]])

    def get(self, name: str, default: Any = None) -> Any:
        return self.text(name) if name in self else default

    def __contains__(self, name: object) -> bool:
        return f"\r\n{name}: " in self._block

    def __getitem__(self, name: str) -> str:
        if name not in self:
            raise KeyError(name)
        return self.text(name)

    def __iter__(self) -> Iterator[str]:
        return iter({line.partition(":")[0]: None for line in self._block.split("\r\n") if line})

    def __len__(self) -> int:
        return sum(1 for _ in self)


def parse_query(query: bytes) -> dict[str, str]:
    return dict(parse_qsl(query.decode(errors="replace"), keep_blank_values=True))


def subscriber(address: str) -> str | None:
    """Whom the limits per address count: an IPv6 subscriber has a whole /64. None is loopback, which is exempt."""
    if ":" not in address:
        return None if address.startswith("127.") else address
    parsed = _parse_address(address)
    if parsed is None:
        return address
    if parsed.is_loopback:
        return None
    return str(parsed if parsed.version == 4 else IPv6Address(int(parsed) >> 64 << 64))


def _parse_address(text: str) -> IPv4Address | IPv6Address | None:
    """Some proxies append the client's port."""
    text = text.strip()
    if text.startswith("["):
        text = text[1:].partition("]")[0]
    elif text.count(":") == 1:
        text = text.partition(":")[0]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _canonical(origin: str) -> str:
    origin = origin.strip().lower().removesuffix("/")
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


class Trust:
    def __init__(self, settings: WireSettings) -> None:
        self._origins = {_canonical(origin) for origin in settings.origins}
        self._proxies = [ip_network(proxy.strip(), strict=False) for proxy in settings.proxies]

    def of_scope(self, scope: Scope) -> Handshake:
        peer = scope["client"][0] if scope.get("client") else ""
        secure = scope.get("scheme") in ("https", "wss")
        return self.handshake(peer, secure, parse_query(scope["query_string"]), Headers.of(scope["headers"]))

    def handshake(self, peer: str, secure: bool, query: Mapping[str, str], headers: Headers) -> Handshake:
        peer = peer.removeprefix("::ffff:")
        proxied = bool(self._proxies) and self._is_proxy(_parse_address(peer))
        cookie = headers.text("cookie")
        counts = cookie and self._trusts_origin(headers, secure, proxied)
        address = self._client_behind(peer, headers) if proxied else peer
        return Handshake(address, query, headers, cookie_parser(cookie) if counts else NOTHING)

    def direct_subscriber(self, peer: str) -> str | None:
        """Whom a socket counts against before it has sent anything. None for a proxy, which speaks for many."""
        peer = peer.removeprefix("::ffff:")
        return None if self._proxies and self._is_proxy(_parse_address(peer)) else subscriber(peer)

    def _is_proxy(self, address: IPv4Address | IPv6Address | None) -> bool:
        return address is not None and any(address in network for network in self._proxies)

    def _client_behind(self, proxy: str, headers: Headers) -> str:
        """The last hop that is not a proxy of ours. The client itself may have written anything before that."""
        client = proxy
        for hop in reversed(headers.text("x-forwarded-for").split(",")):
            address = _parse_address(hop)
            if address is None:
                break
            client = str(address)
            if not self._is_proxy(address):
                break
        return client

    def _trusts_origin(self, headers: Headers, secure: bool, proxied: bool) -> bool:
        if "origin" not in headers:
            return True
        origin = _canonical(headers["origin"])
        host = headers.text("host")
        schemes = ["https" if secure else "http"]
        if proxied:
            host = headers.text("x-forwarded-host").partition(",")[0].strip() or host
            told = headers.text("x-forwarded-proto").partition(",")[0].strip().lower()
            # A proxy that does not say may well have ended TLS.
            schemes = [told.replace("ws", "http")] if told else [*schemes, "https"]
        return origin in self._origins or any(origin == _canonical(f"{scheme}://{host}") for scheme in schemes)
