"""Turns a method's annotations into a decoder for its arguments."""

import inspect
from collections.abc import Callable
from typing import Any, get_type_hints

from msgspec import Struct, defstruct, json

from rumpus.engine.errors import DefinitionError


def arguments_type(function: Callable[..., Any], given: tuple[str, ...], *, positional: bool = False) -> type[Struct]:
    """A Struct of the parameters that follow the `given` ones, which the engine itself passes."""
    name = function.__qualname__
    parameters = list(inspect.signature(function).parameters.values())
    if len(parameters) < len(given):
        raise DefinitionError(f"{name} has too few parameters: write def {function.__name__}({', '.join(given)}, ...)")
    hints = get_type_hints(function, include_extras=True)
    fields: list[Any] = []
    for parameter in parameters[len(given) :]:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            raise DefinitionError(f"{name} takes *{parameter.name}: name each argument and give it a type")
        if parameter.name not in hints:
            raise DefinitionError(f"{name} has no type for `{parameter.name}`: write, say, `{parameter.name}: int`")
        default = () if parameter.default is parameter.empty else (parameter.default,)
        fields.append((parameter.name, hints[parameter.name], *default))
    return defstruct(function.__name__, fields, array_like=positional, kw_only=True, forbid_unknown_fields=True)


def decoder(arguments: type[Struct], name: str) -> Callable[[bytes], Struct]:
    try:
        return json.Decoder(arguments).decode
    except TypeError as error:
        raise DefinitionError(f"{name} has an argument that cannot be read from JSON: {error}") from None


def require_plain(function: Callable[..., Any]) -> None:
    if inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function):
        raise DefinitionError(
            f"{function.__qualname__} must be a plain `def`, since nothing waits inside a room: "
            "use room.after(...) to act later, or room.call(...) to reach the outside"
        )
