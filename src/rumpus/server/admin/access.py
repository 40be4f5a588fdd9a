"""The token in front of /admin's data and /metrics."""

import hmac

from starlette.requests import Request
from starlette.responses import Response

from rumpus.server.http import Handler, bearer_token, refusal


def behind_token(handler: Handler, token: str, name: str) -> Handler:
    """Only the Authorization header counts: a cookie would go with other sites' requests, and a query is logged."""

    async def checked(request: Request) -> Response:
        if hmac.compare_digest(bearer_token(request.headers).encode(), token.encode()):
            return await handler(request)
        message = f"Send `Authorization: Bearer TOKEN`, with the token that `rumpus secret {name}` prints"
        return refusal(401, message, {"www-authenticate": "Bearer"})

    return checked
