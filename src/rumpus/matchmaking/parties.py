"""Parties: friends who look for a match as one."""

from msgspec import Struct

from rumpus.codes import read_code, spell_code
from rumpus.matchmaking.context import Context, Declined
from rumpus.matchmaking.inputs import CreateParty, Entrant, JoinParty
from rumpus.matchmaking.outputs import PartyChanged, PartyMember, PartyView

MAX_PARTY = 16
RETURN_SECONDS = 60.0


class Party(Struct):
    code: str
    members: list[Entrant]
    """The leader comes first."""
    queued: str | None = None
    away: Entrant | None = None
    """A leader whose connection was lost. The party waits a while for them, even if it is empty."""


class Parties:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._by_code: dict[str, Party] = {}
        self._by_player: dict[str, Party] = {}
        self._returns = context.agenda.kind(self._give_up)

    def create(self, request: CreateParty) -> str:
        self.leave(request.who.id)
        while (code := spell_code(self._context.unguessable())) in self._by_code:
            pass
        party = self._by_code[code] = Party(code, [])
        self._add(party, request.who, leads=True)
        return code

    def join(self, request: JoinParty) -> str:
        who = request.who
        party = self._by_code.get(read_code(request.code))
        if party is None:
            raise Declined("no_such_party", "No party has that code. Ask its leader for the code again.")
        if self._by_player.get(who.id) is party:
            self._announce(party)
            return party.code
        other_tabs = [member for member in party.members if who.account is not None and member.account == who.account]
        if len(party.members) - len(other_tabs) >= MAX_PARTY:
            raise Declined("party_full", f"A party has at most {MAX_PARTY} members.")
        self.leave(who.id)
        returned = party.away is not None and _is_same_person(party.away, who)
        if returned:
            party.away = None
            self._returns.cancel(party.code)
        self._add(party, who, leads=returned or any(member is party.members[0] for member in other_tabs))
        for member in other_tabs:
            self.leave(member.id)
        return party.code

    def leave(self, player: str) -> None:
        party = self._by_player.get(player)
        if party is None:
            return
        self._stop_waiting(party)
        del self._by_player[player]
        party.members = [member for member in party.members if member.id != player]
        self._context.emit(PartyChanged((player,), None))
        if party.members:
            self._announce(party)
        elif party.away is None:
            del self._by_code[party.code]

    def drop(self, player: str) -> None:
        party = self._by_player.get(player)
        if party is not None and party.members[0].id == player:
            party.away = party.away or party.members[0]
            self._returns.set(party.code, self._context.now + RETURN_SECONDS)
        self.leave(player)

    def led_by(self, who: Entrant) -> tuple[Entrant, ...]:
        """Everyone that this player's request speaks for, the player first."""
        party = self._by_player.get(who.id)
        if party is None:
            return (who,)
        if party.members[0].id != who.id:
            raise Declined("not_leader", "Only the party's leader can look for a match. Leave the party to play alone.")
        return (who, *party.members[1:])

    def is_exactly(self, players: list[str]) -> bool:
        """Whether these are one whole party, or one player who is in none."""
        party = self._by_player.get(players[0])
        return players == ([member.id for member in party.members] if party else players[:1])

    def show_queued(self, player: str, game: str | None) -> None:
        party = self._by_player.get(player)
        if party is not None and party.queued != game:
            party.queued = game
            self._announce(party)

    def _give_up(self, code: str) -> None:
        party = self._by_code[code]
        party.away = None
        if not party.members:
            del self._by_code[code]

    def _add(self, party: Party, who: Entrant, *, leads: bool) -> None:
        self._context.roster.stop_waiting(who.id, "party_changed")
        self._stop_waiting(party)
        party.members.insert(0 if leads else len(party.members), who)
        self._by_player[who.id] = party
        self._announce(party)

    def _stop_waiting(self, party: Party) -> None:
        for member in party.members:
            self._context.roster.stop_waiting(member.id, "party_changed")

    def _announce(self, party: Party) -> None:
        members = tuple(PartyMember(who.name or "Guest", index == 0) for index, who in enumerate(party.members))
        to = tuple(member.id for member in party.members)
        self._context.emit(PartyChanged(to, PartyView(party.code, members, party.queued)))


def _is_same_person(one: Entrant, other: Entrant) -> bool:
    """A guest is known only by name and address, which is enough among those who were given the code."""
    if one.account is not None:
        return one.account == other.account
    return (one.name, one.address) == (other.name, other.address)
