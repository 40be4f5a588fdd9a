"""The author's own ASGI application: finding it, its lifespan, and what its requests are told."""

import contextlib
import importlib
import sys
from collections.abc import AsyncIterator, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

import uvicorn
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.lifespan.on import LifespanOn

from rumpus.server.api import CURRENT, Rumpus
from rumpus.server.loading import SetupError


def import_named(target: str | None, flag: str) -> Any:
    """The callable that `module:name` names, if anything is named."""
    if target is None:
        return None
    module, colon, name = (part.strip() for part in target.partition(":"))
    module = module.removesuffix(".py").replace("\\", "/").removeprefix("./").replace("/", ".")
    if not (colon and name and module) or module.startswith("."):
        raise SetupError(f"{flag} takes module:name, as in {flag} shop:{flag[2:]}, not {target!r}")
    if str(Path.cwd()) not in sys.path:
        sys.path.insert(0, str(Path.cwd()))
    try:
        imported = importlib.import_module(module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise SetupError(f"{flag}: there is no module {module} here or installed") from None
    try:
        found = attrgetter(name)(imported)
    except AttributeError:
        raise SetupError(f"{flag}: {imported.__file__ or module} has nothing named {name}") from None
    if not callable(found):
        raise SetupError(f"{flag}: {target} is a {type(found).__name__}, which cannot be called")
    return found


@contextlib.asynccontextmanager
async def alive(app: ASGIApp, rumpus: Rumpus, proxies: Sequence[str]) -> AsyncIterator[ASGIApp]:
    """Runs the application's lifespan, and gives what to pass its requests to."""
    trusted = [proxy.strip() for proxy in proxies]
    config = uvicorn.Config(
        app, interface="asgi3", ws="none", log_config=None, proxy_headers=bool(trusted), forwarded_allow_ips=trusted
    )
    lifespan = LifespanOn(config)
    loaded: Any = config.loaded_app

    async def handle(scope: Scope, receive: Receive, send: Send) -> None:
        CURRENT.set(rumpus)
        await loaded({**scope, "state": lifespan.state.copy(), "rumpus.received": scope}, receive, send)

    token = CURRENT.set(rumpus)
    try:
        await lifespan.startup()
    finally:
        CURRENT.reset(token)
    if lifespan.should_exit:
        raise SetupError("The application's lifespan failed to start. The log above has the cause.")
    try:
        yield handle
    finally:
        await lifespan.shutdown()
