"""`rumpus new`."""

import builtins
import keyword
import os
import shlex
import unicodedata
from pathlib import Path

import click

import rumpus

_TEMPLATE = Path(__file__).parent / "template"
_PLACEHOLDER = "MyGame"
_TAKEN = {*rumpus.__all__, *dir(builtins), *keyword.kwlist, "Annotated", "Table", "Public", "Cautious", "Rolled"}


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="NAME")
def new(words: tuple[str, ...]) -> None:
    """Start a project: a game, a bot, a page and tests.

    NAME is the folder to make, and gives the game's class its name.
    """
    folder = Path(" ".join(words).strip()).expanduser()
    name = class_name(folder.resolve().name)
    if not name or not "".join(words).strip():
        raise click.UsageError("NAME needs a letter or a digit, as in `rumpus new space-race`.")
    files = {
        folder / source.relative_to(_TEMPLATE).with_name(source.name.replace("dot-", ".")): source
        for source in sorted(_TEMPLATE.rglob("*"))
        if source.is_file() and source.suffix != ".pyc"
    }
    try:
        if clash := next((target for target in files if os.path.lexists(target)), None):
            raise click.ClickException(f"{clash} exists, so nothing was written. Choose another name.")
        for target, source in files.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_text(source.read_text("utf-8").replace(_PLACEHOLDER, name), "utf-8")
    except OSError as error:
        raise click.ClickException(f"Cannot write to {folder}: {error.strerror}.") from None
    click.echo(f"Made {name} in {folder / 'game.py'}. Next:\n\n  cd {shlex.quote(str(folder))}")
    click.echo("  rumpus dev    # play it, and see each save at once\n  pytest        # after `pip install pytest`")


def class_name(typed: str) -> str:
    """SpaceRace for `space race`, and Game2048 for `2048`."""
    text = unicodedata.normalize("NFKC", typed).replace("'", "").replace("’", "")
    words = "".join(letter if letter != "_" and f"a{letter}".isidentifier() else " " for letter in text).split()
    name = unicodedata.normalize("NFKC", "".join(word[0].upper() + word[1:] for word in words))
    if name and not name.isidentifier():
        return f"Game{name}"
    return f"{name}Game" if name in _TAKEN else name
