"""A package for each project whose folder cannot be imported by its own name, such as `space-race` or `chess`."""

import re
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path


def package_of(folder: Path) -> str:
    word = re.sub(r"\W", "_", folder.name)
    spec = ModuleSpec(f"{__name__}._{word}", None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules.setdefault(spec.name, module_from_spec(spec))
    return spec.name


# A heavy bot's process is given only `sys.path` and the name of the bot's module.
for _folder in map(Path, sys.path):
    if (_folder / "game.py").is_file():
        package_of(_folder.resolve())
