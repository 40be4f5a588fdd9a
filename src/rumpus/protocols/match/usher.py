"""The matchmaker's half that runs with a room."""

from msgspec import Struct, structs

from rumpus.engine import inputs
from rumpus.engine.errors import Refused
from rumpus.engine.events import Event, Left
from rumpus.engine.seating import admits
from rumpus.engine.state import LOBBY
from rumpus.matchmaking.inputs import Vacancies
from rumpus.protocols.match.fitting import sides
from rumpus.protocols.render import Render
from rumpus.runtime.host import Host
from rumpus.runtime.hosted import Seat
from rumpus.runtime.peer import Link
from rumpus.wire import Message


class Memory(Struct):
    """Empty. Having one brings the usher back with its room after a restart."""


class Usher(Render):
    keeps_awake = False

    __slots__ = ("_reported", "_revision")

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.memory = Memory()
        self._revision = -1
        self._reported: tuple[int, ...] | None = None

    def attend(self, link: Link, _: None) -> None:
        """Only brings the usher into the room, to deal with players who never come."""

    def watch(self, link: Link, _: None) -> None:
        self.attach(link)
        self._report_afresh()

    def forget(self, link: Link, _: None) -> None:
        self.detach(link)

    def reserve(self, link: Link, latecomers: list[inputs.Join]) -> list[Seat]:
        """All of these seats, or none."""
        # The matchmaker has already counted these seats as taken, whatever comes of it.
        self._report_afresh()
        if sum(self._free()) < len(latecomers):
            raise Refused("full", "The room takes no more players.")
        seats: list[Seat] = []
        try:
            for latecomer in latecomers:
                player = self.step(structs.replace(latecomer, reserved=True))
                seats.append(self._host.rooms.seat(self._host, player))
        except Exception:
            self.give_up(link, [seat.id for seat in seats])
            # The game said no. Offering the seats again before something changes would bring the same players back.
            self._revision = self._host.machine.core.revision
            raise
        return seats

    def give_up(self, link: Link, players: list[int]) -> None:
        for player in players:
            if self.room.player(player) is not None:
                self.leave(player)

    def on_event(self, event: Event) -> None:
        """A match that has lost a player before its start gets a bot, or else ends so that the rest can look again."""
        core = self._host.machine.core
        if not (isinstance(event.data, Left) and core.state.matched and core.state.phase == LOBBY):
            return
        lobby, seated = core.lobby, len(core.state.players)
        missing = lobby.size_for(seated) - seated
        if core.state.has_bot and (lobby.fill_with_bots or lobby.bots_after is not None):
            for _ in range(missing):
                self._host.insist(inputs.AddBot(None))
        elif missing:
            self._host.insist(inputs.Close(None))

    def on_flush(self) -> None:
        revision = self._host.machine.core.revision
        if self.links and revision != self._revision:
            self._revision = revision
            if (free := self._free()) != self._reported:
                self._reported = free
                self.send(Message.plain(Vacancies(self.room.code, free)))

    def _report_afresh(self) -> None:
        self._revision, self._reported = -1, None

    def _free(self) -> tuple[int, ...]:
        core = self._host.machine.core
        teams = sides(core.lobby)
        if core.state.locked or not admits(core):
            return (0,) * teams
        taken = [player.seat % teams for player in core.state.players]
        return tuple(core.lobby.seats // teams - taken.count(team) for team in range(teams))
