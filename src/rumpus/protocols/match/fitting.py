"""Fits what the matchmaker deals in (formats, terms and orders) to the lobby of a hosted game."""

from collections import Counter
from contextlib import suppress
from math import ceil

from msgspec import json, structs

from rumpus.engine.errors import Refused
from rumpus.engine.inputs import Join
from rumpus.engine.lobby import Lobby
from rumpus.matchmaking.inputs import Format, Terms
from rumpus.matchmaking.outputs import SeatPlayers
from rumpus.runtime.hosted import Hosted, Plan


def sides(lobby: Lobby) -> int:
    """How many teams the matchmaker deals. Teams that cannot be of one size are left to the order of the seats."""
    even = lobby.teams and not any(size % lobby.teams for size in (lobby.seats, *lobby.sizes))
    return lobby.teams if even else 1


def format_of(hosted: Hosted, options: bytes) -> Format:
    lobby = hosted.definition.lobby(options)
    return Format(
        seats=max(lobby.sizes, default=lobby.seats),
        min_seats=lobby.fewest,
        teams=sides(lobby),
        late_join=lobby.late_join or lobby.start == "open",
        bots_after=lobby.bots_after if hosted.bot else None,
        sizes=lobby.sizes,
    )


def fit_terms(hosted: Hosted, terms: Terms) -> Terms:
    """The terms of a match that will become a room of this game. Refuses those that never could."""
    lobby = hosted.definition.lobby(_options_for(hosted, terms))
    teams, team_size = sides(lobby), terms.team_size or 1
    fewest = 1 if hosted.bot else lobby.fewest
    if not fewest <= terms.max_players <= lobby.seats:
        raise Refused("bad_request", f"For {hosted.name}, maxUser is from {fewest} to {lobby.seats}.")
    if teams > 1 and ceil(ceil(terms.max_players / team_size) / teams) * team_size > lobby.seats // teams:
        raise Refused(
            "bad_request", f"Teams of {team_size} do not fit {hosted.name}'s {teams} teams of {lobby.seats // teams}."
        )
    least = max(terms.min_players, fewest)
    return structs.replace(terms, game=hosted.name, hosted=True, min_players=least, sides=teams if teams > 1 else 0)


def plan_for(hosted: Hosted, order: SeatPlayers, key: str) -> Plan:
    options = _options_of(hosted, order)
    reserved = reservations(hosted, order)
    bots = len(order.places) - len(reserved)
    if order.terms is not None:
        bots = _bots_needed(hosted, hosted.definition.lobby(options), reserved)
    return Plan(game=hosted.name, options=json.decode(options), private=True, key=key, reserved=reserved, bots=bots)


def reservations(hosted: Hosted, order: SeatPlayers) -> tuple[Join, ...]:
    lobby = hosted.definition.lobby(_options_of(hosted, order))
    # A game that has no teams of its own still sees those of the match protocol.
    keep_teams = sides(lobby) > 1 or (order.terms is not None and not lobby.teams)
    return tuple(
        Join(name=place.who.name, account=place.who.account, team=place.team if keep_teams else None)
        for place in order.places
        if place.who
    )


def _bots_needed(hosted: Hosted, lobby: Lobby, reserved: tuple[Join, ...]) -> int:
    players = len(reserved)
    if hosted.bot is None:
        if (size := lobby.size_for(players)) != players:
            raise Refused("too_few_players", f"{hosted.name} needs {size} players, and the match has {players}.")
        return 0
    largest = max(Counter(each.team for each in reserved).values())
    return lobby.size_for(max(players, sides(lobby) * largest)) - players


def _options_of(hosted: Hosted, order: SeatPlayers) -> bytes:
    return order.options.encode() if order.terms is None else _options_for(hosted, order.terms)


def _options_for(hosted: Hosted, terms: Terms) -> bytes:
    """A match's `map` and `maxUser` become the options `map` and `seats`, in a game that has them."""
    known = json.decode(hosted.options({}))
    chosen: dict[str, object] = {"map": terms.map} if terms.map and "map" in known else {}
    if "seats" in known:
        with suppress(Refused):
            return hosted.options(chosen | {"seats": terms.max_players})
    return hosted.options(chosen)
