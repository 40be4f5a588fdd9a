"""The match protocol, as players speak it."""

from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from rumpus.engine.errors import Refused
from rumpus.matchmaking import inputs, outputs
from rumpus.protocols.match.fitting import fit_terms
from rumpus.protocols.match.refusals import report
from rumpus.protocols.match.seeker import Named, Pending, Seeker
from rumpus.protocols.match.settings import MatchSettings
from rumpus.protocols.route import on
from rumpus.runtime.peer import Request

Count = Annotated[int, Meta(ge=1, lt=2**31)]
MatchId = Annotated[int, Meta(ge=-(2**31), lt=2**31)]
Label = Annotated[str, Meta(max_length=128, pattern=r"\A[^\x00-\x1f]*\Z")]
"""A match's type, under which the database keeps its ratings."""


class Find(Named, kw_only=True, rename="camel"):
    max_user: Count
    min_user: Count
    type: Label
    map: Annotated[str, Meta(max_length=256)] = ""


class Create(Find, kw_only=True):
    password: str | None = None
    nb_players_per_team: Count | None = None
    allowed_gap: Annotated[float, Meta(ge=0, lt=2**31)] | None = None


class Join(Named, kw_only=True, rename="camel"):
    match_id: MatchId | None = None
    password: str | None = None


class _Mate(Struct, rename="camel"):
    user_id: str
    ready: bool


class MatchPlayer(Seeker):
    namespace: ClassVar[str | None] = "/matchmaking"
    on_root = True
    lenient = True
    prefer_held: ClassVar[bool] = False
    events: ClassVar = {
        outputs.MatchFound: lambda it: ("match_found", {"matchId": it.match}),
        outputs.MatchCreated: lambda it: ("match_created", {"matchId": it.match}),
        outputs.MatchJoined: lambda it: ("match_joined", {"matchId": it.match, "userId": it.user, "teamId": it.team}),
        outputs.TeamJoined: lambda it: (
            "match_team_joined",
            {"players": [_Mate(*player) for player in it.players], "teamId": it.team},
        ),
        outputs.ReadyConfirmed: lambda it: ("match_ready", {"matchId": it.match}),
        outputs.PlayerReady: lambda it: ("match_player_ready", {"userId": it.user}),
        outputs.PlayerLeft: lambda it: ("match_player_leaved", {"userId": it.user}),
        outputs.TeamLeft: lambda it: ("match_team_leaved", {"teamId": it.team}),
        outputs.MatchStarted: lambda it: (
            "match_start",
            {"key": it.key, "map": it.map, "type": it.game, "matchId": it.match, "server": it.server},
        ),
        outputs.Withdrawn: lambda it: ("match_error", {"event": "match", "code": it.reason, "message": it.message}),
    }

    __slots__ = ()

    @on("find_match")
    def find_match(self, request: Find) -> Pending:
        return self.ask(inputs.FindMatch, self._terms(request), name=request.name)

    @on("cancel_find_match")
    def cancel_find_match(self) -> Pending:
        return self.ask(inputs.CancelFind)

    @on("create_match")
    def create_match(self, request: Create) -> Pending:
        terms = self._terms(request, request.nb_players_per_team, request.allowed_gap)
        return self.ask(
            inputs.CreateMatch, terms, self.context.rooms.secrets.digest(request.password), name=request.name
        )

    @on("join_match")
    def join_match(self, request: Join) -> Pending:
        if request.match_id is None and not self.prefer_held:
            raise Refused("bad_request", "`join_match` needs a `matchId`.")
        self._check_guesses()
        password = self.context.rooms.secrets.digest(request.password)
        return self.ask(inputs.JoinMatch, request.match_id or 0, password, self.prefer_held, name=request.name)

    @on("ready_match")
    def ready_match(self) -> Pending:
        return self.ask(inputs.Ready)

    @on("refuse_match", "leave_match", "disconnection")
    def leave_match(self) -> Pending:
        return self.ask(inputs.LeaveMatch)

    def refused(self, request: Request, refusal: Refused) -> None:
        report(self, request, refusal)

    def _terms(self, asked: Find, team_size: int | None = None, gap: float | None = None) -> inputs.Terms:
        if asked.max_user > (most := self.context.shared(MatchSettings).max_players):
            raise Refused("bad_request", f"maxUser is at most {most} (match.max_players).")
        if max(asked.min_user, team_size or 1) > asked.max_user:
            raise Refused("bad_request", "Neither minUser nor nbPlayersPerTeam can be more than maxUser.")
        terms = inputs.Terms(
            game=asked.type,
            map=asked.map,
            max_players=asked.max_user,
            min_players=asked.min_user,
            team_size=team_size,
            gap=gap,
        )
        hosted = self.context.rooms.games.get(asked.type.strip().lower())
        return fit_terms(hosted, terms) if hosted and hosted.offered else terms


class TcpMatchPlayer(MatchPlayer):
    namespace = None
    on_root = False
    prefer_held = True

    __slots__ = ()
