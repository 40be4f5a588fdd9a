"""What players are told. Each play is an event when it happens, and a line of the log afterwards."""

from rumpus import Struct


class Asked(Struct, frozen=True, tag="asked"):
    seat: int
    target: int
    card: str
    hit: bool


class Declared(Struct, frozen=True, tag="declared"):
    seat: int
    set: str
    correct: bool
    scorer: int
    holders: tuple[int, ...]
    """The seat that really had each card of the set, in the set's order."""


class Transferred(Struct, frozen=True, tag="transferred"):
    seat: int
    target: int


class TimedOut(Struct, frozen=True, tag="timed_out"):
    seat: int


Play = Asked | Declared | Transferred | TimedOut


class View(Struct):
    turn: int | None
    deadline: float | None
    """When the turn is lost, on the room's clock."""
    can_transfer: bool
    counts: list[int]
    """How many cards each seat holds."""
    scores: list[int]
    """How many sets each seat has won."""
    won: dict[str, int]
    """The team that has each set which is out of play."""
    log: list[Play]


class Hand(Struct):
    hand: list[str]
