"""Names a method of an adapter's room half, and decodes its argument and its result by their annotations."""

import inspect
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar, get_type_hints

from msgspec import Struct, json

from rumpus.engine.errors import Refused
from rumpus.protocols.render import Render
from rumpus.runtime.peer import Renderer
from rumpus.runtime.restoring import memory_name

T = TypeVar("T")


class Method(Struct, frozen=True):
    """Values travel as JSON, since they may hold a client's JSON as it came."""

    label: str
    kind: type[Renderer]
    name: str
    decode_argument: Callable[[bytes], object]
    decode_result: Callable[[bytes], object]


@cache
def method_of(kind: type[Renderer], name: str) -> Method:
    function = getattr(kind, name)
    hints = get_type_hints(function)
    argument = list(inspect.signature(function).parameters)[2]
    decoders = (json.Decoder(hints.get(part, Any)).decode for part in (argument, "return"))
    return Method(f"{memory_name(kind)}.{name}", kind, name, *decoders)


@cache
def method_named(label: str) -> Method:
    """Only classes that are loaded already are found, so a message imports nothing."""
    owner, _, name = label.rpartition(".")
    kinds: list[Any] = [Render, *descendants(Render)]
    for kind in reversed(kinds):
        if memory_name(kind) == owner and hasattr(kind, name):
            return method_of(kind, name)
    raise Refused("unavailable", "The room is on a node whose release does not have this request. Try again shortly.")


def descendants(kind: type[T]) -> Iterator[type[T]]:
    for child in kind.__subclasses__():
        yield child
        yield from descendants(child)
