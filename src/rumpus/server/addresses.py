"""Which protocols answer at which namespace or path."""

from collections import defaultdict
from collections.abc import Sequence

from rumpus.protocols.context import Context
from rumpus.protocols.route import Route
from rumpus.protocols.switchboard import Protocols
from rumpus.wire import Wire


def serve_routes(wire: Wire, context: Context, routes: Sequence[type[Route]]) -> None:
    namespaces: defaultdict[str, list[type[Route]]] = defaultdict(list, {"/": []})
    for route in [served for given in routes for served in given.among(routes)]:
        if route.namespace is not None:
            namespaces[route.namespace].append(route)
        if route.on_root:
            namespaces["/"].append(route)
        if route.path is not None:
            wire.websocket(route.path, Protocols(context, [route]).gate)
    for name, sharing in namespaces.items():
        wire.namespace(name, Protocols(context, sharing or [Route]).gate)
