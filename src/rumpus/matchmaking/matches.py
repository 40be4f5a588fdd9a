"""The life of a match: seats held, taken and given up, and the start."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from rumpus.matchmaking.context import Context, Declined
from rumpus.matchmaking.inputs import NotSeated, Terms
from rumpus.matchmaking.match import Match, Member, State, Team
from rumpus.matchmaking.open_matches import OpenMatches
from rumpus.matchmaking.orders import Orders, Outcome
from rumpus.matchmaking.outputs import (
    ForgetRoom,
    MatchJoined,
    MatchStarted,
    Place,
    PlayerLeft,
    PlayerReady,
    ReadyConfirmed,
    TeamJoined,
    TeamLeft,
    WatchRoom,
)
from rumpus.matchmaking.servers import GameServers

RELAY = "relay"
_MAX_ID = 2**31 - 1


class Matches:
    def __init__(self, context: Context, orders: Orders) -> None:
        self._context = context
        self._orders = orders
        self.by_id: dict[int, Match] = {}
        self.by_player: dict[str, Match] = {}
        self._by_room: dict[str, Match] = {}
        self._kept_open: Match | None = None
        self.open = OpenMatches(context)
        self.servers = GameServers(context, self)
        self._holds = context.agenda.kind(self._expire)

    def make(self, terms: Terms, team_size: int, *, password: str = "", created: bool = False) -> Match:
        while (match_id := self._context.unguessable() % _MAX_ID + 1) in self.by_id or self.servers.knows(match_id):
            pass
        gap = self._context.rules(terms.game).allowed_gap if terms.gap is None else terms.gap
        match = Match(match_id, next(self._context.serials), terms, team_size, min(gap, _MAX_ID), password, created)
        self.by_id[match_id] = match
        return match

    def admits(self, match: Match) -> bool:
        late = match.stage == "playing" and self._context.rules(match.terms.game).admit_late
        return match.id in self.by_id and (match.stage == "gathering" or late)

    @contextmanager
    def kept_open(self, match: Match) -> Iterator[None]:
        """Put off starting or ending a match until several changes to it are all made."""
        outermost = self._kept_open is None
        self._kept_open = match
        try:
            yield
        finally:
            if outermost:
                self._kept_open = None
                self._review(match)

    def hold(self, match: Match, members: Sequence[Member], team: int) -> None:
        until = self._context.now + self._context.rules(match.terms.game).hold_seconds
        for member in members:
            match.add(member, team)
            self.by_player[member.who.id] = match
            self._context.roster.enter(member.who, self)
            self._holds.set(member.who.id, until)

    def join(self, player: str) -> None:
        """Take the seat that is held for a player, or repeat what a member was told on joining."""
        match, emit = self.by_player[player], self._context.emit
        member = match.members[player]
        own_team = match.teams[member.team]
        newcomer = member.state is State.HELD
        if newcomer:
            member.state = State.JOINED
            self._holds.cancel(player)
        emit(MatchJoined((player,), match.id, member.user_id, own_team.id))
        for team in match.teams.values():
            if any(other is not member for other in team.joined):
                emit(_team_joined((player,), team))
        if newcomer:
            if others := _ids(other for other in match.joined if other is not member):
                emit(_team_joined(others, own_team))
            self._review(match)

    def ready(self, player: str) -> None:
        match = self.by_player.get(player)
        if match is None or (member := match.members[player]).state is State.HELD:
            raise Declined("not_joined", "Join a match before saying that you are ready.")
        member.state = State.READY
        self._context.emit(ReadyConfirmed((player,), match.id))
        self._context.emit(PlayerReady(_ids(match.joined), member.user_id))
        if match.stage == "playing" and not member.sent:
            self._send_latecomer(match, member)
        self._review(match)

    def is_committed(self, player: str) -> bool:
        return False

    def is_playing(self, player: str) -> bool:
        return self.by_player[player].members[player].sent

    def withdraw(self, player: str, reason: str | None) -> None:
        match = self.by_player[player]
        self._remove_with_party(match, match.members[player], reason)
        self._review(match)

    def room_closed(self, room: str) -> None:
        if match := self._by_room.get(room):
            self.ended(match, None)

    def admitted(self, match: Match, keys: dict[str, str]) -> None:
        match.stage = "playing"
        terms = match.terms
        for player, key in keys.items():
            match.members[player].key = key
            self._context.emit(MatchStarted((player,), match.id, key, terms.game, terms.map, match.server))
        self._relist(match)

    def turned_away(self, match: Match) -> None:
        self._order_seats(match, list(match.members.values()))

    def ended(self, match: Match, reason: str | None, message: str = "") -> None:
        if self.by_id.get(match.id) is not match:
            return
        # An ordinary ending is news only to latecomers who were still on their way in.
        told = _ids(member for member in match.members.values() if reason or member.key is None)
        self._context.tell_withdrawn(told, reason or "ended", message)
        for member in list(match.members.values()):
            self._unseat(match, member)
        self._review(match)

    def _expire(self, player: str) -> None:
        self.withdraw(player, "expired")

    def _remove_with_party(self, match: Match, member: Member, reason: str | None) -> None:
        """Until play begins a party comes and goes whole."""
        party = [match.members[player] for player in member.party if player in match.members]
        friends = [each for each in party if each is not member and each.party == member.party and not each.sent]
        leaving = [member] if member.sent else [member, *friends]
        self._context.tell_party_withdrawn(_ids(leaving), member.who.id, reason)
        for each in leaving:
            team = match.teams[each.team]
            self._unseat(match, each)
            if each.state is not State.HELD and (others := _ids(match.joined)):
                self._context.emit(PlayerLeft(others, each.user_id))
                if not team.joined:
                    self._context.emit(TeamLeft(others, team.id))

    def _unseat(self, match: Match, member: Member) -> None:
        player = member.who.id
        match.remove(member)
        del self.by_player[player]
        self._context.roster.exit(member.who)
        self._holds.cancel(player)
        self.servers.remove(match, player)

    def _review(self, match: Match) -> None:
        if match is self._kept_open:
            return
        self._context.work += len(match.members)
        if match.stage == "gathering" and match.joined and self._can_start(match):
            self._start(match)
        self._relist(match)
        if not match.members:
            del self.by_id[match.id]
            if match.room is not None and self._by_room.get(match.room) is match:
                del self._by_room[match.room]
                self._context.emit(ForgetRoom(match.room))
            self.servers.delete(match)

    def _can_start(self, match: Match) -> bool:
        return self._context.ask(match.terms.game, "can_start", lambda rules: bool(rules.can_start(match)))

    def _relist(self, match: Match) -> None:
        if match.members and not match.password and not match.is_full and self.admits(match):
            self.open.offer(match)
        else:
            self.open.retract(match)

    def _start(self, match: Match) -> None:
        # An author's rule may start a match in which seats are only held.
        if held := next((member for member in match.members.values() if member.state is State.HELD), None):
            self._remove_with_party(match, held, "started")
            if match.joined and self._can_start(match):
                self._start(match)
            return
        match.stage = "starting"
        for member in match.members.values():
            member.sent = True
        if match.terms.hosted:
            self._order_seats(match, list(match.members.values()))
        else:
            self.servers.host(match, set())

    def _send_latecomer(self, match: Match, member: Member) -> None:
        member.sent = True
        if match.room is None:
            self.servers.add(match, member)
        else:
            self._order_seats(match, [member])

    def _order_seats(self, match: Match, members: list[Member]) -> None:
        terms = match.terms
        places = tuple(Place(member.who, match.side_of(match.teams[member.team])) for member in members)
        game = terms.game if terms.hosted else RELAY
        self._orders.place(partial(self._seated, match, members), game, places, room=match.room, terms=terms)

    def _seated(self, match: Match, members: list[Member], outcome: Outcome) -> None:
        present = _ids(member for member in members if match.members.get(member.who.id) is member)
        if not present:
            return
        if isinstance(outcome, NotSeated):
            if match.stage == "starting":
                self.ended(match, "no_room", outcome.message)
            else:
                self._context.tell_withdrawn(present, "no_room", outcome.message)
                self.withdraw(present[0], None)
            return
        if match.room is None:
            match.room = outcome.room
            self._by_room[outcome.room] = match
            self._context.emit(WatchRoom(outcome.room))
        self.admitted(match, {player: outcome.grants[player].token for player in present})


def _ids(members: Iterable[Member]) -> tuple[str, ...]:
    return tuple(member.who.id for member in members)


def _team_joined(to: tuple[str, ...], team: Team) -> TeamJoined:
    return TeamJoined(to, team.id, tuple((member.user_id, member.state is State.READY) for member in team.joined))
