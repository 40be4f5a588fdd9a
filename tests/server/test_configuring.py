import re
import sys
from pathlib import Path, PureWindowsPath
from typing import Literal

import pytest
from msgspec import Struct, field

from rumpus.server.catalogue import catalogue
from rumpus.server.configuring import read_as, read_settings
from rumpus.server.loading import SetupError
from rumpus.server.settings import Settings
from rumpus.server.settings_file import read_file
from tests.server import reference


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def save(text, encoding="utf-8"):
        (tmp_path / "rumpus.toml").write_bytes(text.encode(encoding))
        return tmp_path / "rumpus.toml"

    return save


def test_nothing_given_is_the_defaults():
    assert read_settings(environ={}) == Settings()


def test_a_flag_outranks_a_variable_which_outranks_the_file(saved):
    file = saved('host = "file"\nport = 1\n[limits]\nchat_length = 1\nname_length = 1\n[options.Relay]\na = 1\nb = 1')
    environ = {"RUMPUS_PORT": "2", "RUMPUS_LIMITS_CHAT_LENGTH": " 2 ", "RUMPUS_SET": "relay.b=two words relay.c=2"}
    settings = read_settings({"port": 3, "options": {"relay": {"c": 3}}}, file, environ=environ | {"RUMPUS_HOST": ""})
    assert (settings.host, settings.port, settings.limits.chat_length, settings.limits.name_length) == ("file", 3, 2, 1)
    assert settings.options == {"relay": {"a": 1, "b": "two words", "c": 3}}


class Inner(Struct, frozen=True):
    mode: Literal["fast", "slow"] = "fast"
    size: int = 1
    names: tuple[str, ...] = ()


class Middle(Struct, frozen=True):
    inner: Inner = field(default_factory=lambda: Inner(size=7))
    is_on: bool = False


class Outer(Struct, frozen=True):
    middle: Middle = field(default_factory=Middle)
    spare: Inner | None = None


def test_a_new_struct_needs_no_further_code():
    environ = {"RUMPUS_MIDDLE_INNER_MODE": "Slow", "RUMPUS_MIDDLE_IS_ON": "Yes", "RUMPUS_MIDDLE_INNER_NAMES": "a, b"}
    assert read_as(Outer, {}, None, environ, {}) == Outer(Middle(Inner("slow", 7, ("a", "b")), True))
    assert read_as(Outer, {"spare.size": "1_000"}, None, {}, {}).spare == Inner(size=1000)


def test_every_number_can_be_set_by_its_variable():
    numbers = [setting for setting in catalogue().values() if setting.kind in (int, float) and setting.default]
    assert len(numbers) > 30
    for setting in numbers:
        value = read_settings(environ={setting.variable: str(setting.default * 2)})
        for name in setting.path:
            value = getattr(value, name)
        assert value == setting.default * 2


def test_the_file_works_as_windows_saves_it(saved, tmp_path):
    lines = [r'data = "temp\new" # here', r'static = "web\\pages"', "games = [", r' "relay", "tic\toe.py",', "]"]
    lines += ["[options.relay]", r'motto = "é\n象"']
    settings = read_settings(file=saved("\r\n".join(lines), "utf-8-sig"), environ={})
    assert (settings.data, settings.static) == (tmp_path / "temp" / "new", tmp_path / "web" / "pages")
    assert settings.games == ("relay", str(tmp_path / "tic" / "toe.py"))
    assert settings.options == {"relay": {"motto": "é\n象"}}


@pytest.mark.parametrize("path", [r"C:\Users\new\temp", r"\\host\share\rumpus", "D:\\games\\"])
@pytest.mark.parametrize("write", ['"{}"'.format, "'{}'".format, lambda path: '"' + path.replace("\\", "\\\\") + '"'])
def test_a_windows_path_is_read_however_it_is_quoted(saved, path, write):
    table = read_file(saved(f"data = {write(path)}"), catalogue().values())
    assert PureWindowsPath(table["data"]) == PureWindowsPath(path)


def test_the_file_is_found_in_the_current_folder_or_by_its_variable(saved, tmp_path, monkeypatch):
    file = saved('data = "~/rumpus"')
    assert read_settings(environ={"RUMPUS_CONFIG": str(file)}).data == Path.home() / "rumpus"
    monkeypatch.chdir(tmp_path)
    assert read_settings(environ={}).data == Path.home() / "rumpus"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("prot = 1", "There is no setting prot in .*rumpus.toml. Did you mean port"),
        ("[wire]\nproxys = []", "wire.proxys .* Did you mean wire.proxies"),
        ("[limit]\nchat_length = 1", "limit.chat_length .* Did you mean limits.chat_length"),
        ("chat_length = 1", "Did you mean limits.chat_length"),
        ("[limits]\nport = 1", r"Did you mean port\? It goes above"),
        ("zzzzz = 1", "--help-all"),
        ("wire = 1", r"is a section: write \[wire\]"),
        ('port = "many"', "port in .* must be a whole number"),
        ("[limits]\nchat_length = -1", "limits.chat_length .* must not be below 0"),
        ("[wire]\nping_timeout = 0", "wire settings, ping_timeout must be more than 0"),
        ('[log]\nformat = "xml"', "must be one of text, json"),
        ("port = 1\nhost = here", "not valid TOML.*line 2"),
        ("data = 5", "data in .* must be a path"),
        (r'data = "C:\rumpus"', "a Windows drive"),
    ],
)
def test_a_mistake_in_the_file_is_named(saved, text, complaint):
    with pytest.raises(SetupError, match=complaint):
        read_settings(file=saved(text), environ={})


def test_a_file_that_cannot_be_read_is_named(saved, tmp_path):
    with pytest.raises(SetupError, match="is not UTF-8"):
        read_settings(file=saved("port = 1", "utf-16"), environ={})
    with pytest.raises(SetupError, match=r"Cannot read the settings file .*gone\.toml"):
        read_settings(file=tmp_path / "gone.toml", environ={})


def test_a_misspelt_variable_is_named_and_a_stranger_is_ignored():
    for wrong, right in [("RUMPUS_DATABSE", "RUMPUS_DATABASE"), ("RUMPUS_PROXIES", "RUMPUS_WIRE_PROXIES")]:
        with pytest.raises(SetupError, match=f"no setting {wrong}. Did you mean {right}"):
            read_settings(environ={wrong: "x"})
    assert read_settings(environ={"RUMPUS_SERVICE_HOST": "10.0.0.1", "RUMPUS_PORT_8000_TCP": "x"}) == Settings()


def test_the_reference_is_true(saved):
    introduction, _, tables = reference.PAGE.read_text().partition(reference.HEADING)
    assert tables == reference.tables(), "Run: python -m tests.server.reference"
    assert [key for key, setting in catalogue().items() if not setting.description] == []
    example = re.search(r"```toml\n(.*?)```", introduction, re.DOTALL)[1]
    assert read_settings(file=saved(example), environ={}).limits.chat_length == 200
