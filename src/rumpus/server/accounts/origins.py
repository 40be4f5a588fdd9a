"""Which pages may use the cookie, and call these routes from another origin."""

from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Scope

from rumpus.wire.connection import Handshake


class Origins:
    def __init__(self, handshake: Callable[[Scope], Handshake]) -> None:
        self._handshake = handshake

    def trusts(self, request: Request) -> bool:
        """Asks whether a cookie in this request would be believed, so that sockets and HTTP have one rule."""
        headers = [header for header in request.scope["headers"] if header[0] != b"cookie"]
        return bool(self._handshake({**request.scope, "headers": [*headers, (b"cookie", b"probe=1")]}).cookies)

    def share(self, endpoint: Callable[[Request], Awaitable[Response]]) -> Callable[[Request], Awaitable[Response]]:
        """The endpoint with CORS for trusted origins, on refusals too, so that their pages can show the message."""

        async def shared(request: Request) -> Response:
            preflight = request.method == "OPTIONS"
            response = Response(status_code=204) if preflight else await endpoint(request)
            headers = response.headers
            headers.add_vary_header("Origin")
            if "origin" in request.headers and self.trusts(request):
                headers["access-control-allow-origin"] = request.headers["origin"]
                headers["access-control-allow-credentials"] = "true"
                headers["access-control-expose-headers"] = "Retry-After"
                if preflight:
                    headers["access-control-allow-methods"] = "GET, PUT, POST, DELETE"
                    headers["access-control-allow-headers"] = request.headers.get("access-control-request-headers", "")
                    headers["access-control-max-age"] = "600"
            return response

        return shared
