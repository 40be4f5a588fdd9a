"""Finds what new code would silently lose of a room that it can otherwise open."""

from collections.abc import Iterator

from msgspec import DecodeError, Raw, msgpack

from rumpus.engine.errors import BrokenRoom, DefinitionError
from rumpus.engine.machine import Machine
from rumpus.engine.state import RoomState

_split = msgpack.Decoder(tuple[Raw, Raw]).decode


def check_fit(machine: Machine, snapshot: bytes) -> None:
    """The machine has just been restored from the snapshot. A raised `version` says that the author has seen to it."""
    state, fields = _split(snapshot)
    misfit = next(_misfits(machine, bytes(fields)), None)
    if misfit and msgpack.decode(state, type=RoomState).version == machine.core.state.version:
        raise BrokenRoom(misfit)


def _misfits(machine: Machine, before: bytes) -> Iterator[str]:
    game, after = machine.core.definition.game.__name__, machine.encoded_game()
    if before != after:
        for path, gone, new in _renamings(msgpack.decode(before), msgpack.decode(after), game):
            yield (
                f"{path} has lost the field `{gone}` and gained `{new}`. "
                "Raise the game's `version`, and if the field was renamed, move its value in `migrate`."
            )
    for method in _lost_callbacks(machine):
        yield (
            f"It is waiting to run {game}.{method}, which is gone or takes other arguments. "
            "Put that back, or raise the game's `version` to go on without it."
        )


def _renamings(before: object, after: object, path: str) -> Iterator[tuple[str, object, object]]:
    """Each record, however deep, that has both lost and gained a field."""
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        if (gone := before.keys() - after.keys()) and (new := after.keys() - before.keys()):
            yield path, min(gone, key=str), min(new, key=str)
        for key in filter(after.__contains__, before):
            yield from _renamings(before[key], after[key], f"{path}.{key}")
    elif isinstance(before, list) and isinstance(after, list):
        for old, now in zip(before, after, strict=False):
            yield from _renamings(old, now, f"{path}[]")


def _lost_callbacks(machine: Machine) -> Iterator[str]:
    """The methods of pending timers and outside calls that cannot be run. The engine's own begin with a dot."""
    state, definition = machine.core.state, machine.core.definition
    callbacks = [call.callback for call in state.calls.values()]
    waiting: list[tuple[str | None, bytes | None]] = [(timer.method, timer.args) for timer in state.timers.values()]
    waiting += [(method, None) for callback in callbacks for method in (callback.then, callback.otherwise)]
    for method, args in waiting:
        if method is not None and not method.startswith("."):
            try:
                decode = definition.callback(method)
                if args is not None:
                    decode(args)
            except (DefinitionError, DecodeError):
                yield method
