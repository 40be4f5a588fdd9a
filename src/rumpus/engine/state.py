"""What the engine saves of a room, beside the game's own fields. Add fields only at the end, with defaults."""

from typing import Final

from msgspec import Struct

LOBBY: Final = "lobby"
PLAYING: Final = "playing"
FINISHED: Final = "finished"
CLOSED: Final = "closed"
NOT_IN_PLAY: Final = frozenset({LOBBY, FINISHED, CLOSED})

NO_SEAT: Final = -1


class Player(Struct, frozen=True, gc=False):
    """Someone in a room. Keep a player's `id` or `seat` in a game's state, never the player."""

    id: int
    """Counts from 1 and is never reused in the room."""
    seat: int
    """Counts from 0. A spectator has -1."""
    team: int | None
    name: str
    account: int | None
    connected: bool
    is_bot: bool
    ready: bool
    """In the lobby, ready to start. After the finish, asking for a rematch."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Player) and other.id == self.id

    def __hash__(self) -> int:
        return self.id


class Receipts(Struct, array_like=True, gc=False):
    """What a seat's numbered actions came to, so that one sent again is answered and not applied."""

    last: int = 0
    skipped: tuple[int, ...] = ()
    """Recent numbers below `last` that were never applied."""
    results: tuple[tuple[int, bytes], ...] = ()


class Timer(Struct, array_like=True, gc=False):
    due: float
    method: str
    args: bytes
    every: float = 0.0
    wall: bool = False


class Callback(Struct, array_like=True, gc=False):
    """Where an outside call's answer goes."""

    then: str | None = None
    otherwise: str | None = None
    context: bytes = b"[]"


class Call(Struct, array_like=True, gc=False):
    target: str
    """`module:function`, or the name of a service of the server."""
    args: bytes
    callback: Callback
    is_purchase: bool = False
    """It takes from a counter for the sake of its `then`, so it is given back if that cannot run."""


class Placing(Struct, frozen=True):
    id: int
    name: str
    seat: int
    team: int | None
    account: int | None
    is_bot: bool
    rank: int
    """1 is best, and tied players share a rank."""
    won: bool
    score: float | None
    points: int


class RoomState(Struct, array_like=True):
    code: str
    seed: bytes
    uid: str
    """Tells this room from any other that has had its code."""
    options: bytes
    version: int
    """The game's `version` when it was saved."""
    born: float
    """The wall time at which `now` was 0, moved on by the time for which the room was down."""
    password: str = ""
    private: bool = False
    has_bot: bool = False
    exhibition: bool = False
    matched: bool = False
    """Its seats were reserved, so it starts when their holders are here."""
    epoch: int = 0
    number: int = 0
    now: float = 0.0
    next_tick: float | None = None
    phase: str = LOBBY
    locked: bool = False
    host: int | None = None
    last_id: int = 0
    players: list[Player] = []
    spectators: dict[int, Player] = {}
    departed: list[Player] = []
    """Those who left during play, who are still owed a place in its result."""
    join_args: dict[int, bytes] = {}
    receipts: dict[int, Receipts] = {}
    timers: dict[str, Timer] = {}
    calls: dict[str, Call] = {}
    last_call: int = 0
    result: list[Placing] | None = None
