"""Named locks, for making one room where several nodes might each have made one."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from weakref import WeakValueDictionary

from rumpus.store.drivers import Unavailable
from rumpus.store.registry import Registry

_POLL_SECONDS = 0.004
_RETRY_SECONDS = 0.25


class Turns:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._locks: WeakValueDictionary[tuple[bool, str], asyncio.Lock] = WeakValueDictionary()
        self.leaving = False
        """A node's locks go with it, so it need not wait for the registry in order to give them back."""

    def here(self, name: str) -> asyncio.Lock:
        return self._locks.setdefault((False, name), asyncio.Lock())

    @contextlib.asynccontextmanager
    async def everywhere(self, name: str) -> AsyncIterator[None]:
        async with self._locks.setdefault((True, name), asyncio.Lock()):
            try:
                while not await self._registry.lock(name):  # noqa: ASYNC110
                    await asyncio.sleep(_POLL_SECONDS)
                yield
            finally:
                await self._unlock(name)

    async def _unlock(self, name: str) -> None:
        while not self.leaving:
            try:
                return await self._registry.unlock(name)
            except Unavailable:
                await asyncio.sleep(_RETRY_SECONDS)
        return None
