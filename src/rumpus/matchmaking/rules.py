"""What a game's author may decide about its matchmaking."""

from collections.abc import Iterator, Sequence
from math import inf

from msgspec import Struct

from rumpus.matchmaking.inputs import Entrant
from rumpus.matchmaking.match import GameServer, Match, State
from rumpus.matchmaking.ratings import Rating

UNRATED = Rating().mu


class Matchmaking(Struct, frozen=True, kw_only=True):
    """Settings and hooks. Hooks must be quick, do no I/O and change nothing that they are given."""

    window: float = 4.0
    """How far apart the best and the worst rating in a queued match may be, at first."""
    widen: float = 0.5
    """What the window gains for each second that a match's oldest ticket has waited. A busy queue gains more."""
    max_window: float = inf
    short_after: float | None = 10.0
    """Seconds until a queued match may start with fewer players than seats, if the game allows that."""

    allowed_gap: float = 0.0
    """For matches whose maker names none."""
    hold_seconds: float = 30.0
    search_seconds: float = 0.0
    """How long a search waits for a candidate before it makes a match."""
    force_accept: bool = False
    """Join a found match without asking the player."""
    admit_late: bool = False
    """Let teams into a match that has started."""

    def __post_init__(self) -> None:
        for name in Matchmaking.__struct_fields__:
            value = getattr(self, name)
            if value is not None and not value >= 0:
                raise ValueError(f"Matchmaking's {name} must be 0 or more, not {value!r}.")

    def player_index(self, player: Entrant) -> str:
        """The id by which other players know this one."""
        return f"Player {player.id}"

    def grade(self, player: Entrant, rating: float) -> float:
        """The number by which a player is matched."""
        return rating

    def choose_match(self, players: Sequence[Entrant], candidates: Iterator[Match]) -> Match | None:
        """Pick among the matches that these players may enter, which come nearest grade first, then oldest first."""
        return next(candidates, None)

    def can_start(self, match: Match) -> bool:
        """Asked whenever a player joins, becomes ready or goes."""
        everyone_ready = all(member.state is State.READY for member in match.members.values())
        return everyone_ready and len(match.members) >= match.terms.min_players

    def choose_server(self, match: Match, servers: Sequence[GameServer]) -> GameServer | None:
        """Pick among the game servers that can take the match and have not failed it. None means a relay room."""
        return min(servers, key=lambda server: (server.silent, len(server.matches)), default=None)


def wait_for_spread(rules: Matchmaking, spread: float, pace: float) -> float:
    """The wait after which the window is this wide, widening at `pace` times its rate; infinite if it never is."""
    if spread > rules.max_window or (spread > rules.window and not rules.widen):
        return inf
    return (spread - rules.window) / (rules.widen * pace) if spread > rules.window else 0.0
