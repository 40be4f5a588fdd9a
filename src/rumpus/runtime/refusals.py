"""The refusals that come from the server, and not from a game's rules."""

from rumpus.engine.errors import Refused


def no_such_room() -> Refused:
    return Refused("no_such_room", "There is no such room. It may have closed.")


def game_error() -> Refused:
    # The exception's own text could hold hidden state, so it goes only to the log.
    return Refused("game_error", "The game's code failed, and nothing was changed. The server's log has the cause.")


def broken() -> Refused:
    return Refused("broken", "This room is kept, but cannot run until its game is mended.")


def server_error() -> Refused:
    return Refused("server_error", "The server failed. Its log has the cause.")


def unavailable() -> Refused:
    return Refused("unavailable", "The server cannot store games just now. Try again shortly.")
