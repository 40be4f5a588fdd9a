"""Runs bots outside their room's steps: at once, as a task, or in another process."""

from __future__ import annotations

import asyncio
import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Awaitable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from inspect import iscoroutinefunction
from typing import TYPE_CHECKING, Any

from rumpus.engine.bots import Bot, Bots, Move, Sight
from rumpus.runtime.tasks import Tasks

if TYPE_CHECKING:
    from rumpus.runtime.host import Host

log = logging.getLogger("rumpus")


class Thinking:
    def __init__(self, tasks: Tasks, seconds: float) -> None:
        self._tasks = tasks
        self._seconds = seconds
        self._pool: ProcessPoolExecutor | None = None

    def wake(self, host: Host, bots: Bots, now: float) -> None:
        for player, bot, sight in bots.wake(now):
            if bot.heavy or iscoroutinefunction(bot.think):
                self._tasks.start(self._think_later(host, bots, player, bot, sight))
                continue
            chosen = None
            try:
                chosen = bot.think(sight)
            except Exception:
                log.exception("A bot in room %s failed", host.code)
            if bots.rest(player, bot, bot) and isinstance(chosen, Move):
                host.play(player, chosen)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(wait=False, cancel_futures=True)

    async def _think_later(self, host: Host, bots: Bots, player: int, bot: Bot, sight: Sight[Any, Any]) -> None:
        chosen, after, seen = None, bot, host.machine.core.state.number
        try:
            async with asyncio.timeout(self._seconds):
                chosen, after = await (self._think_elsewhere(bot, sight) if bot.heavy else _think(bot, sight))
        except Exception:
            log.exception("A bot in room %s failed", host.code)
        seated = bots.rest(player, bot, after)
        if host.machine.core.state.number != seen:
            host.rouse_bots()
        if seated and chosen is not None:
            host.play(player, chosen)

    async def _think_elsewhere(self, bot: Bot, sight: Sight[Any, Any]) -> tuple[Move | None, Bot]:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(
                mp_context=multiprocessing.get_context("spawn"), initializer=_follow_server
            )
        seed = sight.random.getrandbits(64)
        try:
            return await asyncio.wrap_future(self._pool.submit(_think_in_process, bot, sight, seed))
        except BrokenExecutor:
            self._pool = None
            raise


def _follow_server() -> None:
    """Has a bot's process end with the server, even with one that is killed."""

    def watch() -> None:
        if server := multiprocessing.parent_process():
            server.join()
            os._exit(0)

    # Ctrl-C reaches these processes too, and each would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()


async def _think(bot: Bot, sight: Sight[Any, Any]) -> tuple[Move | None, Bot]:
    chosen = bot.think(sight)
    return await chosen if isinstance(chosen, Awaitable) else chosen, bot


def _think_in_process(bot: Bot, sight: Sight[Any, Any], seed: int) -> tuple[Move | None, Bot]:
    # The generator arrives as a copy, which would otherwise draw the same numbers every time.
    sight.random.seed(seed)
    return asyncio.run(_think(bot, sight))
