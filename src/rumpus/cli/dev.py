"""`rumpus dev`: watches the games' folders, and replaces the server when their code changes."""

import multiprocessing
import signal
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import click
import watchfiles
from msgspec import structs

from rumpus.cli import dev_server
from rumpus.cli.dev_server import Status
from rumpus.cli.flags import SettingsCommand
from rumpus.server.listening import bind
from rumpus.server.loading import default_games, folder_of
from rumpus.server.settings import Settings

_PATIENCE_SECONDS = 30


@click.command(cls=SettingsCommand, defaults={"check_state": True})
@click.argument("games", nargs=-1, metavar="[GAME]...")
def dev(settings: Settings) -> None:
    """Host games, and reload them on each save.

    Rooms and players stay where they were. A save with an error is shown, and the last good code plays on.
    GAME and the flags are as for `serve`, with --check-state on.
    """
    with bind(settings.host, settings.port) as probe:
        # Players come back to the same port, also if it was chosen at random.
        settings = structs.replace(
            settings, workers=1, port=probe.getsockname()[1], games=settings.games or tuple(default_games())
        )
    sources = [*settings.games, *filter(None, [settings.app, settings.login])]
    static = [settings.static.resolve()] if settings.static else []
    folders = {*map(folder_of, sources), *static}
    if missing := [folder for folder in folders if not folder.is_dir()]:
        raise click.ClickException(f"There is no folder {missing[0]}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    servers = _Succession(settings)
    try:
        # The first, empty round comes once the watch has begun, so no save can fall between it and the first load.
        rounds = watchfiles.watch(*folders, rust_timeout=200, yield_on_timeout=True, ignore_permission_denied=True)
        for number, changes in enumerate(rounds):
            paths = [Path(path) for _, path in changes]
            if number == 0 or any(path.suffix == ".py" and not path.name.startswith("test_") for path in paths):
                servers.reload()
            if any(_is_page(path, folders, static) for path in paths):
                servers.announce(pages=time.time())
            servers.notice_death()
    except KeyboardInterrupt:
        pass
    finally:
        servers.stop()


def _is_page(path: Path, folders: set[Path], static: list[Path]) -> bool:
    inside = any("web" in path.relative_to(folder).parts for folder in folders if path.is_relative_to(folder))
    return inside or (path.suffix in (".html", ".css", ".js") and any(map(path.is_relative_to, static)))


class _Child:
    """A server's process. It loads the games, says how that went, and serves once it is sent a Status."""

    def __init__(self, settings: Settings) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=dev_server.run, args=(settings, far_end))
        self.process.start()
        far_end.close()

    def loaded(self) -> list[str] | str:
        """The games' names, or what is wrong."""
        try:
            if self.pipe.poll(_PATIENCE_SECONDS):
                outcome: list[str] | str = self.pipe.recv()
                return outcome
        except EOFError:
            return "The game's code ended its process while it was being imported."
        return f"The game's code was still being imported after {_PATIENCE_SECONDS} s."

    def stop(self) -> None:
        self.pipe.close()
        self.process.join(_PATIENCE_SECONDS)
        self.process.kill()


class _Succession:
    """Keeps one server running. The old one stops only once its successor has loaded the new code."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._serving: _Child | None = None
        self._status = Status()

    def reload(self) -> None:
        child = _Child(self._settings)
        try:
            outcome = child.loaded()
            if isinstance(outcome, str):
                state = "The last good code plays on" if self._serving else "Nothing is served yet"
                click.secho(f"{outcome.rstrip()}\n{state}. Save again to retry.", fg="red", err=True)
                self.announce(problem=outcome)
                return
            if self._serving:
                click.secho("Reloading", fg="green")
            else:
                self._show_playground(outcome[0])
            self.stop()
            self._serving = child
        finally:
            if self._serving is not child:
                child.process.kill()
                child.stop()
        self.announce(problem=None)

    def announce(self, **news: object) -> None:
        self._status = structs.replace(self._status, **news)
        if self._serving:
            with suppress(OSError):
                self._serving.pipe.send(self._status)

    def notice_death(self) -> None:
        if self._serving and not self._serving.process.is_alive():
            click.secho("The server has stopped. Save again to start it.", fg="red", err=True)
            self.stop()

    def stop(self) -> None:
        if self._serving:
            self._serving.stop()
            self._serving = None

    def _show_playground(self, game: str) -> None:
        host, scheme = self._settings.host, "https" if self._settings.tls.certificate else "http"
        address = f"{scheme}://{f'[{host}]' if ':' in host else host}:{self._settings.port}"
        click.echo(f"The playground is at {address}/playground/?game={quote(game)}")
