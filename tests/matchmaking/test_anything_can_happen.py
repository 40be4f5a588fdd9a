"""Players, parties, rooms, game servers and time, in any order."""

from collections import Counter
from statistics import fmean

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from rumpus.matchmaking import inputs as i
from rumpus.matchmaking import outputs as o
from rumpus.matchmaking.rules import UNRATED, Matchmaking
from tests.matchmaking.harness import Harness, leftovers, terms

RATINGS = {"ann": 20.0, "bob": 24.0, "cy": 31.0}
PLAYERS = ["ann/1", "ann/2", "bob/1", "bob/2", "cy", "d", "e", "f", "g"]
FORMATS = {
    "duel": i.Format(2, 2, bots_after=20),
    "teams": i.Format(4, 2, teams=2),
    "arena": i.Format(4, 1, teams=2, late_join=True),
}
MAX_WINDOW = 8


class Impatient(Matchmaking):
    def can_start(self, match):
        return len(match.joined) >= match.terms.min_players


players = st.sampled_from(PLAYERS)
servers = st.sampled_from(["s1", "s2"])
picks = st.integers(0, 5)
passwords = st.sampled_from(["", "", "pw"])
some_terms = st.sampled_from(
    [
        terms(max_players=2, gap=20),
        terms(max_players=3, min_players=1),
        terms(team_size=2, gap=5),
        terms(game="hosted", hosted=True, team_size=2, gap=5),
    ]
)


def pick(things, n):
    things = list(things)
    return things[n % len(things)] if things else None


class World(RuleBasedStateMachine):
    def __init__(self, reached):
        super().__init__()
        self.reached = reached

    @initialize(
        kind=st.sampled_from([Matchmaking, Matchmaking, Impatient]),
        force_accept=st.booleans(),
        admit_late=st.booleans(),
        search_seconds=st.sampled_from([0, 0, 2]),
        with_server=st.booleans(),
    )
    def begin(self, kind, with_server, **more):
        self.h = Harness(kind(window=2, max_window=MAX_WINDOW, **more), **RATINGS)
        self.orders, self.hosted, self.rooms, self.parties = [], [], set(), {}
        self.started, self.entered, self.seats = set(), set(), {}
        self.tickets, self.given, self.grades = set(), {}, {}
        if with_server:
            self.h.tell(i.ServerUp("s1"))

    @rule(player=players, terms=some_terms)
    def find(self, player, terms):
        self.h.ask(i.FindMatch, player, terms)

    @rule(player=players, terms=some_terms, password=passwords)
    def create(self, player, terms, password):
        self.given[player] = password
        self.h.ask(i.CreateMatch, player, terms, password)

    @rule(player=players, n=picks, password=passwords, prefer_held=st.booleans())
    def join(self, player, n, password, prefer_held):
        self.given[player] = password
        self.h.ask(i.JoinMatch, player, pick(self.h.core.matches.by_id, n) or 0, password, prefer_held)

    @rule(player=players)
    def ready(self, player):
        self.h.ask(i.Ready, player)

    @rule(n=picks)
    def everyone_accepts(self, n):
        if match := pick(self.h.core.matches.by_id.values(), n):
            for player in list(match.members):
                if player in match.members:
                    self.h.ask(i.JoinMatch, player, match.id)
                    self.h.ask(i.Ready, player)

    @rule(player=players, kind=st.sampled_from([i.LeaveMatch, i.CancelFind, i.Unqueue, i.LeaveParty, None]))
    def back_out(self, player, kind):
        self.h.ask(kind, player) if kind else self.h.tell(i.PlayerGone(player))

    @rule(player=players, friend=players)
    def befriend(self, player, friend):
        code = self.parties[friend].code if self.parties.get(friend) else self.h.ask(i.CreateParty, friend).party
        self.h.ask(i.JoinParty, player, code)

    @rule(player=players, game=st.sampled_from(sorted(FORMATS)))
    def queue(self, player, game):
        self.h.queue(player, FORMATS[game], game)

    @rule(seconds=st.sampled_from([1, 5, 31]))
    def wait(self, seconds):
        self.h.wait(seconds)

    @rule(n=picks, works=st.sampled_from([True, True, False]))
    def rooms_answer(self, n, works):
        if order := pick(self.orders, n):
            self.orders.remove(order)
            self.h.seat(order, f"R{order.order}") if works else self.h.tell(i.NotSeated(order.order, "no"))

    @rule(n=picks, free=st.sampled_from([None, (0, 0), (1, 0), (2, 1)]))
    def room_changes(self, n, free):
        if room := pick(sorted(self.rooms), n):
            self.h.tell(i.Vacancies(room, free) if free else i.RoomClosed(room))

    @rule(server=servers, up=st.booleans())
    def server_comes_or_goes(self, server, up):
        self.h.tell(i.ServerUp(server, capacity=2) if up else i.ServerGone(server))

    @rule(n=picks, deed=st.sampled_from(["confirm", "confirm", "confirm", "lose", "end"]))
    def server_speaks(self, n, deed):
        if asked := pick(reversed(self.hosted), n):
            server, late = asked.to[0], isinstance(asked, o.AddUser)
            key = (asked.player if late else asked.players[0]).key
            news = {
                "confirm": i.ServerConfirmed(server, asked.match, key if late else None),
                "lose": i.ServerLostPlayer(server, asked.match, key),
                "end": i.ServerEndedMatch(server, asked.match, [1, 2]),
            }
            self.h.tell(news[deed])

    @invariant()
    def what_is_said_is_sound(self):
        starts = set()
        for output in self.h.take():
            self.reached.add(type(output))
            match output:
                case o.PartyChanged(to, party):
                    self.parties.update(dict.fromkeys(to, party))
                case o.WatchRoom(room):
                    self.rooms.add(room)
                case o.HostMatch() | o.AddUser():
                    self.hosted.append(output)
                case o.SeatPlayers():
                    self.orders.append(output)
                    self.check_order(output)
                case o.MatchStarted(to=(player,)):
                    assert output.key not in self.entered
                    self.entered.add(output.key)
                    if not self.h.core._context.rules("").admit_late:
                        assert output.match not in self.started, f"started twice for {player}"
                    starts.add(output.match)
                case o.HookFailed():
                    raise AssertionError(output.traceback)
        self.started |= starts
        self.check_matches()

    def check_order(self, order):
        people = [place.who for place in order.places if place.who]
        assert len({who.account or who.id for who in people}) == len(people)
        if order.terms is None:
            format = FORMATS[order.game]
            assert max(Counter(place.team for place in order.places).values()) <= format.team_size
            assert order.room or len(order.places) >= format.min_seats
            teams = {place.who.id: place.team for place in order.places if place.who}
            ratings = []
            for player, team in teams.items():
                assert {teams.get(friend) for friend in self.party_of(player)} == {team}
                ratings.append(fmean(self.rating(friend) for friend in self.party_of(player)))
            assert max(ratings) - min(ratings) <= MAX_WINDOW

    def check_matches(self):
        matches = list(self.h.core.matches.by_id.values())
        busy = [member.who for match in matches for member in match.members.values()]
        busy += [self.h.who(player) for player in (*self.h.core.queues._tickets, *self.h.core._entrances._searches)]
        assert len({who.account or who.id for who in busy}) == len(busy), "somebody is in two places"
        for match in matches:
            assert 0 < len(match.members) <= match.terms.max_players
            assert all(len(team.players) <= match.team_size for team in match.teams.values())
            newcomers = [member for member in match.members.values() if member not in self.seats]
            for member in match.members.values():
                if not member.sent and not match.has_started:
                    assert {match.members[friend].team for friend in self.party_of(member.who.id)} == {member.team}
            for member in newcomers:
                assert match.password in ("", self.given.get(member.party[0]))
            # With one party in and nobody out, the teams are as they were when it was let in.
            before = self.grades.get(match.id, {})
            stayed = sum(map(len, before.values())) + len(newcomers) == len(match.members)
            if newcomers and stayed and len(newcomers[0].party) == len(newcomers) and (match.gap or not match.created):
                grade = fmean(self.rating(member.who.id) for member in newcomers)
                assert all(abs(fmean(team) - grade) <= match.gap + 1e-6 for team in before.values())
            self.seats.update(dict.fromkeys(newcomers))
            self.grades[match.id] = {n: [self.rating(m.who.id) for m in t.players] for n, t in match.teams.items()}

    def party_of(self, player):
        party = self.parties.get(player)
        return [member.name for member in party.members] if party else [player]

    def rating(self, player):
        return RATINGS.get(player.split("/")[0], UNRATED)

    def teardown(self):
        if not hasattr(self, "h"):
            return
        for player in PLAYERS:
            self.h.tell(i.PlayerGone(player))
        self.h.wait(120)
        for news in (i.ServerGone("s1"), i.ServerGone("s2"), *map(i.RoomClosed, self.rooms)):
            self.h.tell(news)
        assert leftovers(self.h.core) == []


def test_nobody_is_doubled_split_or_let_past_a_gap_or_password_and_all_tables_end_empty():
    reached = set()
    run_state_machine_as_test(
        lambda: World(reached),
        settings=settings(
            derandomize=True,
            database=None,
            deadline=None,
            max_examples=400,
            stateful_step_count=60,
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert {o.MatchStarted, o.Matched, o.HostMatch, o.RemoveUser, o.TeamLeft, o.Withdrawn} <= reached
