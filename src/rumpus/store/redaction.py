"""Takes a deleted player's name out of a result's details, whose shape only the game knows."""

import re
from collections.abc import Collection, Mapping
from itertools import chain, count

DELETED_NAME = "Deleted player"


class Redaction:
    def __init__(self, gone: Collection[str], players: Collection[str]) -> None:
        """`players` has every name in the result, so that "Ann Lee" stays whole when "Ann" goes."""
        self._gone = gone
        self._players = players
        names = sorted(filter(None, {*players, DELETED_NAME}), key=len, reverse=True)
        self._names = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")

    def of_mapping(self, mapping: Mapping[str, object]) -> dict[str, object]:
        # A player may be called what one of the game's own keys is, so keys change only if all of them are names.
        by_name = all(key in self._players or key.startswith(DELETED_NAME) for key in mapping)
        redacted: dict[str, object] = {}
        for key, value in mapping.items():
            free = chain([DELETED_NAME], (f"{DELETED_NAME} {n}" for n in count(2)))
            unused = (name for name in free if name not in mapping and name not in redacted)
            redacted[next(unused) if by_name and key in self._gone else key] = self._of(value)
        return redacted

    def _of(self, value: object) -> object:
        if isinstance(value, dict):
            return self.of_mapping(value)
        if isinstance(value, list):
            return [self._of(item) for item in value]
        if isinstance(value, str):
            return self._names.sub(lambda found: DELETED_NAME if found[0] in self._gone else found[0], value)
        return value
