"""What card table clients send, and what of it goes on to a room."""

from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

PidText = Annotated[str, Meta(max_length=128)] | None


class Create(Struct):
    name: str
    pid: PidText = None
    type: str | None = None


class Probe(Struct):
    code: str


class Join(Struct):
    code: str
    name: str
    position: int
    pid: PidText = None


class Command(Struct):
    code: str
    pid: PidText


class Chat(Command):
    message: str


class Play(Struct):
    """The part of a play that is the same in every game. Some channels call the sender's pid `fid`."""

    code: str
    pid: PidText | UnsetType = UNSET
    fid: PidText | UnsetType = UNSET


class Pid(Struct):
    text: str
    """Goes back to its owner, and nowhere else."""
    key: str
    """Leads to its room in the directory. It is made from a digest, so it can be stored."""


class Entry(Struct):
    pid: Pid
    name: str
    position: int


class Signed(Struct):
    """A seated player's request."""

    pid: Pid
    body: str = ""
