"""Keeps this node on the cluster's list, and takes silent nodes off it.

Silence is counted only while this node is itself running and reaching the database, and no two clocks are compared. So
an outage of the database costs no node its place.
"""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable
from typing import NoReturn

from rumpus.store.drivers import Unavailable
from rumpus.store.nodes import Nodes

log = logging.getLogger("rumpus")

_BEAT_SECONDS = 0.25
_SOONEST = 0.02


class Liveness:
    def __init__(self, nodes: Nodes, lease: float, reachable: Callable[[], bool], on_beat: Callable[[], None]) -> None:
        self._nodes = nodes
        self._lease = lease
        self._reachable = reachable
        self._on_beat = on_beat
        self._hurry = asyncio.Event()
        self._silent: dict[tuple[str, int], float] = {}
        """For how long each node has been seen at its latest beat."""
        self.cut_off_for = 0.0
        """For how long other nodes have had the bus while this one has not."""

    def hurry(self) -> None:
        """There is word that the list has changed."""
        self._hurry.set()

    async def run(self) -> NoReturn:
        last = time.monotonic()
        while True:
            self._hurry.clear()
            try:
                await self._nodes.beat(self._reachable())
                passed, last = min(time.monotonic() - last, 2 * _BEAT_SECONDS), time.monotonic()
                await self._judge(passed)
            except Unavailable:
                self._silent = {}
            await asyncio.sleep(_SOONEST)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_BEAT_SECONDS - _SOONEST):
                    await self._hurry.wait()

    async def _judge(self, passed: float) -> None:
        nodes = self._nodes
        others = [member for member in nodes.members if member.name != nodes.name]
        self._silent = {
            (one.name, one.beat): self._silent.get((one.name, one.beat), -passed) + passed for one in others
        }
        alone = not self._reachable() and any(member.reachable for member in others)
        self.cut_off_for = self.cut_off_for + passed if alone else 0
        self._on_beat()
        for member in others if len(others) < len(nodes.members) else ():
            if self._silent[member.name, member.beat] >= self._lease:
                log.warning("Node %s has been silent for %g seconds, and loses its rooms.", member.name, self._lease)
                await nodes.remove(member)
                self.hurry()
