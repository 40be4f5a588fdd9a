"""A flag for every setting, for any command that runs a server or opens its data."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, get_args

import click

from rumpus.engine.errors import DefinitionError
from rumpus.server.catalogue import Setting, bare, catalogue, nearest
from rumpus.server.configuring import convert, game_options, read_settings
from rumpus.server.loading import SetupError
from rumpus.store.database import StoreError

_METAVARS = {int: "N", float: "N", Path: "PATH", dict: "JSON"}
_HELP_ALL = "rumpus.help_all"


class SettingsCommand(click.Command):
    """`@click.command(cls=SettingsCommand)`: the function gets `settings`, beside its own parameters.

    An argument named `games` fills that setting. `defaults={...}` replaces those of the Struct.
    """

    def __init__(self, *args: Any, defaults: dict[str, object] | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._defaults = defaults
        self._known = catalogue()
        self._flags = [_Flag(setting) for key, setting in self._known.items() if key not in ("games", "options")]
        self.params += [
            *self._flags,
            click.Option(["--set", "assigned"], multiple=True, metavar="GAME.OPTION=VALUE", help="A default option."),
            click.Option(["--config"], type=Path, metavar="PATH", help="A TOML file, in place of ./rumpus.toml."),
            click.Option(
                ["--help-all"],
                is_flag=True,
                is_eager=True,
                expose_value=False,
                callback=_show_all,
                help="Show the flags for limits, TLS, logs and the rest too.",
            ),
        ]
        assert self.callback is not None
        self.callback = functools.partial(self._run, self.callback)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if meant := nearest(error.option_name, [flag.setting for flag in self._flags], likeness=0.75):
                raise click.NoSuchOption(error.option_name, possibilities=[meant.flag], ctx=ctx) from None
            raise

    def _run(self, command: Callable[..., None], assigned: list[str], config: Path | None, **values: Any) -> None:
        try:
            given: dict[str, object] = {"options": game_options(assigned, "--set")}
            if games := values.pop("games", None):
                given["games"] = games
            for flag in self._flags:
                value = values.pop(str(flag.name))
                if value not in (None, ()):
                    text = ",".join(value) if flag.multiple else value
                    given[flag.setting.key] = convert(flag.setting, text, flag.setting.flag)
            command(settings=read_settings(given, config, defaults=self._defaults), **values)
        except (SetupError, DefinitionError, StoreError) as error:
            raise click.ClickException(str(error)) from None


class _Flag(click.Option):
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        name = "setting_" + "_".join(setting.path)
        if setting.kind is bool:
            super().__init__([f"{setting.flag}/--no-{setting.flag[2:]}", name], default=None)
        else:
            choices = "|".join(get_args(bare(setting.annotation))) if setting.kind is Literal else "TEXT"
            metavar = _METAVARS.get(setting.kind, choices)
            super().__init__([setting.flag, name], multiple=setting.is_list, metavar=metavar)

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        setting = self.setting
        if len(setting.path) > 1 and not ctx.meta.get(_HELP_ALL):
            return None
        self.help = setting.description + (f"  [default: {setting.default}]" if setting.default else "")
        return super().get_help_record(ctx)


def _show_all(ctx: click.Context, parameter: click.Parameter, wanted: bool) -> None:
    if wanted:
        ctx.meta[_HELP_ALL] = True
        click.echo(ctx.get_help())
        ctx.exit()
