"""The three ways into a match: finding one, creating one, and joining one by its id."""

from collections.abc import Iterator, Sequence
from hmac import compare_digest

from msgspec import Struct

from rumpus.matchmaking.context import Context, Declined
from rumpus.matchmaking.inputs import CreateMatch, Entrant, FindMatch, JoinMatch, Request, Terms
from rumpus.matchmaking.match import Match, Member, State, mean_grade
from rumpus.matchmaking.matches import Matches
from rumpus.matchmaking.outputs import MatchCreated, MatchFound
from rumpus.matchmaking.parties import Parties
from rumpus.matchmaking.rules import Matchmaking

_RETRY_SECONDS = 0.5


class Search(Struct):
    members: list[Member]
    terms: Terms
    team_size: int
    until: float


class Entrances:
    def __init__(self, context: Context, parties: Parties, matches: Matches) -> None:
        self._context = context
        self._parties = parties
        self._matches = matches
        self._searches: dict[str, Search] = {}
        self._retries = context.agenda.kind(self._search)

    def find(self, request: FindMatch) -> None:
        context, terms = self._context, request.terms
        members, team_size = self._set_out(request)
        search = Search(members, terms, team_size, context.now + context.rules(terms.game).search_seconds)
        for member in members:
            self._searches[member.who.id] = search
            context.roster.enter(member.who, self)
        self._search(request.who.id)

    def create(self, request: CreateMatch) -> None:
        members, team_size = self._set_out(request)
        match = self._matches.make(request.terms, team_size, password=request.password, created=True)
        self._context.emit(MatchCreated((request.who.id,), match.id))
        self._enter(match, members, 0, asking=request.who.id)

    def join(self, request: JoinMatch) -> None:
        player = request.who.id
        own = self._matches.by_player.get(player)
        if own and (own.id == request.match or (request.prefer_held and own.members[player].state is State.HELD)):
            self._matches.join(player)
            return
        match = self._matches.by_id.get(request.match)
        players = self._parties.led_by(request.who)
        if match is None or not self._matches.admits(match) or match.team_for(len(players)) is None:
            raise Declined("not_found", "That match is unknown, full or under way.")
        if match.password and not compare_digest(match.password.encode(), request.password.encode()):
            raise Declined("wrong_password", "That is not the match's password.")
        members = self._members(request, match.terms.game, players)
        # Whoever creates a match without a gap is inviting friends, whose grades are seldom equal.
        if (match.gap or not match.created) and not match.within_gap(_grade(members)):
            raise Declined("not_found", "Your grade is outside that match's allowed gap.")
        # The match may hold these very players in other tabs, and their going must neither end nor start it.
        with self._matches.kept_open(match):
            self._context.roster.clear(players)
            team = match.team_for(len(players))
            assert team is not None
            self._enter(match, members, team, asking=player)

    def cancel(self, player: str) -> None:
        if player in self._searches:
            self.withdraw(player, None)

    def is_committed(self, player: str) -> bool:
        return False

    def is_playing(self, player: str) -> bool:
        return False

    def withdraw(self, player: str, reason: str | None) -> None:
        self._context.tell_party_withdrawn(self._stop(self._searches[player]), player, reason)

    def _set_out(self, request: FindMatch | CreateMatch) -> tuple[list[Member], int]:
        """Check that the asker's party fits the terms, and free it from whatever else it was waiting for."""
        terms, players = request.terms, self._parties.led_by(request.who)
        team_size = terms.team_size or len(players)
        if len(players) > (most := min(team_size, terms.max_players)):
            raise Declined("party_too_large", f"A party in this match has at most {most} players.")
        members = self._members(request, terms.game, players)
        self._context.roster.clear(players)
        return members, team_size

    def _members(self, request: Request, game: str, players: Sequence[Entrant]) -> list[Member]:
        grades = self._context.grades(request, game, players)
        party = tuple(who.id for who in players)
        return [Member(who, self._user_id(game, who), grade, party) for who, grade in zip(players, grades, strict=True)]

    def _user_id(self, game: str, who: Entrant) -> str:
        return self._context.ask(game, "player_index", lambda rules: str(rules.player_index(who)))

    def _search(self, leader: str) -> None:
        search, now = self._searches[leader], self._context.now
        match = self._choose(search)
        if match is None and now < search.until:
            self._retries.set(leader, min(search.until, now + _RETRY_SECONDS))
            return
        self._stop(search)
        match = match or self._matches.make(search.terms, search.team_size)
        team = match.team_for(len(search.members))
        assert team is not None
        self._enter(match, search.members, team, asking=None)

    def _choose(self, search: Search) -> Match | None:
        members, offered = search.members, set[Match]()

        def candidates() -> Iterator[Match]:
            for match in self._matches.open.candidates(search.terms, search.team_size, _grade(members), len(members)):
                offered.add(match)
                yield match

        def choose(rules: Matchmaking) -> Match | None:
            chosen = rules.choose_match([member.who for member in members], candidates())
            if chosen is not None and chosen not in offered:
                raise ValueError("choose_match must return one of its candidates, or None.")
            return chosen

        return self._context.ask(search.terms.game, "choose_match", choose)

    def _stop(self, search: Search) -> tuple[str, ...]:
        party = search.members[0].party
        self._retries.cancel(party[0])
        for member in search.members:
            del self._searches[member.who.id]
            self._context.roster.exit(member.who)
        return party

    def _enter(self, match: Match, members: list[Member], team: int, asking: str | None) -> None:
        """Hold seats for a party. The player who asked for this very match joins it, and the rest are offered it."""
        party = members[0].party
        forced = self._context.rules(match.terms.game).force_accept
        with self._matches.kept_open(match):
            self._matches.hold(match, members, team)
            if offered := tuple(player for player in party if player != asking):
                self._context.emit(MatchFound(offered, match.id))
            for player in party:
                if forced or player == asking:
                    self._matches.join(player)


def _grade(members: Sequence[Member]) -> float:
    return mean_grade(member.grade for member in members)
