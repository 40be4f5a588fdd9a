from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from rumpus.cli import main
from rumpus.cli.flags import SettingsCommand
from rumpus.server.catalogue import catalogue


def settings_from(*args, defaults=None):
    found = []

    @click.command(cls=SettingsCommand, defaults=defaults)
    @click.argument("games", nargs=-1)
    def command(settings):
        found.append(settings)

    CliRunner().invoke(command, args, catch_exceptions=False)
    return found[0]


def test_flags_reach_nested_settings():
    settings = settings_from(
        *["relay", "--port=1", "--data", "here", "--limits-chat-length", "9", "--check-state"],
        *["--wire-proxies", "10.0.0.1, 10.0.0.2", "--wire-proxies", "::1", "--set", "Relay.seats = 2"],
    )
    assert (settings.games, settings.port, settings.data) == (("relay",), 1, Path("here"))
    assert (settings.limits.chat_length, settings.check_state) == (9, True)
    assert settings.wire.proxies == ("10.0.0.1", "10.0.0.2", "::1")
    assert settings.options == {"relay": {"seats": "2"}}


def test_a_command_may_have_defaults_of_its_own():
    assert settings_from(defaults={"check_state": True}).check_state
    assert not settings_from("--no-check-state", defaults={"check_state": True}).check_state


@pytest.mark.parametrize(
    ("args", "complaint"),
    [
        (["--prot=1"], "--port"),
        (["--proxies=::1"], "--wire-proxies"),
        (["--port=many"], "--port must be a whole number"),
        (["relay", "--static=no/such/folder"], "which is not a folder"),
        (["--set", "seats=2"], "--set takes GAME.OPTION=VALUE"),
    ],
)
def test_a_wrong_flag_is_named(args, complaint):
    result = CliRunner().invoke(main, ["serve", *args])
    assert result.exit_code != 0
    assert complaint in result.output


def test_help_is_short_and_help_all_is_whole():
    short, whole = (CliRunner().invoke(main, ["serve", flag]).output for flag in ("--help", "--help-all"))
    assert "--port" in short
    assert "--wire-proxies" not in short
    assert {key for key, setting in catalogue().items() if setting.flag not in whole} == {"games", "options"}
