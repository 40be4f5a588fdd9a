"""Everything that can happen to a room. The tags are stored, so they never change."""

from msgspec import Struct


class _Input(Struct, array_like=True, gc=False):
    pass


class Join(_Input, tag=1):
    name: str = ""
    account: int | None = None
    password: str = ""
    """A digest: the password itself never reaches a room."""
    seat: int | None = None
    team: int | None = None
    spectate: bool = False
    args: bytes = b"{}"
    reserved: bool = False
    """The server holds this seat for someone who is not here yet, so no password is asked."""


class Create(_Input, tag=0):
    code: str
    seed: bytes
    wall_time: float
    options: bytes = b"{}"
    password: str = ""
    private: bool = False
    has_bot: bool = False
    reserved: tuple[Join, ...] = ()
    bots: int = 0
    exhibition: bool = False
    """The room is for bots, so it stays open with nobody there."""


class Act(_Input, tag=2):
    player: int
    name: str
    args: bytes = b"{}"
    n: int | None = None


class Tick(_Input, tag=3):
    pass


class Fire(_Input, tag=4):
    timer: str


class Answer(_Input, tag=5):
    """An outside call has ended, with its result as JSON or with an error."""

    call: str
    result: bytes = b"null"
    error: str | None = None


class Leave(_Input, tag=6):
    player: int


class Drop(_Input, tag=7):
    player: int


class Return(_Input, tag=8):
    player: int


class Ready(_Input, tag=9):
    player: int
    ready: bool = True


class Start(_Input, tag=10):
    player: int | None
    """Who asks, who must be the host. None is the server, here and below."""


class AddBot(_Input, tag=11):
    player: int | None


class Kick(_Input, tag=12):
    player: int | None
    target: int


class Lock(_Input, tag=13):
    player: int | None
    locked: bool = True


class Close(_Input, tag=14):
    player: int | None


class Sit(_Input, tag=15):
    player: int
    seat: int


class Rematch(_Input, tag=16):
    player: int


class Chat(_Input, tag=17):
    player: int
    text: str


class Restart(_Input, tag=18):
    """The room is running again after being down, and so has lost every connection."""

    wall_time: float


class Wake(_Input, tag=19):
    """The room is running again after being unloaded or held up, and has lost nobody."""

    wall_time: float


Input = (
    Create
    | Join
    | Act
    | Tick
    | Fire
    | Answer
    | Leave
    | Drop
    | Return
    | Ready
    | Start
    | AddBot
    | Kick
    | Lock
    | Close
    | Sit
    | Rematch
    | Chat
    | Restart
    | Wake
)


class Step(Struct, array_like=True, omit_defaults=True, gc=False):
    """An input as it was applied. A snapshot and the steps since are the whole room."""

    at: float
    input: Input
    count: int = 1
    """Ticks that came on time, one after another, are one step. An input that raised and was undone counts 0."""
    muted: bool = False
    """The game's code raised, so the engine did its own part without it."""
