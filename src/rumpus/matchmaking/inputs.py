"""Everything that the matchmaker can be told. Players and game servers are named by their connections' ids."""

from msgspec import Struct


class Entrant(Struct, frozen=True, gc=False):
    """One connection that wants to play."""

    id: str
    name: str = ""
    account: int | None = None
    address: str | None = None
    """What a room made for this player counts against. None is exempt from limits."""


class Format(Struct, frozen=True, gc=False):
    """The seats of a hosted game, under one set of options."""

    seats: int
    min_seats: int
    teams: int = 1
    """1 if everyone plays alone."""
    late_join: bool = False
    bots_after: float | None = None
    sizes: tuple[int, ...] = ()
    """The only head counts that may start, if some in between may not."""

    @property
    def team_size(self) -> int:
        return self.seats // self.teams

    def allows(self, players: int) -> bool:
        return players in self.sizes if self.sizes else self.min_seats <= players <= self.seats


class Terms(Struct, frozen=True, kw_only=True, gc=False):
    """What sort of match is wanted."""

    game: str
    map: str = ""
    max_players: int
    min_players: int
    team_size: int | None = None
    """None means the size of the party that asks."""
    gap: float | None = None
    """None means the game's own setting."""
    hosted: bool = False
    """Whether `game` runs in this server."""
    sides: int = 0
    """How many teams that game has of its own. The match's teams are dealt among them whole."""


class Request(Struct, frozen=True, kw_only=True, tag=True):
    """Something a player asks for. It gets one `Answer`, or `RatingsNeeded` and changes nothing."""

    who: Entrant
    event: str = ""
    ack: int | None = None
    """With `event`, handed back in the answer."""
    ratings: dict[int, float] = {}
    """By account, from the server's own records."""


class CreateParty(Request, frozen=True):
    pass


class JoinParty(Request, frozen=True):
    code: str


class LeaveParty(Request, frozen=True):
    pass


class Queue(Request, frozen=True):
    game: str
    format: Format
    options: str = "{}"
    """Canonical JSON: tickets meet only if this text is equal."""


class Unqueue(Request, frozen=True):
    pass


class FindMatch(Request, frozen=True):
    terms: Terms


class CancelFind(Request, frozen=True):
    pass


class CreateMatch(Request, frozen=True):
    terms: Terms
    password: str = ""


class JoinMatch(Request, frozen=True):
    match: int
    password: str = ""
    prefer_held: bool = False
    """Take the seat that is held for the player, whatever match is named."""


class Ready(Request, frozen=True):
    pass


class LeaveMatch(Request, frozen=True):
    pass


class News(Struct, frozen=True, tag=True):
    """Something that happened, and needs no answer."""


class PlayerGone(News, frozen=True):
    player: str


class Grant(Struct, frozen=True):
    seat: int
    token: str
    player: int = 0
    """The player's id in the room."""


class Seated(News, frozen=True):
    """A `SeatPlayers` succeeded."""

    order: int
    room: str
    grants: dict[str, Grant]


class NotSeated(News, frozen=True):
    order: int
    message: str


class Vacancies(News, frozen=True):
    """The seats of a watched room that a newcomer could take now."""

    room: str
    free: tuple[int, ...]
    """By team."""


class RoomClosed(News, frozen=True):
    room: str


class ServerUp(News, frozen=True):
    server: str
    address: str = ""
    games: tuple[str, ...] = ()
    """Empty means any."""
    capacity: int | None = None
    """In matches."""


class ServerGone(News, frozen=True):
    server: str


class ServerConfirmed(News, frozen=True):
    """A game server has made a match or, with a key, let in a latecomer."""

    server: str
    match: int
    key: str | None = None


class ServerLostPlayer(News, frozen=True):
    server: str
    match: int
    key: str


class ServerEndedMatch(News, frozen=True):
    server: str
    match: int
    ranks: list[float] | dict[str, float] | None = None
    """In the order of the teams or by their ids. Lower is better."""
    ack: int | None = None
    """Handed back in the answer, which is `MatchEnded` or a refusal."""


Input = Request | News
