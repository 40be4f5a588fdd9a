"""Every setting, read off the nested Settings Struct: its names, type, default and description."""

import ast
import difflib
import functools
import inspect
import textwrap
from collections.abc import Iterable, Iterator
from itertools import pairwise
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from msgspec import Struct, structs

from rumpus.server.settings import Settings

VARIABLE_PREFIX = "RUMPUS_"


class Setting(Struct, frozen=True):
    path: tuple[str, ...]
    owner: type[Struct]
    annotation: Any
    default: object

    @property
    def key(self) -> str:
        return ".".join(self.path)

    @property
    def flag(self) -> str:
        return "--" + "-".join(self.path).replace("_", "-")

    @property
    def variable(self) -> str:
        return VARIABLE_PREFIX + "_".join(self.path).upper()

    @property
    def kind(self) -> Any:
        """`int`, `Path`, `tuple`, `Literal` and so on."""
        return get_origin(bare(self.annotation)) or bare(self.annotation)

    @property
    def is_list(self) -> bool:
        return self.kind in (tuple, list, frozenset)

    @property
    def description(self) -> str:
        return _descriptions(self.owner).get(self.path[-1], "")


def catalogue(root: type[Struct] = Settings) -> dict[str, Setting]:
    """By dotted key, in the order of the fields."""
    return {setting.key: setting for setting in _walk(root(), ())}


def section_type(annotation: Any) -> type[Struct] | None:
    kind = bare(annotation)
    return kind if isinstance(kind, type) and issubclass(kind, Struct) else None


def bare(annotation: Any) -> Any:
    """Without `| None` and constraints."""
    if get_origin(annotation) in (Union, UnionType, Annotated):
        return bare(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation


def nearest(name: str, settings: Iterable[Setting], likeness: float = 0.6) -> Setting | None:
    """The setting that was probably meant, also when the name is right and its section is wrong or missing."""
    words = name.lower().replace("-", "_").strip("_")
    whole, last = words.replace(".", "_"), words.rpartition(".")[2]

    def scores(setting: Setting) -> tuple[float, bool, float]:
        by_whole = difflib.SequenceMatcher(None, whole, "_".join(setting.path)).ratio()
        by_last = difflib.SequenceMatcher(None, last, setting.path[-1]).ratio()
        return max(by_whole, by_last), by_whole > 0.8 or len(setting.path) == 1, by_whole

    best = max(settings, key=scores)
    return best if scores(best)[0] >= likeness else None


def _walk(defaults: Struct, path: tuple[str, ...]) -> Iterator[Setting]:
    for field in structs.fields(defaults):
        default = getattr(defaults, field.name)
        if section := section_type(field.type):
            yield from _walk(default or section(), (*path, field.name))
        else:
            yield Setting((*path, field.name), type(defaults), field.type, default)


@functools.cache
def _descriptions(owner: type[Struct]) -> dict[str, str]:
    """Python does not keep the string that follows a field, so it is read from the source."""
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(owner))).body
    assert isinstance(definition, ast.ClassDef)
    found = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = " ".join(text.split())
    return found
