"""`rumpus types`."""

import inspect
from pathlib import Path
from typing import Any, get_type_hints

import click

from rumpus.cli.emitted import emitted
from rumpus.cli.one_game import one_game
from rumpus.cli.typescript import Declarations, comment, quoted
from rumpus.engine.definition import definition_of
from rumpus.protocols.bundle import Bundle

_DERIVED = """/** A game event, which a test of `name` narrows. */
export type GameEvent = { [N in keyof Events]: { name: N; data: Events[N]; seat?: number } }[keyof Events];

/** The type of `room.act`. */
export type Act = <N extends keyof Actions>(
  name: N,
  ...args: {} extends Actions[N]["args"] ? [args?: Actions[N]["args"]] : [args: Actions[N]["args"]]
) => Promise<Actions[N]["result"]>;"""
_OWN_NAMES = ("PublicView", "PrivateView", "RoomOptions", "JoinArgs", "Actions", "Events", "GameEvent", "Act")


@click.command()
@click.argument("game", required=False)
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
def types(game: str | None, output: Path | None) -> None:
    """Print TypeScript types for a game's views, actions and events.

    GAME is as for `serve`. With none, ./game.py.
    """
    source = typescript(one_game(game)[1])
    if output is None:
        click.echo(source.encode(), nl=False)
        return
    try:
        output.write_text(source, "utf-8")
    except OSError as error:
        raise click.ClickException(f"Cannot write {output}: {error.strerror}.") from None


def typescript(bundle: Bundle) -> str:
    definition, known = definition_of(bundle.game), Declarations(_OWN_NAMES)
    actions = []
    for name, action in definition.actions.items():
        returns = get_type_hints(action.function).get("return", Any)
        # An action that returns None has no `result` in its acknowledgement.
        result = " | ".join("void" if part == "null" else part for part in known.alternatives(returns))
        about = comment(inspect.getdoc(action.function), "  ")
        actions.append(f"{about}  {quoted(name)}: {{ args: {known.sent(action.arguments)}; result: {result} }};\n")
    events = [f"  {quoted(name)}: {known.received(kind)};\n" for name, kind in emitted(bundle.game).items()]
    parts = [
        f"export type PublicView = {known.received(definition.returns('view'))};",
        f"export type PrivateView = {known.received(definition.returns('private_view'))};",
        f"export type RoomOptions = {known.sent(definition.options)};",
        f"export type JoinArgs = {known.sent(definition.join.arguments if definition.join else None)};",
        f"export interface Actions {{\n{''.join(actions)}}}",
        f"export interface Events {{\n{''.join(events)}}}",
        _DERIVED,
    ]
    return "\n\n".join([f"// The game {bundle.name}, as written by `rumpus types`.", *parts, *known.written]) + "\n"
