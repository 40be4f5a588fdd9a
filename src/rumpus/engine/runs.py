"""Finds the stretches that changed in a long encoded list or object, without decoding the rest."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from msgspec import DecodeError, Struct, json

_encode = json.Encoder().encode

_PARTS = 64
"""How many parts make a run."""
_REACH = 2048
"""How many bytes from where it should be a run is looked for."""


class Stretch(Struct, gc=False):
    start: int
    """How many parts now come before it."""
    old: Any
    new: Any


class Runs:
    """The value as runs of its parts. Each run has a comma at both ends, so it matches only whole parts."""

    __slots__ = ("_runs",)

    def __init__(self, parts: Any) -> None:
        self._runs = list(_cut(parts))

    def follow(self, new: bytes, split: Callable[[bytes], Any]) -> list[Stretch] | None:
        """Moves on to a value of the same kind. After None it is of no more use."""
        new = new.rstrip()
        body, brackets = b",%b," % new[1:-1], b"%c%%b%c" % (new[0], new[-1])
        runs: list[tuple[bytes, int]] = []
        stretches: list[Stretch] = []
        lost: list[bytes] = []
        at = expected = passed = 0
        for run, size in [*self._runs, (b"", 0)]:
            found = _find(body, run, at, expected) if run else len(body) - 1
            if found < 0:
                lost.append(run[1:-1])
                expected += len(run) - 1
                continue
            if lost or found > at:
                try:
                    parts = split(brackets % body[at + 1 : found])
                except DecodeError:
                    return None  # The run was found inside a part.
                stretches.append(Stretch(passed, split(brackets % b",".join(lost)), parts))
                runs += _cut(parts)
                passed += len(parts)
                lost.clear()
            runs.append((run, size))
            passed += size
            at = expected = found + len(run) - 1
        self._runs = runs[:-1]
        # Each insertion leaves a short run, so in time the value has to be cut afresh.
        return stretches if len(runs) * _PARTS < 2 * passed else None


def _find(body: bytes, run: bytes, earliest: int, expected: int) -> int:
    if body.startswith(run, expected):
        return expected
    later = body.find(run, expected, expected + len(run) + _REACH)
    return later if later >= 0 else body.rfind(run, max(earliest, expected - _REACH), expected + len(run))


def _cut(parts: Any) -> Iterator[tuple[bytes, int]]:
    kind = type(parts)
    rest = iter(parts.items() if kind is dict else parts)
    while run := kind(islice(rest, _PARTS)):
        yield b",%b," % _encode(run)[1:-1], len(run)
