"""The limits on rooms and on what people put in them."""

from msgspec import Struct


class Limits(Struct, frozen=True, kw_only=True):
    name_length: int = 32
    """The most characters in a player's name, after trimming."""
    chat_length: int = 500
    """The most characters in a line of chat."""
    rooms_per_address: int = 100
    """How many rooms made from one address may be open. Loopback is exempt."""
    wrong_guesses: int = 30
    """Wrong room codes or passwords a minute from one address. Loopback is exempt."""
    loaded_rooms: int = 50_000
    """How many rooms one process holds in memory."""
    call_seconds: float = 300
    """How long a game's outside call, or a bot's thinking, may take."""
