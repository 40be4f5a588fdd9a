"""What card table clients receive: the room's updates, then each player's data and the game's."""

from typing import ClassVar

from msgspec import Struct

from rumpus.engine import events
from rumpus.engine.events import Event
from rumpus.engine.state import NO_SEAT, Player
from rumpus.protocols.cards.errors import UPDATES
from rumpus.protocols.cards.names import shown
from rumpus.protocols.render import Render
from rumpus.runtime.host import Host
from rumpus.runtime.peer import Link
from rumpus.wire import Message

_LOG_LINES = 200


class Memory(Struct):
    logs: list[str] = []
    players: dict[str, int] = {}
    """The player that each pid's key stands for."""


class CardFeed(Render):
    fleeting: ClassVar[tuple[str, ...]] = ()
    """Kinds of log line of which only the latest few are shown."""
    fleeting_shown: ClassVar[int] = 3

    memory: Memory

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.memory = Memory()
        self._pids: dict[int, str] = {}
        """Never saved: after a restart each comes back with its owner."""
        self._owed: set[Link] = set()
        """Links that get the data even if it has not changed."""
        self._number = -1
        self._sent: dict[int | None, bytes] = {}
        self._log_arrivals()

    # For each game to write

    def hand(self, player: Player) -> list[str]:
        """The player's cards, from their private view. Only they are sent it."""
        raise NotImplementedError

    def count(self, player: Player) -> int:
        """How many cards everyone is told that the player has."""
        return len(self.hand(player))

    def score(self, player: Player) -> float:
        return 0

    def turn(self) -> int | None:
        """The seat whose turn it is, or None before the start."""
        raise NotImplementedError

    def describe(self, event: object) -> None:
        """An event that the game has emitted to everyone: the moment to `log` it."""

    # For each game to call

    def log(self, kind: str, *parts: str) -> None:
        logs = self.memory.logs
        logs.append(":".join((kind, *parts)))
        fleeting = [index for index, line in enumerate(logs) if line.partition(":")[0] in self.fleeting]
        if len(fleeting) > self.fleeting_shown:
            del logs[fleeting[0]]
        del logs[:-_LOG_LINES]

    def name_at(self, seat: int) -> str:
        player = self.room.at(seat)
        return "" if player is None else shown(player)

    # Following the room

    def on_event(self, event: Event) -> None:
        match event.data:
            case events.Joined(player) if player.seat != NO_SEAT:
                if self.memory.logs:
                    self._announce("JOIN", player)
                else:
                    self.log("CREATE", shown(player))
            case events.Left(player) if player.seat != NO_SEAT:
                self._announce("LEAVE", player)
                self._forget(player.id)
            case events.Started():
                self.log("START")
                self.update("START")
            case events.Finished(placings):
                winners = sorted(placing.seat for placing in placings if placing.won)
                self.log("WINNER", "/".join(map(self.name_at, winners)))
            case events.Reset():
                self._log_arrivals()
            case events.Closed():
                self.update("DESTROY")
            case events.Chatted(_, seat, name, text):
                seated = None if seat is None else self.room.at(seat)
                speaker = {"name": name, "position": None} if seated is None else listed(seated)
                self.send(Message.event("chat", {"code": 200, "data": {"message": text, "player": speaker}}))
            case data if event.encoded is not None and event.to is None:
                self.describe(data)

    def on_flush(self) -> None:
        number, owed = self._host.machine.core.state.number, self._owed
        if not self.links or (number == self._number and not owed):
            owed.clear()
            return
        self._number, self._owed = number, set()
        game = self._data("game-data", "GAME", self.game_data())
        changed = self._is_news(None, game)
        told = []
        for link in self.links:
            own = {player: self._data("player-data", "PLAYER", self.player_data(player)) for player in link.players}
            news = [self._is_news(player, message) for player, message in own.items()]
            if changed or any(news) or link in owed:
                told.append(link)
                for message in own.values():
                    self.send(message, link)
        self.send(game, told)

    # Messages

    @property
    def code(self) -> str:
        return f"{self._host.hosted.name}:{self.room.code}"

    def update(self, kind: str, to: Link | None = None, **fields: object) -> None:
        self.send(Message.event(UPDATES, {"code": 200, "type": kind, **fields}), to)

    def game_data(self) -> dict[str, object]:
        room, turn = self.room, self.turn()
        host = room.host
        return {
            "id": self._host.machine.core.state.uid,
            "code": self.code,
            "logs": self.memory.logs,
            "minPlayers": room.lobby.fewest,
            "isActive": room.playing,
            "owner": None if host is None else position(host),
            **({} if turn is None else {"currentTurn": turn + 1}),
            "players": [listed(p) | {"score": self.score(p), "count": self.count(p)} for p in room.players],
        }

    def player_data(self, player_id: int) -> dict[str, object]:
        player = self._host.machine.core.members[player_id]
        return {"id": self._pids[player_id], **listed(player), "hand": self.hand(player), "score": self.score(player)}

    def _data(self, channel: str, kind: str, data: object) -> Message:
        return Message.event(channel, {"type": kind, "data": data})

    def _is_news(self, subject: int | None, message: Message) -> bool:
        before, self._sent[subject] = self._sent.get(subject), message.body
        return before != message.body

    def _announce(self, kind: str, player: Player) -> None:
        self.log(kind, shown(player))
        self.update(kind, pname=shown(player), position=position(player))

    def _log_arrivals(self) -> None:
        """Starts the log of a room that began on another protocol, or that has begun again."""
        self.memory.logs = []
        for player in sorted(self.room.players, key=lambda player: player.id):
            self.log("JOIN" if self.memory.logs else "CREATE", shown(player))

    def _forget(self, player: int) -> None:
        self._pids.pop(player, None)
        self._sent.pop(player, None)
        for key in [key for key, holder in self.memory.players.items() if holder == player]:
            del self.memory.players[key]
            self.unbind(key)


def position(player: Player) -> int | None:
    return None if player.seat == NO_SEAT else player.seat + 1


def listed(player: Player) -> dict[str, object]:
    return {"name": shown(player), "position": position(player)}
