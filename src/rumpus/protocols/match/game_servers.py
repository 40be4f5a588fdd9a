"""The match protocol, as outside game servers speak it."""

from hmac import compare_digest
from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from rumpus.engine.errors import Refused
from rumpus.matchmaking import inputs, outputs
from rumpus.matchmaking.match import State, mean_grade
from rumpus.matchmaking.outputs import Admission, Notice
from rumpus.protocols.context import Context
from rumpus.protocols.match.lines import Lines
from rumpus.protocols.match.players import Count, Label, MatchId
from rumpus.protocols.match.refusals import report
from rumpus.protocols.match.settings import GameServerSettings
from rumpus.protocols.route import Route, on
from rumpus.runtime.peer import Request
from rumpus.store.accounts import User
from rumpus.wire import Connection, Message

Rank = Annotated[float, Meta(ge=-(2**53), le=2**53)]


class Registration(Struct):
    key: str = ""
    address: Annotated[str, Meta(max_length=512)] = ""
    types: tuple[Label, ...] = ()
    capacity: Count | None = None
    confirm: bool = False
    """Asks for the events `registered` and `match_ended`, since TCP has no acknowledgements."""


class About(Struct, rename="camel"):
    match_id: MatchId


class UserAdded(About):
    user_key: str


class PlayerLeaved(About):
    key: str


class MatchEnd(About):
    ranks: list[Rank] | dict[str, Rank] | None = None


class GameServerLine(Route):
    namespace: ClassVar[str | None] = "/game-servers"
    lenient = True

    __slots__ = ("_confirm", "_line")

    def __init__(self, context: Context, connection: Connection, user: User | None) -> None:
        super().__init__(context, connection, user)
        self._line: str | None = None
        self._confirm = False

    @on("connection")
    def register(self, request: Registration) -> None:
        self._check_guesses()
        key = self.context.shared(GameServerSettings).key
        if key is None or not compare_digest(request.key.strip().encode(), key.strip().encode()):
            if address := self.limited_address:
                self.context.guesses.count(address)
            self.refused(self.request, Refused("wrong_key", "That is not this server's key for game servers."))
            self.hang_up()
            return
        if self._line is None:
            self._line = self.context.shared(Lines).open(self._hear, self.connection.cut)
        if request.confirm:
            self._confirm = True
            self.emit("registered", {})
        self._tell(inputs.ServerUp(self._line, request.address, request.types, request.capacity))

    @on("match_created")
    def match_created(self, request: About) -> None:
        self._tell(inputs.ServerConfirmed(self._registered(), request.match_id))

    @on("user_added")
    def user_added(self, request: UserAdded) -> None:
        self._tell(inputs.ServerConfirmed(self._registered(), request.match_id, request.user_key))

    @on("player_leaved")
    def player_leaved(self, request: PlayerLeaved) -> None:
        self._tell(inputs.ServerLostPlayer(self._registered(), request.match_id, request.key))

    @on("match_end")
    def match_end(self, request: MatchEnd) -> None:
        news = inputs.ServerEndedMatch(self._registered(), request.match_id, request.ranks, self.request.ack)
        self.context.shared(Lines).submit(news)

    @on("user_removed", "match_deleted")
    def ignore(self) -> None:
        self.ack({"ok": True})

    def refused(self, request: Request, refusal: Refused) -> None:
        report(self, request, refusal)

    def on_close(self) -> None:
        if self._line is not None:
            lines = self.context.shared(Lines)
            lines.close(self._line)
            lines.submit(inputs.ServerGone(self._line))

    def _registered(self) -> str:
        if self._line is None:
            raise Refused("not_registered", "Send `connection` with the key first.")
        return self._line

    def _tell(self, news: inputs.Input) -> None:
        self.context.shared(Lines).submit(news)
        self.ack({"ok": True})

    def _hear(self, notice: Notice) -> None:
        match notice:
            case outputs.HostMatch():
                keys = [player.key for player in notice.players]
                about = {"matchId": notice.match, "keys": keys, "map": notice.map, "type": notice.game}
                self.emit("create_match", about | {"teams": _teams(notice.players)})
            case outputs.AddUser(player=player):
                user = {"userKey": player.key, "userId": player.user, "teamId": player.team, "grade": player.grade}
                self.emit("add_user", {"matchId": notice.match, **user})
            case outputs.RemoveUser():
                self.emit("remove_user", {"matchId": notice.match, "userKey": notice.key})
            case outputs.DeleteMatch():
                self.emit("delete_match", {"matchId": notice.match})
            case outputs.MatchEnded():
                if self._confirm:
                    self.emit("match_ended", {"matchId": notice.match})
                if notice.ack is not None:
                    self.deliver(Message.reply(notice.ack, {"ok": True}))
            case outputs.Answer(refusal=str(code)):
                self.refused(Request(notice.event, notice.ack), Refused(code, notice.message))


def _teams(players: tuple[Admission, ...]) -> list[dict[str, object]]:
    teams: dict[str, list[Admission]] = {}
    for player in players:
        teams.setdefault(player.team, []).append(player)
    return [
        {
            "id": team,
            "grade": mean_grade(player.grade for player in members),
            "state": State.JOINED,
            "players": [{"userId": player.user, "key": player.key, "state": player.state} for player in members],
        }
        for team, members in teams.items()
    ]
