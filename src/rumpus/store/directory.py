"""Finds rooms: by a key that leads to them, and by being open to anyone."""

from collections.abc import Iterable
from itertools import chain, count, islice
from typing import Protocol

from msgspec import Struct
from sortedcontainers import SortedKeyList


class Listing(Struct, frozen=True, gc=False):
    """What anyone may know of a room before entering it."""

    room: str
    game: str
    phase: str
    players: int
    seats: int
    host: str | None
    open: bool
    """Whether a seat can be taken now."""
    password: bool
    private: bool
    options: str
    """A digest, which is equal for rooms with the same options."""


class Directory(Protocol):
    async def find(self, key: str) -> list[Listing]:
        """The rooms that hold this key, oldest first."""

    async def listed(self, game: str | None, limit: int) -> list[Listing]:
        """Public rooms, the open ones first."""

    async def vacant(self, game: str, options: str | None, limit: int) -> list[str]:
        """The codes of open public rooms with no password, oldest first, and with these options if given."""


class LocalDirectory:
    """The rooms of one process."""

    def __init__(self) -> None:
        self._listings: dict[str, Listing] = {}
        self._keys: dict[str, list[str]] = {}
        self._shelves: dict[tuple[str, ...], SortedKeyList[str, int]] = {}
        self._serials: dict[str, int] = {}
        """The order in which rooms were first published, which one keeps when it fills and has space again."""
        self._next_serial = count()

    def __contains__(self, code: str) -> bool:
        return code in self._listings

    def __len__(self) -> int:
        """How many entries of every kind it holds."""
        return len(self._listings) + len(self._keys) + len(self._shelves)

    def publish(self, listing: Listing) -> None:
        before = self._listings.get(listing.room)
        self._listings[listing.room] = listing
        if before is None:
            self._serials[listing.room] = next(self._next_serial)
        self._reshelve(listing.room, _shelves(before), _shelves(listing))

    def withdraw(self, code: str) -> None:
        self._reshelve(code, _shelves(self._listings.pop(code, None)), set())
        self._serials.pop(code, None)

    def rekey(self, code: str, added: Iterable[str], removed: Iterable[str]) -> None:
        for key in added:
            self._keys.setdefault(key, []).append(code)
        for key in removed:
            self._keys[key].remove(code)
            if not self._keys[key]:
                del self._keys[key]

    def holders(self, key: str) -> list[str]:
        return self._keys.get(key, [])

    async def find(self, key: str) -> list[Listing]:
        return [self._listings[code] for code in self.holders(key)]

    async def listed(self, game: str | None, limit: int) -> list[Listing]:
        shelves = [self._shelves.get((kind, game or ""), ()) for kind in ("open", "busy")]
        return [self._listings[code] for code in islice(chain(*shelves), limit)]

    async def vacant(self, game: str, options: str | None, limit: int) -> list[str]:
        return list(islice(self._shelves.get(("vacant", game, options or ""), ()), limit))

    def _reshelve(self, code: str, before: set[tuple[str, ...]], after: set[tuple[str, ...]]) -> None:
        for shelf in after - before:
            if shelf not in self._shelves:
                self._shelves[shelf] = SortedKeyList(key=self._serials.__getitem__)
            self._shelves[shelf].add(code)
        for shelf in before - after:
            self._shelves[shelf].remove(code)
            if not self._shelves[shelf]:
                del self._shelves[shelf]


def _shelves(listing: Listing | None) -> set[tuple[str, ...]]:
    if listing is None or listing.private:
        return set()
    kind = "open" if listing.open else "busy"
    shelves: set[tuple[str, ...]] = {(kind, listing.game), (kind, "")}
    if listing.open and not listing.password:
        shelves |= {("vacant", listing.game, listing.options), ("vacant", listing.game, "")}
    return shelves
