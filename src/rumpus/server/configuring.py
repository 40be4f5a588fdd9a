"""Makes the Settings from the TOML file, the RUMPUS_ variables and what was given directly, which wins."""

import logging
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Struct, structs

from rumpus.server.catalogue import VARIABLE_PREFIX, Setting, bare, catalogue, nearest, section_type
from rumpus.server.loading import SetupError
from rumpus.server.settings import Settings
from rumpus.server.settings_file import anchored, find_file, read_file

log = logging.getLogger("rumpus")

Section = TypeVar("Section", bound=Struct)

_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_EXPECTED = {int: "a whole number", float: "a number", bool: "true or false", str: "text", Path: "a path"}
_SET = "RUMPUS_SET"


def read_settings(
    given: Mapping[str, object] | None = None,
    file: Path | None = None,
    *,
    environ: Mapping[str, str] = os.environ,
    defaults: Mapping[str, object] | None = None,
) -> Settings:
    """`given` and `defaults` are nested as the file is, or have dotted keys. Any value may be text."""
    return read_as(Settings, given or {}, file, environ, defaults or {})


def read_as(
    root: type[Section],
    given: Mapping[str, object],
    file: Path | None,
    environ: Mapping[str, str],
    defaults: Mapping[str, object],
) -> Section:
    known = catalogue(root)
    chosen = list(_from_table(defaults, known, ""))
    if file := find_file(file, environ):
        table = _from_table(read_file(file, known.values()), known, f" in {file}")
        chosen += [(setting, anchored(setting, value, file)) for setting, value in table]
    chosen += [*_from_variables(environ, known), *_from_table(given, known, "")]
    values: dict[str, object] = {}
    for setting, value in chosen:
        if setting.key == "options":
            value = {game.strip().lower(): options for game, options in value.items()}
        values[setting.key] = _merged(values.get(setting.key), value)
    return _build(root(), values, "")


def game_options(assignments: list[str], source: str) -> dict[str, dict[str, object]]:
    options: dict[str, dict[str, object]] = {}
    for text in assignments:
        name, equals, value = text.partition("=")
        game, dot, option = name.partition(".")
        if not (equals and dot):
            raise SetupError(f"{source} takes GAME.OPTION=VALUE, as in trashbot.minutes=5, not {text!r}")
        options.setdefault(game.strip().lower(), {})[option.strip()] = value.strip()
    return options


def convert(setting: Setting, value: object, source: str) -> Any:
    """Checks one value. A complaint never quotes it, since it may be a secret."""
    try:
        if isinstance(value, str):
            value = _from_text(setting, value.strip())
        converted = msgspec.convert(value, setting.annotation, strict=False, dec_hook=_path)
    except msgspec.DecodeError as error:
        if setting.kind is Literal:
            raise SetupError(f"{source} must be one of {', '.join(get_args(bare(setting.annotation)))}") from None
        if setting.kind in _EXPECTED and not re.search("[<>]", str(error)):
            raise SetupError(f"{source} must be {_EXPECTED[setting.kind]}") from None
        raise SetupError(f"{source} is wrong: {error}") from None
    if isinstance(converted, int | float) and not converted >= 0:
        raise SetupError(f"{source} must not be below 0")
    return converted


def _from_text(setting: Setting, text: str) -> object:
    if setting.is_list:
        return [item.strip() for item in text.split(",") if item.strip()]
    if setting.kind is dict:
        return msgspec.json.decode(text)
    if setting.kind is bool:
        return _TRUTH.get(text.lower(), text)
    if setting.kind is Literal:
        return text.lower()
    if setting.kind in (int, float):
        return text.replace("_", "") or None
    return None if not text and setting.default is None else text


def _path(kind: type, value: Any) -> object:
    return Path(value).expanduser() if kind is Path else value


def _from_table(
    table: Mapping[str, object], known: Mapping[str, Setting], where: str, prefix: str = ""
) -> Iterator[tuple[Setting, Any]]:
    for name, value in table.items():
        written = prefix + name
        key = written.strip().lower().replace("-", "_")
        is_section = any(other.startswith(f"{key}.") for other in known)
        if key in known:
            yield known[key], convert(known[key], value, f"{written}{where}")
        elif isinstance(value, Struct):
            yield from _from_table(structs.asdict(value), known, where, f"{written}.")
        elif isinstance(value, Mapping) and (value or is_section):
            yield from _from_table(value, known, where, f"{written}.")
        elif is_section:
            raise SetupError(f"{written}{where} is a section: write [{key}], with its settings below it")
        else:
            meant = nearest(key, known.values())
            hint = f"Did you mean {meant.key}?" if meant else "`rumpus serve --help-all` lists them."
            if meant and prefix and len(meant.path) == 1:
                hint += " It goes above the first [section]."
            raise SetupError(f"There is no setting {written}{where}. {hint}")


def _from_variables(environ: Mapping[str, str], known: Mapping[str, Setting]) -> Iterator[tuple[Setting, Any]]:
    by_variable = {setting.variable: setting for setting in known.values()}
    for name, text in sorted(environ.items()):
        if not name.startswith(VARIABLE_PREFIX) or name == "RUMPUS_CONFIG" or not text.strip():
            continue
        if name == _SET:
            yield known["options"], game_options(re.split(r"[\s,]+(?=[\w-]+\.\w+=)", text.strip()), _SET)
        elif setting := by_variable.get(name.upper()):
            yield setting, convert(setting, text, name)
        elif meant := nearest(name.removeprefix(VARIABLE_PREFIX), known.values(), likeness=0.75):
            raise SetupError(f"There is no setting {name}. Did you mean {meant.variable}?")
        else:
            # Other programs set variables too, as Kubernetes does for a service named rumpus.
            log.warning("The variable %s is not a setting, and is ignored", name)


def _merged(old: object, new: object) -> object:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def _build(defaults: Section, values: Mapping[str, object], prefix: str) -> Section:
    fields = structs.asdict(defaults)
    for field in structs.fields(defaults):
        key, section = prefix + field.name, section_type(field.type)
        if key in values:
            fields[field.name] = values[key]
        elif section and any(other.startswith(f"{key}.") for other in values):
            fields[field.name] = _build(fields[field.name] or section(), values, f"{key}.")
    try:
        return type(defaults)(**fields)
    except ValueError as error:
        raise SetupError(f"In the {prefix.rstrip('.')} settings, {error}" if prefix else str(error)) from None
