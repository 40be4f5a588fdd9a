"""The pages, and what they need to know of the games."""

from collections.abc import Sequence

from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from rumpus.protocols.bundle import Bundle
from rumpus.protocols.context import Context
from rumpus.server.settings import Settings


def page_routes(bundles: Sequence[Bundle], context: Context, settings: Settings) -> list[BaseRoute]:
    """These come last, since one of them takes every path."""
    routes: list[BaseRoute] = [
        Mount(f"/games/{bundle.name}", StaticFiles(directory=bundle.web, html=True)) for bundle in bundles if bundle.web
    ]
    if settings.static is not None:
        routes.append(Mount("/", StaticFiles(directory=settings.static, html=True)))
    return routes
