"""Writes Python annotations as the TypeScript types of their JSON."""

import re
from collections.abc import Iterable
from inspect import cleandoc
from itertools import count
from typing import Any

from msgspec import NODEFAULT, Struct, inspect, json

Record = inspect.StructType | inspect.DataclassType | inspect.TypedDictType

_UNKNOWN = (inspect.AnyType, inspect.RawType, inspect.CustomType)
_PLAIN = {inspect.NoneType: "null", inspect.BoolType: "boolean", inspect.IntType: "number", inspect.FloatType: "number"}
_GLOBALS = ("Array", "Record", "Promise", "Object")


class Declarations:
    """Collects a named type for each record that it meets. A field with a default may be left out of what is sent."""

    def __init__(self, reserved: Iterable[str]) -> None:
        self.written: list[str] = []
        self._taken = {*reserved, *_GLOBALS}
        self._names: dict[tuple[object, bool], str] = {}

    def received(self, annotation: Any) -> str:
        return " | ".join(self.alternatives(annotation))

    def alternatives(self, annotation: Any) -> list[str]:
        kind = inspect.type_info(annotation)
        return [self._write(part, False) for part in (kind.types if isinstance(kind, inspect.UnionType) else [kind])]

    def sent(self, arguments: type[Struct] | None) -> str:
        kind = None if arguments is None else inspect.type_info(arguments)
        if not isinstance(kind, inspect.StructType) or not kind.fields:
            return "Record<string, never>"
        return f"{{ {'; '.join(self._fields(kind, True))} }}"

    def _write(self, kind: inspect.Type, sent: bool) -> str:
        match kind:
            case inspect.Metadata():
                return self._write(kind.type, sent)
            case inspect.UnionType():
                return " | ".join(dict.fromkeys(self._write(part, sent) for part in kind.types))
            case inspect.LiteralType():
                return " | ".join(map(_literal, kind.values))
            case inspect.EnumType():
                return " | ".join(_literal(member.value) for member in kind.cls) or "never"
            case inspect.CollectionType():
                item = self._write(kind.item_type, sent)
                return f"({item})[]" if " | " in item else f"{item}[]"
            case inspect.TupleType():
                return f"[{', '.join(self._write(item, sent) for item in kind.item_types)}]"
            case inspect.NamedTupleType():
                return f"[{', '.join(self._write(field.type, sent) for field in kind.fields)}]"
            case inspect.DictType():
                return f"{{ [key: string]: {self._write(kind.value_type, sent)} }}"
            case inspect.StructType() | inspect.DataclassType() | inspect.TypedDictType():
                return self._named(kind, sent)
        return "unknown" if isinstance(kind, _UNKNOWN) else _PLAIN.get(type(kind), "string")

    def _named(self, kind: Record, sent: bool) -> str:
        if (kind.cls, sent) not in self._names:
            stem = re.sub(r"\W", "", kind.cls.__name__) + ("Input" if sent else "")
            name = next(name for n in count(1) if (name := f"{stem}{n if n > 1 else ''}") not in self._taken)
            self._taken.add(name)
            self._names[kind.cls, sent] = name
            about = comment(kind.cls.__doc__ if isinstance(kind, inspect.StructType) else None, "")
            if isinstance(kind, inspect.StructType) and kind.array_like:
                items = [_literal(kind.tag)] if kind.tag is not None else []
                for field in kind.fields:
                    item = self._write(field.type, sent)
                    items.append(f"({item})?" if _is_optional(kind, field, sent) else item)
                self.written.append(f"{about}export type {name} = [{', '.join(items)}];")
            else:
                body = "".join(f"  {field};\n" for field in self._fields(kind, sent))
                self.written.append(f"{about}export interface {name} {{\n{body}}}")
        return self._names[kind.cls, sent]

    def _fields(self, kind: Record, sent: bool) -> list[str]:
        fields = []
        if isinstance(kind, inspect.StructType) and kind.tag_field:
            fields.append(f"{quoted(kind.tag_field)}: {_literal(kind.tag)}")
        for field in kind.fields:
            mark = "?" if _is_optional(kind, field, sent) else ""
            fields.append(f"{quoted(field.encode_name)}{mark}: {self._write(field.type, sent)}")
        return fields


def quoted(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _literal(name)


def comment(text: str | None, indent: str) -> str:
    return f"{indent}/** {' '.join(cleandoc(text).replace('*/', '* /').split())} */\n" if text else ""


def _is_optional(owner: Record, field: inspect.Field, sent: bool) -> bool:
    may_be_unset = field.default is NODEFAULT and field.default_factory is NODEFAULT
    omits = isinstance(owner, inspect.StructType) and getattr(owner.cls, "__origin__", owner.cls).__struct_config__
    return not field.required and (sent or may_be_unset or bool(omits and omits.omit_defaults))


def _literal(value: object) -> str:
    return json.encode(value).decode()
