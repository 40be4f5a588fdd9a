"""A match of the match protocol: its teams, and who may still come in."""

from collections.abc import Iterable
from enum import IntEnum
from math import ceil
from statistics import fmean
from typing import Literal

from msgspec import Struct

from rumpus.matchmaking.inputs import Entrant, Terms

# Grades are compared to this many decimals, so that the mean of equal grades equals them.
DECIMALS = 6


def mean_grade(grades: Iterable[float]) -> float:
    return round(fmean(grades), DECIMALS)


class State(IntEnum):
    HELD = 0
    JOINED = 1
    READY = 2


class Member(Struct, eq=False):
    who: Entrant
    user_id: str
    grade: float
    party: tuple[str, ...]
    """The players who came in together, this one included."""
    team: int = 0
    state: State = State.HELD
    key: str | None = None
    """Set once a room or a game server expects the player."""
    sent: bool = False
    """Whether a room or a game server has been asked to expect the player."""


class Team(Struct, eq=False):
    number: int
    players: list[Member] = []
    side: int | None = None
    """Its team in the hosted room, once it has been sent there."""

    @property
    def id(self) -> str:
        return f"Team {self.number + 1}"

    @property
    def grade(self) -> float:
        return mean_grade(player.grade for player in self.players)

    @property
    def joined(self) -> list[Member]:
        return [player for player in self.players if player.state is not State.HELD]

    @property
    def state(self) -> State:
        return State.JOINED if self.joined else State.HELD


class Match(Struct, eq=False):
    id: int
    serial: int
    """Lower is older."""
    terms: Terms
    team_size: int
    gap: float
    password: str = ""
    created: bool = False
    """Whether a player made it, and not a search."""
    teams: dict[int, Team] = {}
    members: dict[str, Member] = {}
    stage: Literal["gathering", "starting", "playing"] = "gathering"
    room: str | None = None
    server: str | None = None
    """The address of the outside game server that has it."""

    @property
    def joined(self) -> list[Member]:
        return [member for member in self.members.values() if member.state is not State.HELD]

    @property
    def is_full(self) -> bool:
        return len(self.members) >= self.terms.max_players

    @property
    def has_started(self) -> bool:
        return self.stage != "gathering"

    @property
    def grade(self) -> float:
        return mean_grade(team.grade for team in self.teams.values())

    def within_gap(self, grade: float) -> bool:
        return all(round(abs(team.grade - grade), DECIMALS) <= self.gap for team in self.teams.values())

    def team_for(self, count: int) -> int | None:
        """The team that can take this many players together: one that is begun, or else a new one."""
        if count > self.team_size or len(self.members) + count > self.terms.max_players:
            return None
        for team in self.teams.values():
            if len(team.players) + count <= self.team_size:
                return team.number
        numbers = range(ceil(self.terms.max_players / self.team_size))
        return next((number for number in numbers if number not in self.teams), None)

    def side_of(self, team: Team) -> int:
        """The room's team for this one. In a game with teams of its own, that is whichever has the fewest so far."""
        if team.side is None:
            taken = [other.side for other in self.teams.values()]
            team.side = min(range(self.terms.sides), key=taken.count, default=team.number)
        return team.side

    def add(self, member: Member, team: int) -> None:
        member.team = team
        self.members[member.who.id] = member
        self.teams.setdefault(team, Team(team)).players.append(member)

    def remove(self, member: Member) -> None:
        del self.members[member.who.id]
        team = self.teams[member.team]
        team.players.remove(member)
        if not team.players:
            del self.teams[team.number]


class GameServer(Struct, eq=False):
    id: str
    address: str
    games: tuple[str, ...]
    capacity: int | None
    matches: set[int] = set()
    silent: bool = False
    """Whether it lately let a match go unanswered."""

    def can_host(self, game: str) -> bool:
        return (not self.games or game in self.games) and (self.capacity is None or len(self.matches) < self.capacity)
