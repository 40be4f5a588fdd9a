"""Values of every wrong shape for a type: a right one, with each part in turn replaced or left out."""

from msgspec import inspect

WRONG = [
    *(None, True, 0, -1, 1.5, -0.0, 5e-324, 1e308, -1e308, 2**31, 2**53, 2**63, -(2**63) - 1, 10**40),
    *("", " ", "0", "-1", "nan", "inf", "1e999", "9" * 30, "٣²", "\0", "a\nb", "🎲\u202e", "../%s{}:/", "x" * 5000),
    *([], [None], [[]], ["a", 1], [[["a"]]], [0] * 300, {}, {"": None}, {"__proto__": {"a": []}}, {"0": 10**40}),
]


def example(kind, known):
    """A value that fits a `msgspec.inspect` type. Fields that are named in `known` take their value from it."""
    match kind:
        case inspect.StructType():
            fields = {field.encode_name: field for field in kind.fields}
            return {
                name: known[name] if name in known else example(field.type, known) if field.required else None
                for name, field in fields.items()
                if field.required or name in known
            }
        case inspect.Metadata():
            return example(kind.type, known)
        case inspect.UnionType():
            return example(kind.types[0], known)
        case inspect.LiteralType():
            return kind.values[0]
        case inspect.IntType() | inspect.FloatType():
            return max(1, kind.ge or 1)
        case inspect.StrType():
            return "a"
        case inspect.BoolType():
            return True
        case inspect.TupleType():
            return [example(item, known) for item in kind.item_types]
        case inspect.CollectionType():
            return [example(kind.item_type, known)]
    return {}


def variants(kind, known):
    right = example(kind, known)
    yield from WRONG
    match kind:
        case inspect.StructType():
            for field in kind.fields:
                yield {name: value for name, value in right.items() if name != field.encode_name}
                yield from (right | {field.encode_name: value} for value in variants(field.type, known))
        case inspect.Metadata():
            yield from list(variants(kind.type, known))[len(WRONG) :]
        case inspect.UnionType():
            for member in kind.types:
                yield from list(variants(member, known))[len(WRONG) :]
        case inspect.CollectionType():
            yield from ([value] for value in variants(kind.item_type, known))


def shapes(annotation, known=None):
    """The wrong values, and last the right one."""
    kind, known = inspect.type_info(annotation), known or {}
    return [*variants(kind, known), example(kind, known)]
