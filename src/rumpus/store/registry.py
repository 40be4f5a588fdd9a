"""What the nodes of a cluster agree on: who owns each room, what leads to it, and who holds a lock."""

from typing import Protocol

from rumpus.store.directory import Directory


class Registry(Directory, Protocol):
    """One node's access to it. As a directory it knows what is committed. Each method may raise `Unavailable`.

    A room keeps its owner for as long as that node lives.
    """

    async def owner(self, code: str) -> str | None:
        """None if there is no such room. One whose owner is gone for good gets a new one."""

    async def reserve(self, code: str) -> bool:
        """Whether this node may make a room with this code."""

    async def release(self, code: str) -> None:
        """The room was not made after all."""

    async def inherit(self) -> list[str]:
        """Takes this node's share of the running rooms whose owners are gone, and gives those that it may not have."""

    async def lock(self, name: str) -> bool:
        """Whether this node now holds the lock. It does until it unlocks it or is gone."""

    async def unlock(self, name: str) -> None: ...
