"""A matchmaker with a virtual clock, and short ways to talk to it."""

from sortedcontainers import SortedList

from rumpus.matchmaking import inputs as i
from rumpus.matchmaking import outputs as o
from rumpus.matchmaking.matchmaker import Matchmaker
from rumpus.matchmaking.rules import Matchmaking

DUEL = i.Format(2, 2)


class Harness:
    """Players are named by their connection; `ann/2` is the account `ann` in a second tab."""

    def __init__(self, rules=None, **ratings):
        rules = rules or Matchmaking()
        self.core = Matchmaker(b"secret", lambda game: rules)
        self.accounts = {name: number for number, name in enumerate(ratings, 1)}
        self.ratings = {self.accounts[name]: rating for name, rating in ratings.items()}
        self.now = 0.0
        self.log = []

    def who(self, player):
        return i.Entrant(player, player, self.accounts.get(player.split("/")[0]))

    def tell(self, news):
        outputs = self.core.step(news, self.now)
        self.log += outputs
        return outputs

    def ask(self, kind, player, *args, **more):
        return self.tell(kind(*args, who=self.who(player), ratings=self.ratings, **more))[0]

    def wait(self, seconds):
        end = self.now + seconds
        while (due := self.core.next_due) is not None and due <= end:
            self.now = max(self.now, due)
            self.log += self.core.advance(self.now)
        self.now = end

    def take(self, kind=object, to=None):
        """Remove and return the outputs of this kind, or for this player."""
        taken, kept = [], []
        for output in self.log:
            wanted = isinstance(output, kind) and (to is None or to in getattr(output, "to", ()))
            (taken if wanted else kept).append(output)
        self.log = kept
        return taken

    def party(self, leader, *others):
        code = self.ask(i.CreateParty, leader).party
        for player in others:
            assert self.ask(i.JoinParty, player, code).refusal is None
        return code

    def queue(self, player, format=DUEL, game="game", **more):
        return self.ask(i.Queue, player, game, format, **more)

    def find(self, player, **more):
        self.ask(i.FindMatch, player, terms(**more))
        found = self.take(o.MatchFound, player)
        return found[-1].match if found else None

    def create(self, player, password="", **more):
        self.ask(i.CreateMatch, player, terms(**more), password)
        return self.take(o.MatchCreated)[-1].match

    def start(self, *players, **more):
        match = self.create(players[0], **{"min_players": len(players), **more})
        for player in players[1:]:
            self.ask(i.JoinMatch, player, match)
        for player in players:
            self.ask(i.Ready, player)
        return match

    def seat(self, order, room="ROOM"):
        return self.tell(seated(order, room))


def terms(**more):
    return i.Terms(**{"game": "duel", "map": "moon", "max_players": 4, "min_players": 2, **more})


def seated(order, room):
    people = [place.who.id for place in order.places if place.who]
    grants = {player: i.Grant(seat, f"token-{order.order}-{player}") for seat, player in enumerate(people)}
    return i.Seated(order.order, order.room or room, grants)


def sides(order):
    teams = {}
    for place in order.places:
        teams.setdefault(place.team, []).append(place.who.id if place.who else "bot")
    return sorted(sorted(team) for team in teams.values())


def leftovers(thing, path="core", seen=None):
    """Every table that is not empty, found by walking the objects so that a new table cannot be forgotten."""
    seen = set() if seen is None else seen
    if id(thing) in seen or path.endswith((".outputs", "._handlers")):
        return []
    seen.add(id(thing))
    if path.endswith("._kinds"):
        return [left for n, kind in enumerate(thing) for left in leftovers(kind, f"{path}[{n}]", seen)]
    if isinstance(thing, dict | list | set | SortedList):
        return [path] if thing else []
    if not type(thing).__module__.startswith("rumpus."):
        return []
    return [left for name, value in vars(thing).items() for left in leftovers(value, f"{path}.{name}", seen)]
