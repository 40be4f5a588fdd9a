"""Where a refusal is sent, and with which status."""

from rumpus.engine.errors import Refused
from rumpus.wire import Message

UPDATES = "game-updates"

_CHANNELS = dict.fromkeys(("connect", "create", "join", "leave", "start", "destroy"), UPDATES) | {"probe": "game-probe"}
_STATUSES = {
    code: status
    for status, codes in {
        400: ("full", "seat_taken", "name_taken", "no_such_seat"),
        401: ("not_host", "wrong_pid"),
        404: ("no_such_room", "no_such_game"),
        429: ("too_many_guesses", "too_many_rooms"),
        500: ("game_error", "server_error", "broken"),
        503: ("unavailable",),
    }.items()
    for code in codes
}


def reply_type(channel: str) -> str:
    return channel.removeprefix("play-").upper()


def error_message(channel: str, refusal: Refused) -> Message:
    """A code that starts with `bad_` is bad input. A game's other codes mean that the play is not allowed now."""
    bad = channel == "connect" or refusal.code.startswith("bad_")
    status = 400 if bad else _STATUSES.get(refusal.code, 403)
    error = {"type": reply_type(channel), "code": status, "name": refusal.code, "message": refusal.message}
    return Message.event(_CHANNELS.get(channel, channel), error)
