"""Everything that the matchmaker can say: notices for connections, and chores for whoever runs it."""

from msgspec import Struct

from rumpus.matchmaking.inputs import Entrant, Request, Terms


class Notice(Struct, frozen=True, tag=True):
    to: tuple[str, ...]
    """Players or game servers."""


class Answer(Notice, frozen=True):
    event: str
    ack: int | None
    refusal: str | None = None
    message: str = ""
    party: str | None = None


class PartyMember(Struct, frozen=True):
    name: str
    leader: bool


class PartyView(Struct, frozen=True):
    code: str
    members: tuple[PartyMember, ...]
    queued: str | None


class PartyChanged(Notice, frozen=True):
    party: PartyView | None


class Matched(Notice, frozen=True):
    room: str
    seat: int
    token: str


class Withdrawn(Notice, frozen=True):
    """A ticket, a search or a seat has ended without its player asking."""

    reason: str
    message: str


class MatchFound(Notice, frozen=True):
    match: int


class MatchCreated(Notice, frozen=True):
    match: int


class MatchJoined(Notice, frozen=True):
    match: int
    user: str
    team: str


class TeamJoined(Notice, frozen=True):
    team: str
    players: tuple[tuple[str, bool], ...]
    """Each user, and whether they are ready."""


class ReadyConfirmed(Notice, frozen=True):
    match: int


class PlayerReady(Notice, frozen=True):
    user: str


class PlayerLeft(Notice, frozen=True):
    user: str


class TeamLeft(Notice, frozen=True):
    team: str


class MatchStarted(Notice, frozen=True):
    match: int
    key: str
    game: str
    map: str
    server: str | None
    """An outside game server's address, or None for a room here."""


class Admission(Struct, frozen=True):
    user: str
    key: str
    team: str
    grade: float
    state: int


class HostMatch(Notice, frozen=True):
    match: int
    game: str
    map: str
    players: tuple[Admission, ...]


class AddUser(Notice, frozen=True):
    match: int
    player: Admission


class RemoveUser(Notice, frozen=True):
    match: int
    key: str


class DeleteMatch(Notice, frozen=True):
    match: int


class MatchEnded(Notice, frozen=True):
    """The match is over, and its result, if it has one, is stored."""

    match: int
    ack: int | None


class Chore(Struct, frozen=True, tag=True):
    pass


class RatingsNeeded(Chore, frozen=True):
    """Send the request again, with these accounts' ratings added."""

    request: Request
    game: str
    accounts: tuple[int, ...]


class Place(Struct, frozen=True):
    who: Entrant | None
    """None is a bot."""
    team: int


class SeatPlayers(Chore, frozen=True):
    """Reserve seats, all or none, and answer with `Seated` or `NotSeated`."""

    order: int
    game: str
    options: str
    places: tuple[Place, ...]
    room: str | None = None
    """None asks for a new room."""
    terms: Terms | None = None
    """Those of the match protocol, whose teams need not be the game's own."""


class WatchRoom(Chore, frozen=True):
    """Report this room's `Vacancies` until `RoomClosed`."""

    room: str


class ForgetRoom(Chore, frozen=True):
    """Stop watching this room."""

    room: str


class RecordResult(Chore, frozen=True):
    key: str
    """Unique to the match."""
    match: int
    game: str
    teams: tuple[tuple[Entrant, ...], ...]
    ranks: tuple[float, ...]
    receipt: MatchEnded
    """To deliver once the result is stored."""


class HookFailed(Chore, frozen=True):
    """An author's hook raised, and the built-in one answered in its place."""

    game: str
    hook: str
    traceback: str


Output = Notice | Chore
