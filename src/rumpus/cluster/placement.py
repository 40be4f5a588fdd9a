"""Chooses the node for a new room."""

import time
from collections.abc import Callable

from msgspec import Struct, structs

from rumpus.cluster.topics import Topics

_SPARE_ROOMS = 16
_UNEVEN = 1.2
_BUSY = 0.7
_IDLER_BY = 0.2


class Load(Struct, frozen=True, array_like=True):
    release: str
    rooms: int
    cpu: float
    """The share of one core, in tenths."""


def choose(here: str, loads: dict[str, Load]) -> str:
    """A room costs least where its first player is, so it stays there unless another node is clearly better off."""
    mine = loads[here]
    able = {node: load for node, load in loads.items() if load.release == mine.release}
    idlest = min(load.cpu for load in able.values())
    able = {node: load for node, load in able.items() if load.cpu < max(_BUSY, idlest + _IDLER_BY)}
    emptiest = min(able, key=lambda node: able[node].rooms)
    return here if here in able and mine.rooms <= able[emptiest].rooms * _UNEVEN + _SPARE_ROOMS else emptiest


class Placement:
    def __init__(self, topics: Topics, release: str, count_rooms: Callable[[], int]) -> None:
        self._mesh = mesh = topics.mesh
        self._count_rooms = count_rooms
        self._loads: dict[str, Load] = {}
        self._mine = Load(release, 0, 0)
        self._told: dict[str, Load] = {}
        self._measured = time.monotonic(), time.process_time()
        self._tell = topics.notice("load", Load, self._loads.__setitem__)
        mesh.when_down.append(lambda line: self._forget(line.node))

    def choose(self) -> str:
        here = self._mesh.name
        # In a rush, a report that is a second old would have each node think the others emptier than itself.
        if abs(self._count_rooms() - self._mine.rooms) >= _SPARE_ROOMS // 2:
            self._mine = structs.replace(self._mine, rooms=self._count_rooms())
            self.report()
        node = choose(here, self._loads | {here: structs.replace(self._mine, rooms=self._count_rooms())})
        if load := self._loads.get(node):
            self._loads[node] = structs.replace(load, rooms=load.rooms + 1)
        return node

    def measure(self) -> None:
        before, self._measured = self._measured, (time.monotonic(), time.process_time())
        cpu = (self._measured[1] - before[1]) / (self._measured[0] - before[0])
        self._mine = Load(self._mine.release, self._count_rooms(), round(cpu, 1))
        self.report()

    def report(self) -> None:
        """Tells only the nodes for which it is news."""
        for node in self._mesh.others:
            if self._told.get(node) != self._mine:
                self._told[node] = self._mine
                self._tell(node, self._mine)

    def _forget(self, node: str) -> None:
        self._loads.pop(node, None)
        self._told.pop(node, None)
