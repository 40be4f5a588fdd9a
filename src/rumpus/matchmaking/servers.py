"""Outside game servers: which are there, what each is hosting, and what to do when one fails."""

from typing import Protocol

from msgspec import Struct, structs

from rumpus.matchmaking.context import Context
from rumpus.matchmaking.inputs import Entrant, ServerConfirmed, ServerEndedMatch, ServerLostPlayer, ServerUp
from rumpus.matchmaking.match import GameServer, Match, Member
from rumpus.matchmaking.outputs import (
    AddUser,
    Admission,
    Answer,
    DeleteMatch,
    HostMatch,
    MatchEnded,
    RecordResult,
    RemoveUser,
)
from rumpus.matchmaking.rules import Matchmaking

ANSWER_SECONDS = 5.0
_DISTRUST_SECONDS = 60.0
# A game server often reports its players' departures before the result.
_RESULT_SECONDS = 60.0


class Listener(Protocol):
    def admitted(self, match: Match, keys: dict[str, str]) -> None:
        """The game server expects these players."""

    def turned_away(self, match: Match) -> None:
        """No game server will take the match."""

    def withdraw(self, player: str, reason: str | None) -> None: ...

    def ended(self, match: Match, reason: str | None) -> None: ...


class Hosting(Struct):
    match: Match
    server: GameServer
    tried: set[str]
    keys: dict[str, str] = {}
    """Each present player's."""
    teams: dict[str, list[Entrant]] = {}
    """Everyone who was sent, so that leaving does not escape a loss."""
    result: RecordResult | None = None


class GameServers:
    def __init__(self, context: Context, listener: Listener) -> None:
        self._context = context
        self._listener = listener
        self._servers: dict[str, GameServer] = {}
        self._hostings: dict[int, Hosting] = {}
        self._answers = context.agenda.kind(self._unanswered)
        self._late_answers = context.agenda.kind(self._latecomer_unanswered)
        self._pardons = context.agenda.kind(self._pardon)
        self._results = context.agenda.kind(self._forget)

    def knows(self, match: int) -> bool:
        return match in self._hostings

    def up(self, news: ServerUp) -> None:
        server = self._servers.setdefault(news.server, GameServer(news.server, "", (), None))
        server.address, server.games, server.capacity = news.address, news.games, news.capacity

    def gone(self, server_id: str) -> None:
        server = self._servers.pop(server_id, None)
        self._pardons.cancel(server_id)
        for match_id in sorted(server.matches) if server else ():
            hosting = self._close(match_id)
            if hosting.match.stage == "starting":
                self.host(hosting.match, hosting.tried)
            else:
                self._listener.ended(hosting.match, "server_lost")

    def host(self, match: Match, tried: set[str]) -> None:
        game = match.terms.game
        able = [server for server in self._servers.values() if server.id not in tried and server.can_host(game)]

        def choose(rules: Matchmaking) -> GameServer | None:
            chosen = rules.choose_server(match, tuple(able))
            if chosen is not None and chosen not in able:
                raise ValueError("choose_server must return one of the servers that it was given, or None.")
            return chosen

        server = self._context.ask(game, "choose_server", choose) if able else None
        if server is None:
            self._listener.turned_away(match)
            return
        hosting = self._hostings[match.id] = Hosting(match, server, tried | {server.id})
        server.matches.add(match.id)
        players = tuple(self._admit(hosting, member) for team in match.teams.values() for member in team.players)
        self._answers.set(match.id, self._context.now + ANSWER_SECONDS)
        self._context.emit(HostMatch((server.id,), match.id, game, match.terms.map, players))

    def add(self, match: Match, member: Member) -> None:
        hosting = self._hostings[match.id]
        self._late_answers.set(member.who.id, self._context.now + ANSWER_SECONDS)
        self._context.emit(AddUser((hosting.server.id,), match.id, self._admit(hosting, member)))

    def remove(self, match: Match, player: str) -> None:
        hosting = self._hostings.get(match.id)
        if hosting and (key := self._revoke(hosting, player)):
            self._context.emit(RemoveUser((hosting.server.id,), match.id, key))

    def delete(self, match: Match) -> None:
        if match.id in self._hostings:
            hosting = self._close(match.id)
            self._context.emit(DeleteMatch((hosting.server.id,), match.id))
            if match.stage == "playing":
                self._remember(hosting)

    def confirmed(self, news: ServerConfirmed) -> None:
        hosting = self._find(news.server, news.match)
        if hosting is None:
            return
        match = hosting.match
        if news.key is None and match.stage == "starting":
            self._answers.cancel(match.id)
            self._pardon(news.server)
            match.server = hosting.server.address
            self._listener.admitted(match, dict(hosting.keys))
        elif news.key and (player := _holder(hosting, news.key)) and self._late_answers.cancel(player):
            self._listener.admitted(match, {player: news.key})

    def lost_player(self, news: ServerLostPlayer) -> None:
        hosting = self._find(news.server, news.match)
        if hosting and (player := _holder(hosting, news.key)):
            self._revoke(hosting, player)
            self._listener.withdraw(player, None)

    def ended(self, news: ServerEndedMatch) -> None:
        hosting = self._find(news.server, news.match)
        receipt = MatchEnded((news.server,), news.match, news.ack)
        if hosting is None:
            if news.ranks is None:
                self._context.emit(receipt)
            else:
                self._refuse(news, "no_such_match", "This connection has no such match, so the ranks were not stored.")
            return
        if hosting.match.stage == "starting":
            if news.ranks is None:
                self._context.emit(receipt)
            else:
                self._refuse(news, "not_started", "The match was not created, so the ranks were not stored.")
            self.host(hosting.match, self._close(news.match).tried)
            return
        if news.ranks is not None and hosting.result is None:
            ranks = _in_team_order(news.ranks, list(hosting.teams))
            if ranks is None:
                message = f"ranks needs one number for each of {', '.join(hosting.teams)}. Send match_end again."
                self._refuse(news, "invalid", message)
                return
            teams = tuple(tuple(team) for team in hosting.teams.values())
            key = f"match-{self._context.unguessable():032x}"
            hosting.result = RecordResult(key, news.match, hosting.match.terms.game, teams, ranks, receipt)
        # A repeat is stored again under the same key, which changes nothing and makes its receipt wait as well.
        self._context.emit(structs.replace(hosting.result, receipt=receipt) if hosting.result else receipt)
        self._listener.ended(self._close(news.match).match, None)
        if hosting.result:
            self._remember(hosting)

    def _refuse(self, news: ServerEndedMatch, code: str, message: str) -> None:
        self._context.emit(Answer((news.server,), "match_end", news.ack, code, f"Match {news.match}: {message}"))

    def _remember(self, hosting: Hosting) -> None:
        """Keep a match that is over, for a result that comes late or again."""
        self._hostings[hosting.match.id] = hosting
        self._results.set(hosting.match.id, self._context.now + _RESULT_SECONDS)

    def _find(self, server: str, match: int) -> Hosting | None:
        hosting = self._hostings.get(match)
        return hosting if hosting and hosting.server.id == server else None

    def _admit(self, hosting: Hosting, member: Member) -> Admission:
        who, team = member.who, hosting.match.teams[member.team].id
        key = hosting.keys[who.id] = f"{self._context.unguessable():032x}"
        known = {other.account or other.id for players in hosting.teams.values() for other in players}
        if (who.account or who.id) not in known:
            hosting.teams.setdefault(team, []).append(who)
        return Admission(member.user_id, key, team, member.grade, int(member.state))

    def _revoke(self, hosting: Hosting, player: str) -> str | None:
        self._late_answers.cancel(player)
        return hosting.keys.pop(player, None)

    def _close(self, match: int) -> Hosting:
        hosting = self._hostings.pop(match)
        hosting.server.matches.discard(match)
        self._answers.cancel(match)
        self._results.cancel(match)
        for player in list(hosting.keys):
            self._revoke(hosting, player)
        return hosting

    def _unanswered(self, match: int) -> None:
        hosting = self._close(match)
        hosting.server.silent = True
        self._pardons.set(hosting.server.id, self._context.now + _DISTRUST_SECONDS)
        self._context.emit(DeleteMatch((hosting.server.id,), match))
        self.host(hosting.match, hosting.tried)

    def _latecomer_unanswered(self, player: str) -> None:
        self._listener.withdraw(player, "server_lost")

    def _pardon(self, server: str) -> None:
        self._pardons.cancel(server)
        self._servers[server].silent = False

    def _forget(self, match: int) -> None:
        del self._hostings[match]


def _holder(hosting: Hosting, key: str) -> str | None:
    return next((player for player, held in hosting.keys.items() if held == key), None)


def _in_team_order(ranks: list[float] | dict[str, float], teams: list[str]) -> tuple[float, ...] | None:
    if isinstance(ranks, dict):
        return tuple(ranks[team] for team in teams) if ranks.keys() == set(teams) else None
    return tuple(ranks) if len(ranks) == len(teams) else None
