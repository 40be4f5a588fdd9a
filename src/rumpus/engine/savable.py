"""Finds state that would not come back from a snapshot: in a game's types, and in its values."""

import dataclasses
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct, ValidationError, inspect, msgpack

from rumpus.engine.errors import DefinitionError, UnsavableState
from rumpus.engine.state import Player

_ADVICE: dict[type[inspect.Type], str] = {
    inspect.SetType: "is a set, whose order changes from run to run: use a list or a dict",
    inspect.FrozenSetType: "is a frozenset, whose order changes from run to run: use a tuple",
    inspect.AnyType: "has no exact type: say what it holds, as in list[int] or dict[str, float]",
    inspect.CustomType: "is of a class that cannot be saved: keep plain data, and build it in a cached_property",
}
_RECORDS = (inspect.StructType, inspect.DataclassType, inspect.NamedTupleType, inspect.TypedDictType)


def walk_type(kind: inspect.Type, path: str, seen: set[object]) -> Iterator[tuple[str, inspect.Type]]:
    """This type and every type inside it, each with the path that leads there."""
    yield path, kind
    if isinstance(kind, _RECORDS):
        if kind.cls not in seen:
            seen.add(kind.cls)
            for field in kind.fields:
                yield from walk_type(field.type, f"{path}.{field.name}", seen)
    elif isinstance(kind, inspect.Metadata):
        yield from walk_type(kind.type, path, seen)
    elif isinstance(kind, inspect.CollectionType):
        yield from walk_type(kind.item_type, f"{path}[]", seen)
    elif isinstance(kind, inspect.DictType):
        yield from walk_type(kind.key_type, f"{path}[key]", seen)
        yield from walk_type(kind.value_type, f"{path}[]", seen)
    elif isinstance(kind, inspect.TupleType | inspect.UnionType):
        for inner in kind.item_types if isinstance(kind, inspect.TupleType) else kind.types:
            yield from walk_type(inner, path, seen)


def check_type(annotation: object, name: str) -> None:
    try:
        kind = inspect.type_info(annotation)
    except TypeError as error:
        raise DefinitionError(f"{name} cannot be saved: {error}") from None
    for path, inner in walk_type(kind, name, set()):
        if advice := _ADVICE.get(type(inner)):
            raise DefinitionError(f"{path} {advice}")
        if isinstance(inner, inspect.StructType) and inner.cls is Player:
            raise DefinitionError(f"{path} is a Player, which would be saved as a stale copy: keep the player's id")


def takes_any_integer(annotation: object) -> bool:
    """Whether JSON of this type can hold an integer that is too large to be saved."""
    return any(
        isinstance(kind, inspect.AnyType)
        or (isinstance(kind, inspect.IntType) and (kind.ge is kind.gt is None or kind.le is kind.lt is None))
        for _, kind in walk_type(inspect.type_info(annotation), "", set())
    )


def check_integers(value: Struct) -> Struct:
    try:
        msgpack.encode(value)
    except OverflowError:
        raise ValidationError("An integer has more than 64 bits") from None
    return value


def check_value(live: object, restored: object, path: str, seen: dict[int, str]) -> None:
    """Names the first place where a value differs from its restored copy, or is reached twice."""
    if type(live) is not type(restored) and not (type(live) is int and type(restored) is float):
        raise UnsavableState(f"{path} is a {type(live).__name__} but would be restored as a {type(restored).__name__}")
    children = _children(live, restored)
    if children is None:
        if live != restored and live == live:
            raise UnsavableState(f"{path} is {live!r} but would be restored as {restored!r}")
        return
    if _is_mutable(live) and (first := seen.setdefault(id(live), path)) != path:
        raise UnsavableState(f"{first} and {path} are one object, and would be restored as two: store a copy or an id")
    if isinstance(live, Struct):
        for name in getattr(live, "__dict__", ()):
            if not isinstance(getattr(type(live), name, None), cached_property):
                raise UnsavableState(f"{path}.{name} is not a field, so it would be lost: declare it with a type")
    for step, child, copy in children:
        check_value(child, copy, path + step, seen)


def _children(live: object, restored: object) -> list[tuple[str, object, object]] | None:
    if isinstance(live, Struct) or dataclasses.is_dataclass(live):
        names = live.__struct_fields__ if isinstance(live, Struct) else [f.name for f in dataclasses.fields(live)]
        return [(f".{name}", getattr(live, name), getattr(restored, name)) for name in names]
    if isinstance(live, dict) and isinstance(restored, dict) and list(live) == list(restored):
        return [(f"[{key!r}]", value, restored[key]) for key, value in live.items()]
    if isinstance(live, list | tuple) and isinstance(restored, list | tuple):
        return [(f"[{index}]", *pair) for index, pair in enumerate(zip(live, restored, strict=True))]
    return None


def _is_mutable(value: object) -> bool:
    return type(value).__hash__ is None
