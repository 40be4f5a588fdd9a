"""What the playground builds its forms from: the answer of `/api/games/NAME/actions`."""

import inspect
from functools import cache
from typing import Any

from msgspec import Struct, json

from rumpus.engine.definition import Actor, Definition


class ActionForm(Struct):
    name: str
    description: str
    phases: list[str] | None
    by: Actor
    args: dict[str, Any]


@cache
def describe_actions(definition: Definition) -> bytes:
    """Each `args` is a JSON Schema, whose references are keys of `types`."""
    join = [definition.join.arguments] if definition.join else []
    kinds = [*(action.arguments for action in definition.actions.values()), *join, *filter(None, [definition.options])]
    schemas, types = json.schema_components(kinds, ref_template="{name}", schema_hook=lambda _: {"type": "string"})
    actions = [
        ActionForm(
            name=name,
            description=" ".join((inspect.getdoc(action.function) or "").partition("\n\n")[0].split()),
            phases=None if action.phases is None else sorted(action.phases),
            by=action.by,
            args=schema,
        )
        for (name, action), schema in zip(definition.actions.items(), schemas, strict=False)
    ]
    return json.encode(
        {
            "actions": actions,
            "join": schemas[len(actions)] if join else None,
            "options": schemas[-1] if definition.options else None,
            "types": types,
        }
    )
