"""Finds a game's events by reading its calls of `room.emit`, since nothing declares them."""

import ast
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, TypeGuard, get_args

from msgspec import Struct

from rumpus.engine.events import Chatted, event_name
from rumpus.engine.game import Game


def emitted(game: type[Game]) -> dict[str, Any]:
    """Each event's type by its name: a Struct, None if it has no data, or else Any."""
    events: dict[str, Any] = {"chat": Chatted}
    for module in _modules(game):
        tree = ast.parse(inspect.getsource(module))
        for node in ast.walk(tree):
            match node:
                case ast.Call(func=ast.Attribute(value=owner, attr="emit"), args=[first, *rest]):
                    if "room" not in ast.unparse(owner).lower():
                        continue
                    given = [*rest, *(keyword.value for keyword in node.keywords if keyword.arg == "data")]
                    for event in _meanings(first, tree, module):
                        if isinstance(event, str):
                            name, kind = event, _data_type(given[0], tree, module) if given else None
                        else:
                            name, kind = event_name(event), event
                        events[name] = kind if events.get(name, kind) is kind else Any
    return dict(sorted(events.items()))


def _modules(game: type[Game]) -> list[ModuleType]:
    """Those that define the game, and those of the same folders that they draw on."""
    found = list(dict.fromkeys(sys.modules[kind.__module__] for kind in game.__mro__ if Game in kind.__mro__[1:]))
    folders = {Path(inspect.getfile(module)).parent for module in found}
    for module in found:
        for value in list(vars(module).values()):
            home = value if isinstance(value, ModuleType) else sys.modules.get(getattr(value, "__module__", ""))
            file = Path(getattr(home, "__file__", None) or "")
            if home and home not in found and file.suffix == ".py" and file.parent in folders and file.stat().st_size:
                found.append(home)
    return found


def _data_type(node: ast.expr, tree: ast.Module, module: ModuleType) -> Any:
    kinds = list(_meanings(node, tree, module)) if isinstance(node, ast.Call) else []
    return kinds[0] if len(kinds) == 1 else Any


def _meanings(node: ast.expr, tree: ast.Module, module: ModuleType, depth: int = 0) -> Iterator[str | type[Struct]]:
    """The names and the Structs that an expression may stand for."""
    match node:
        case ast.Constant(value=str(name)):
            yield name
        case ast.IfExp():
            for branch in (node.body, node.orelse):
                yield from _meanings(branch, tree, module, depth)
        case ast.Call():
            if _is_struct(kind := _look_up(node.func, module)):
                yield kind
        case ast.Name() | ast.Attribute() if isinstance(constant := _look_up(node, module), str):
            yield constant
        case ast.Name() | ast.Attribute() if depth < 2:
            for other in ast.walk(tree):
                if isinstance(other, ast.Assign) and ast.unparse(node) in map(ast.unparse, other.targets):
                    yield from _meanings(other.value, tree, module, depth + 1)
                elif isinstance(other, ast.arg) and other.annotation and other.arg == ast.unparse(node):
                    for named in (_look_up(part, module) for part in ast.walk(other.annotation)):
                        yield from filter(_is_struct, get_args(named) or [named])


def _is_struct(kind: object) -> TypeGuard[type[Struct]]:
    return isinstance(kind, type) and issubclass(kind, Struct)


def _look_up(node: ast.AST, module: ModuleType) -> object:
    if isinstance(node, ast.Attribute):
        return getattr(_look_up(node.value, module), node.attr, None)
    return getattr(module, node.id, None) if isinstance(node, ast.Name) else None
