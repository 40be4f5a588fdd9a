"""A game as a list of calls on a Table, which can be run, shrunk and written out as Python."""

import keyword
import time
import traceback
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

from msgspec import Struct, structs

from rumpus.engine.bots import Bot
from rumpus.engine.errors import Refused
from rumpus.engine.game import Game
from rumpus.testing.replays import Diverged, Replayer
from rumpus.testing.table import Table

_SHRINKING_SECONDS = 20
_LUCKY_SEEDS = 4
_CANNOT_BE_REFUSED = ("advance", "answer")


class Line(Struct, frozen=True):
    """`table.method(player, *args, **keywords)`."""

    method: str
    player: int | None = None
    args: tuple[Any, ...] = ()
    keywords: dict[str, Any] = {}
    refused: bool = False

    def source(self) -> str:
        parts = [] if self.player is None else [f"table.room.player({self.player})"]
        parts += map(repr, self.args)
        for name, value in self.keywords.items():
            plain = name.isidentifier() and not keyword.iskeyword(name)
            parts.append(f"{name}={value!r}" if plain else f"**{ {name: value}!r}")
        call = f"table.{self.method}({', '.join(parts)})"
        return f"with suppress(Refused):\n    {call}" if self.refused else call


class Setup(Struct, frozen=True):
    game: type[Game]
    bot: type[Bot] | None
    options: Mapping[str, object]
    seed: int


class Take:
    """One run of a script. `lines` has what was run, and `error` what ended it."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.lines: list[Line] = []
        self.error: Exception | None = None
        self._checking = ""
        try:
            self.table = Table(setup.game, options=setup.options, bot=setup.bot, seed=setup.seed)
        except Exception as error:
            self.error = error
        else:
            self._check_views()

    def run(self, line: Line) -> bool:
        """Gives whether it was accepted."""
        if self.error or (line.player is not None and self.table.room.player(line.player) is None):
            return False
        if line.method == "answer" and not self.table.calls:
            return False
        players = [] if line.player is None else [self.table.room.player(line.player)]
        refused = False
        try:
            getattr(self.table, line.method)(*players, *line.args, **line.keywords)
        except Exception as error:
            refused = isinstance(error, Refused) and line.method not in _CANNOT_BE_REFUSED
            self.error = None if refused else error
        self.lines.append(structs.replace(line, refused=refused))
        if not refused and not self.error:
            self._check_views()
        return not refused

    def check_replay(self, replayer: Replayer) -> None:
        try:
            if not self.error:
                self.table.compare_with(replayer)
        except Diverged as error:
            self.error, self._checking = error, "table.check_replay()"

    @property
    def fault(self) -> object:
        """Equal for two takes that went wrong in the same way."""
        if self.error is None or isinstance(self.error, Diverged):
            return self.error and self.error.kind
        frame = traceback.extract_tb(self.error.__traceback__)[-1]
        return type(self.error), frame.filename, frame.lineno

    def source(self, *, elsewhere: bool) -> str:
        game, bot, options, seed = structs.astuple(self.setup)
        lines = []
        if any(line.refused for line in self.lines):
            lines += ["from contextlib import suppress", "from rumpus import Refused"]
        lines.append("from rumpus.testing import Table")
        for kind in filter(None, (game, bot)):
            if kind.__module__ != "__main__" and "<locals>" not in kind.__qualname__:
                lines.append(f"from {kind.__module__} import {kind.__qualname__.partition('.')[0]}")
        given = [_name(game), *([f"bot={_name(bot)}"] if bot else []), *([f"options={options!r}"] if options else [])]
        lines += ["", f"table = Table({', '.join(given)}, seed={seed})", *(line.source() for line in self.lines)]
        checking = self._checking if elsewhere else self._checking.replace("replay()", "replay(elsewhere=False)")
        return "\n".join([*lines, checking]).rstrip() + "\n"

    def _check_views(self) -> None:
        try:
            self.table.check_views()
        except Exception as error:
            self.error, self._checking = error, "table.check_views()"


def shrink(failed: Take, replayer: Replayer) -> Take:
    """The shortest and plainest script that was found to go wrong in the same way."""
    end = time.monotonic() + _SHRINKING_SECONDS
    best, improved = failed, True

    def attempt(lines: list[Line], seed: int | None = None) -> bool:
        nonlocal best, improved
        if time.monotonic() > end:
            return False
        take = Take(best.setup if seed is None else structs.replace(best.setup, seed=seed))
        for line in lines:
            take.run(line)
        if isinstance(failed.error, Diverged):
            take.check_replay(replayer)
        if take.fault != failed.fault:
            return False
        best, improved = take, True
        return True

    attempt([line for line in best.lines if not line.refused])
    while improved and time.monotonic() < end:
        improved = False
        size = len(best.lines)
        while size:
            for start in range(len(best.lines) - size, -size, -size):
                if start < len(best.lines):
                    attempt(best.lines[: max(start, 0)] + best.lines[start + size :])
            size //= 2
        while any(map(attempt, _plainer(best.lines))):
            pass
        # A shorter game draws other numbers, so a fault that needs luck gets more chances.
        for lines in () if improved else _fewer(best.lines):
            if time.monotonic() > end or any(attempt(lines, seed) for seed in range(_LUCKY_SEEDS)):
                break
    return best


def _fewer(lines: list[Line]) -> Iterator[list[Line]]:
    """Also without two lines that only go together, such as a call and its answer, or a drop and the return."""
    yield from (plainer for plainer in _plainer(lines) if len(plainer) < len(lines))
    for count in (1, 2):
        for gone in combinations(range(len(lines)), count):
            yield [line for index, line in enumerate(lines) if index not in gone]


def _plainer(lines: list[Line]) -> Iterator[list[Line]]:
    newcomers = 0
    for index, line in enumerate(lines):
        before, after = lines[:index], lines[index + 1 :]
        if line.method in ("join", "add_bot") and not line.refused:
            # Without this player, later ones have lower ids. The player's own lines go too, or fall to the one before.
            newcomers += 1
            for kept in ([later for later in after if later.player != newcomers], after):
                yield before + [
                    structs.replace(it, player=it.player - 1) if it.player and it.player >= newcomers else it
                    for it in kept
                ]
        if line.method == "advance" and after and after[0].method == "advance":
            yield [*before, Line("advance", args=(round(line.args[0] + after[0].args[0], 3),)), *after[1:]]
        for name, value in line.keywords.items():
            rest = {other: kept for other, kept in line.keywords.items() if other != name}
            smaller = _smaller(value) if line.method == "act" else []
            for keywords in (rest, *(line.keywords | {name: less} for less in smaller)):
                yield [*before, structs.replace(line, keywords=keywords), *after]


def _smaller(value: object) -> list[object]:
    if isinstance(value, list | str) and value:
        return [value[: len(value) // 2], value[1:]]
    return [0, value // 2] if type(value) is int and value > 0 else []


def _name(kind: type) -> str:
    return kind.__qualname__.rpartition("<locals>.")[2]
