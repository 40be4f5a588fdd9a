"""What every part of the matchmaker shares: the time, the outputs, the author's hooks and who is busy where."""

from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from itertools import count
from math import isfinite
from traceback import format_exc
from typing import Protocol, TypeVar

from rumpus.matchmaking.agenda import Agenda
from rumpus.matchmaking.inputs import Entrant, Request
from rumpus.matchmaking.outputs import HookFailed, Output, RatingsNeeded, Withdrawn
from rumpus.matchmaking.rules import UNRATED, Matchmaking

T = TypeVar("T")

REASONS = {
    "replaced": "You are looking for a match somewhere else now.",
    "party_changed": "Your party changed, so it must look for a match again.",
    "party_withdrew": "A member of your party withdrew.",
    "expired": "The seat was not taken in time.",
    "started": "The match started without you.",
    "ended": "The match is over.",
    "server_lost": "The game server went away.",
}


class Declined(Exception):
    """A request cannot be met. Raised before anything has changed."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Unrated(Exception):
    """A request lacks ratings. Raised before anything has changed."""

    def __init__(self, chore: RatingsNeeded) -> None:
        self.chore = chore


class Desk(Protocol):
    """Somewhere that a player can be waiting: the queue, a search or a match."""

    def is_committed(self, player: str) -> bool:
        """Whether it is too late to withdraw."""

    def is_playing(self, player: str) -> bool: ...

    def withdraw(self, player: str, reason: str | None) -> None:
        """Take the player out, and tell them if there is a reason."""


class Roster:
    """Keeps each connection, and each account, at one desk at most."""

    def __init__(self) -> None:
        self._desks: dict[str, Desk] = {}
        self._connections: dict[int, str] = {}
        self.moving: Sequence[str] = ()
        """Those being cleared, who need not hear that their party has left where it was."""

    def enter(self, who: Entrant, desk: Desk) -> None:
        self._desks[who.id] = desk
        if who.account is not None:
            self._connections[who.account] = who.id

    def exit(self, who: Entrant) -> None:
        del self._desks[who.id]
        if who.account is not None:
            del self._connections[who.account]

    def withdraw(self, player: str, reason: str | None) -> None:
        if desk := self._desks.get(player):
            desk.withdraw(player, reason)

    def stop_waiting(self, player: str, reason: str) -> None:
        """Withdraw a player, unless their match is already under way."""
        if (desk := self._desks.get(player)) and not desk.is_committed(player) and not desk.is_playing(player):
            desk.withdraw(player, reason)

    def clear(self, players: Sequence[Entrant]) -> None:
        """Withdraw these players from everything, in their other tabs too, or decline and withdraw nobody."""
        own = [who.id for who in players]
        tabs = [self._connections.get(who.account, who.id) for who in players if who.account is not None]
        if any(player in self._desks and self._desks[player].is_committed(player) for player in own + tabs):
            raise Declined("already_matched", "A match has just been made, and its seats are on their way.")
        self.moving = own
        for player in own:
            self.withdraw(player, None)
        self.moving = ()
        for player in tabs:
            self.withdraw(player, "replaced")


class Context:
    def __init__(self, secret: bytes, rules: Callable[[str], Matchmaking]) -> None:
        self.now = 0.0
        self.work = 0
        """Roughly how many tickets, seats and matches this step has handled."""
        self.outputs: list[Output] = []
        self.agenda = Agenda()
        self.roster = Roster()
        self.rules = rules
        self.serials = count(1)
        self._secret = secret

    def emit(self, output: Output) -> None:
        self.work += 1
        self.outputs.append(output)

    def tell_withdrawn(self, players: Iterable[str], reason: str | None, message: str = "") -> None:
        if reason and (to := tuple(players)):
            self.emit(Withdrawn(to, reason, message or REASONS[reason]))

    def tell_party_withdrawn(self, party: Iterable[str], cause: str, reason: str | None) -> None:
        """Tell a party that it is out because of one member, and tell that member too if there is a reason."""
        self.tell_withdrawn([cause], reason)
        others = (player for player in party if player != cause and player not in self.roster.moving)
        self.tell_withdrawn(others, reason if reason == "party_changed" else "party_withdrew")

    def unguessable(self) -> int:
        """128 bits that nobody can predict without the secret."""
        return int.from_bytes(blake2b(b"%d" % next(self.serials), key=self._secret, digest_size=16).digest())

    def ask(self, game: str, hook: str, call: Callable[[Matchmaking], T]) -> T:
        """Run an author's hook, so that a fault in it leaves no table half changed."""
        try:
            return call(self.rules(game))
        except Exception:
            self.emit(HookFailed(game, hook, format_exc()))
            return call(Matchmaking())

    def grades(self, request: Request, game: str, players: Sequence[Entrant]) -> list[float]:
        accounts = [who.account for who in players if who.account is not None]
        if missing := tuple(account for account in accounts if account not in request.ratings):
            raise Unrated(RatingsNeeded(request, game, missing))
        ratings = (UNRATED if who.account is None else request.ratings[who.account] for who in players)
        return [self._grade(game, who, rating) for who, rating in zip(players, ratings, strict=True)]

    def _grade(self, game: str, who: Entrant, rating: float) -> float:
        def grade(rules: Matchmaking) -> float:
            if not isfinite(value := rules.grade(who, rating)):
                raise ValueError(f"A grade must be a finite number, not {value}.")
            return float(value)

        return self.ask(game, "grade", grade)
