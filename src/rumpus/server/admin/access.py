"""The token in front of /admin's data and /metrics."""

import hmac

from starlette.requests import Request
from starlette.responses import Response

from rumpus.server.accounts.http import Handler, reply


def guarded(handler: Handler, token: str, name: str) -> Handler:
    """Only the Authorization header counts: a cookie would go with other sites' requests, and a query is logged."""

    async def checked(request: Request) -> Response:
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and hmac.compare_digest(offered.strip().encode(), token.encode()):
            return await handler(request)
        message = f"Send `Authorization: Bearer TOKEN`, with the token that `rumpus secret {name}` prints"
        return reply({"status": 401, "message": message}, 401, {"www-authenticate": "Bearer"})

    return checked
