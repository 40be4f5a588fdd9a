"""What one node says to another. A batch is a list of these."""

from msgspec import Struct

from rumpus.runtime.peer import Request
from rumpus.store.accounts import User

Refusal = tuple[str, str]


class _Record(Struct, array_like=True, gc=False):
    pass


# From a connection's node to a room's owner. A visit is one connection's dealings with one room.


class Begin(_Record, tag=0):
    visit: int
    room: str
    user: User | None


class Send(_Record, tag=1):
    visit: int
    method: str
    argument: bytes
    request: Request


class Disconnect(_Record, tag=2):
    visit: int


class End(_Record, tag=3):
    visit: int


# And back


class Deliver(_Record, tag=4):
    visits: list[int]
    body: bytes
    ack: int | None
    attachments: tuple[bytes, ...]


class Answer(_Record, tag=5):
    visit: int
    request: Request
    result: bytes
    refusal: Refusal | None


class Attached(_Record, tag=6):
    visit: int
    attached: bool


class HangUp(_Record, tag=7):
    visit: int


# For everything that is not play


class Tell(_Record, tag=8):
    topic: str
    body: bytes


class Ask(_Record, tag=9):
    number: int
    topic: str
    body: bytes


class Reply(_Record, tag=10):
    number: int
    body: bytes
    refusal: Refusal | None


class Cancel(_Record, tag=11):
    number: int


Record = Begin | Send | Disconnect | End | Deliver | Answer | Attached | HangUp | Tell | Ask | Reply | Cancel
