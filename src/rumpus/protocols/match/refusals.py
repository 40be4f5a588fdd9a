"""How the match protocol says no."""

from rumpus.engine.errors import Refused
from rumpus.protocols.route import Route
from rumpus.runtime.peer import Request

_OWN_EVENTS = {"not_found": "match_notfound", "wrong_password": "match_wrongpassword"}


def report(route: Route, request: Request, refusal: Refused) -> None:
    """Always by an event, and in the acknowledgement too if the client asked for one."""
    if own := _OWN_EVENTS.get(refusal.code):
        route.emit(own, {})
    else:
        route.emit("match_error", {"event": request.event[:64], "code": refusal.code, "message": refusal.message})
    if request.ack is not None:
        Route.refused(route, request, refusal)
