"""The tables of docs/settings.md. `python -m tests.server.reference` writes them."""

from itertools import groupby
from pathlib import Path
from typing import Literal, get_args

from rumpus.server.catalogue import bare, catalogue

PAGE = Path(__file__).parents[2] / "docs" / "settings.md"
HEADING = "## Every setting\n"


def tables():
    lines = []
    settings = sorted(catalogue().values(), key=lambda setting: len(setting.path) > 1)
    for section, group in groupby(settings, lambda setting: ".".join(setting.path[:-1])):
        lines += ["", f"### `[{section}]`", ""] if section else [""]
        lines += ["| Key | Default | Meaning |", "|---|---|---|"]
        lines += [f"| `{setting.path[-1]}` | {_default(setting.default)} | {_meaning(setting)} |" for setting in group]
    return "\n".join(lines) + "\n"


def _default(value):
    if value in (None, "", (), {}):
        return ""
    return f"`{str(value).lower() if isinstance(value, bool) else value}`"


def _meaning(setting):
    if setting.kind is not Literal:
        return setting.description
    return f"{setting.description} One of {', '.join(f'`{choice}`' for choice in get_args(bare(setting.annotation)))}."


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().partition(HEADING)[0] + HEADING + tables())
