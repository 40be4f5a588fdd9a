"""Reads the TOML file, as it is saved on any system."""

import os
import re
import sys
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from rumpus.server.catalogue import Setting
from rumpus.server.loading import SetupError, installed

_STRING = r'"[^"\n]*"'


def read_file(file: Path, settings: Iterable[Setting]) -> dict[str, Any]:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError(f"{file} is not UTF-8: save it again with that encoding") from None
    except OSError as error:
        raise SetupError(f"Cannot read the settings file {file}: {error.strerror}") from None
    try:
        table = tomllib.loads(_keep_backslashes(text, settings))
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{file} is not valid TOML: {error}") from None
    # Modules that the file names are found beside it, wherever the server is started.
    if str(file.resolve().parent) not in sys.path:
        sys.path.append(str(file.resolve().parent))
    return table


def anchored(setting: Setting, value: Any, file: Path) -> Any:
    """The value, with the paths in it taken from the file's folder."""
    if isinstance(value, Path):
        return _beside(file, str(value))
    if setting.key == "games":
        return tuple(str(_beside(file, game)) if _is_path(game, file) else game for game in value)
    return value


def _is_path(game: str, file: Path) -> bool:
    return game.lower() not in installed() and (game.endswith(".py") or _beside(file, game).is_dir())


def _beside(file: Path, path: str) -> Path:
    if os.name != "nt" and re.match(r"[A-Za-z]:[\\/]", path):
        raise SetupError(f"{file} names {path}, which is a Windows drive: write a path that this system has")
    return file.resolve().parent / Path(PureWindowsPath(path).as_posix()).expanduser()


def _keep_backslashes(text: str, settings: Iterable[Setting]) -> str:
    r"""TOML refuses "C:\games", and reads a tab into "C:\temp". In a path, a lone backslash is meant as it stands."""
    names = "|".join(setting.path[-1] for setting in settings if setting.kind is Path or setting.key == "games")

    def escape(string: re.Match[str]) -> str:
        is_escaped = "\\" not in string[0].replace("\\\\", "")
        return string[0] if is_escaped else string[0].replace("\\", "\\\\")

    assignment = rf"(?i)\b(?:{names.replace('_', '[-_]')})[ \t]*=[ \t]*(?:{_STRING}|\[[^\]]*\])"
    return re.sub(assignment, lambda found: re.sub(_STRING, escape, found[0]), text)


def find_file(given: Path | None, environ: Mapping[str, str]) -> Path | None:
    if named := given or environ.get("RUMPUS_CONFIG", "").strip():
        return Path(named).expanduser()
    return file if (file := Path("rumpus.toml")).is_file() else None
