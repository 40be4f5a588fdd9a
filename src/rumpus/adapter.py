"""Everything that an adapter for an existing protocol needs."""

from rumpus.codes import code_number, read_code
from rumpus.engine import events as notices
from rumpus.engine import inputs
from rumpus.engine.events import Event
from rumpus.protocols.context import Context
from rumpus.protocols.render import Render
from rumpus.protocols.route import Route, on
from rumpus.runtime.host import Host
from rumpus.runtime.hosted import Plan
from rumpus.runtime.peer import Link, Request
from rumpus.store.accounts import User
from rumpus.store.database import Unavailable
from rumpus.wire import Connection, Message

__all__ = [
    "Connection",
    "Context",
    "Event",
    "Host",
    "Link",
    "Message",
    "Plan",
    "Render",
    "Request",
    "Route",
    "Unavailable",
    "User",
    "code_number",
    "inputs",
    "notices",
    "on",
    "read_code",
]
