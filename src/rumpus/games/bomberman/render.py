"""Bomberman's own protocol, with the room: who is here, who is ready, and what each client has been told."""

from rumpus import Player, Refused, Struct
from rumpus.adapter import Event, Host, Link, Message, Render, inputs, notices
from rumpus.games.bomberman import objects
from rumpus.games.bomberman.pieces import View
from rumpus.games.bomberman.rules import Bomberman

BOT = -1
_NO_MARKUP = str.maketrans("", "", "<>")


class State(Struct, rename="camel"):
    """What a client says of itself. A flag that it leaves out stays as it was."""

    is_ready: bool | None = None
    content_loaded: bool | None = None


class Memory(Struct):
    states: dict[int, tuple[bool, bool]] = {}
    """Whether each player on this protocol is ready, and is loaded."""
    bots: bool = False


class Client(Struct):
    users: dict[int, int] = {}
    """The user id of each player that it was told of and has not seen leave."""
    has_tiles: bool = False


class Clients(Render):
    game = Bomberman
    memory: Memory

    __slots__ = ("_clients", "_leaving", "_objects")

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.memory = Memory()
        self._clients: dict[Link, Client] = {}
        self._leaving: list[int] = []
        self._objects: objects.Objects | None = None
        """None until a client has been shown the game in play."""

    # What clients ask

    def enter(self, link: Link, _: None) -> None:
        own = self._seat_of(link)
        # The others catch up first, so that the newcomer is not sent changes to a world that it has not seen.
        self.on_flush()
        self._welcome(link, self.join(link, None) if own is None else self.take(link, own.id))

    def come_back(self, link: Link, _: None) -> None:
        own = self._seat_of(link)
        view: View = self.view
        if own is None or self.result or any(b.player == own.id and b.died_at is not None for b in view.bombers):
            raise Refused("seat_gone", "Your game in that room is over.")
        self.enter(link, None)

    def set_state(self, link: Link, state: State) -> None:
        player = self.player(link)
        if self.room.phase == "lobby":
            ready, loaded = self._state_of(player)
            self.memory.states[player.id] = (
                ready if state.is_ready is None else state.is_ready,
                loaded if state.content_loaded is None else state.content_loaded,
            )
            self._tell_state(player)
            self._get_going()

    def set_bots(self, link: Link, value: bool) -> None:
        self.player(link)
        if self.room.phase == "lobby":
            self.memory.bots = value
            self.send(Message.plain({"type": "enable_bots", "value": value}))
            self._get_going()

    def say(self, link: Link, text: str) -> None:
        self.chat(self.player(link).id, text)

    def steer(self, link: Link, direction: tuple[int, int]) -> None:
        self.act(self.player(link).id, Bomberman.steer, dx=direction[0], dy=direction[1])
        self._report(link)

    def walk_to(self, link: Link, point: tuple[float, float]) -> None:
        self.act(self.player(link).id, Bomberman.walk_to, x=point[0], y=point[1])
        self._report(link)

    def bomb(self, link: Link, _: None) -> None:
        self.act(self.player(link).id, Bomberman.bomb)

    # What happens in the room

    def on_event(self, event: Event) -> None:
        if event.encoded is None:
            self._forget_the_gone()
        match event.data:
            case notices.Chatted(id=speaker, text=text):
                self._tell_of(speaker, "user_id", {"type": "chat_message", "text": text})
            case notices.Joined(player) | notices.Returned(player) if player.seat >= 0:
                self._introduce(player, list(self._clients))
            case notices.Dropped(player):
                self._part(player, list(self._clients))
                if player.id in self._leaving:
                    self._leaving.remove(player.id)
                    self.leave(player.id)
            case notices.Left(player):
                self._part(player, list(self._clients))
            case notices.Readied(player) if player.id not in self.memory.states and self._objects is None:
                self._tell_state(player)
            case notices.Started():
                self._show_game(list(self._clients))
            case notices.Finished():
                self.on_flush()
                self._show_result(list(self._clients))
        if event.encoded is None:
            self._get_going()

    def on_flush(self) -> None:
        if self._objects is not None:
            for message in self._objects.changes(self.view):
                self.send(message)

    def on_detach(self, link: Link, reason: str) -> None:
        self._clients.pop(link, None)
        if not self._clients:
            self._objects = None
        if reason != "disconnected":
            self.hang_up(link)
        elif not self.room.playing:
            # Outside play this protocol keeps no seat for a closed socket.
            self._leaving += link.players

    # The lobby

    def _welcome(self, link: Link, player: Player) -> None:
        self._clients[link] = Client()
        self.memory.states.setdefault(player.id, (player.ready, player.ready))
        for other in self.room.players:
            if other != player and other.connected:
                self._introduce(other, [link])
        self._introduce(player, list(self._clients))
        if self.room.phase != "lobby":
            self._show_game([link])
            self._show_result([link])
        elif self.memory.bots:
            self.send(Message.plain({"type": "enable_bots", "value": True}), link)
        self._get_going()

    def _forget_the_gone(self) -> None:
        """Forgets the players who have left, or have taken their seat up on another protocol."""
        memory = self.memory
        ours = [player.id for player in self.room.players if not player.connected or self.link_of(player.id)]
        memory.states = {player: state for player, state in memory.states.items() if player in ours}
        memory.bots &= bool(memory.states)

    def _get_going(self) -> None:
        """Sends the tiles once all are loaded, and passes readiness on to the room, which decides when to start."""
        room, memory = self.room, self.memory
        if room.phase != "lobby" or not memory.states:
            return
        if all(self._state_of(player)[1] for player in room.players):
            self._show_tiles(list(self._clients))
        if memory.bots:
            # Otherwise the room would start, short of bots, the moment that it had two players who were ready.
            self._set_ready(dict.fromkeys(memory.states, False))
            if not all(player.connected and all(self._state_of(player)) for player in room.players):
                return
            while room.phase == "lobby" and len(room.players) < room.lobby.seats:
                self.step(inputs.AddBot(None))
        self._set_ready({player: all(state) for player, state in memory.states.items()})

    def _set_ready(self, wanted: dict[int, bool]) -> None:
        for player in list(self.room.players):
            if self.room.phase == "lobby" and wanted.get(player.id, player.ready) != player.ready:
                self.step(inputs.Ready(player.id, wanted[player.id]))

    def _state_of(self, player: Player) -> tuple[bool, bool]:
        return self.memory.states.get(player.id) or (player.ready, True)

    def _seat_of(self, link: Link) -> Player | None:
        user = link.peer.user
        return next((player for player in self.room.players if user and player.account == user.id), None)

    # Telling clients

    def _introduce(self, player: Player, links: list[Link]) -> None:
        strangers = [link for link in links if player.id not in self._clients[link].users]
        if player.is_bot or not strangers:
            return
        user, user_id = self.user_of(player.id), _user_id(player.id, player.account)
        for link in strangers:
            self._clients[link].users[player.id] = user_id
        ready, loaded = self._state_of(player)
        joined = {
            "type": "user_joined",
            "id": user_id,
            "isReady": ready,
            "contentLoaded": loaded,
            "name": player.name.translate(_NO_MARKUP),
            "score": user.score if user else 0,
            "userpic_path": user.userpic_path if user else None,
        }
        self.send(Message.plain(joined), strangers)

    def _part(self, player: Player, links: list[Link]) -> None:
        for link in links:
            if (user := self._clients[link].users.pop(player.id, None)) is not None:
                self.send(Message.plain({"type": "user_left", "id": user}), link)

    def _tell_of(self, player: int, key: str, message: dict[str, object]) -> None:
        """Sends a message about a player to the clients that know of them."""
        for link, client in self._clients.items():
            if player in client.users:
                self.send(Message.plain(message | {key: client.users[player]}), link)

    def _tell_state(self, player: Player) -> None:
        ready, loaded = self._state_of(player)
        self._tell_of(player.id, "id", {"type": "user_state_changed", "isReady": ready, "contentLoaded": loaded})

    def _show_tiles(self, links: list[Link]) -> None:
        if links := [link for link in links if not self._clients[link].has_tiles]:
            for message in objects.tile_spawns(self.view):
                self.send(message, links)
            for link in links:
                self._clients[link].has_tiles = True

    def _show_game(self, links: list[Link]) -> None:
        if not links:
            return
        view: View = self.view
        self._objects = self._objects or objects.Objects(view)
        living = [(index, self.room.player(b.player)) for index, b in enumerate(view.bombers) if b.died_at is None]
        # A bomberman whose user is away needs that user to be known, if only for a moment.
        away = [player for _, player in living if player and not player.connected]
        for player in away:
            self._introduce(player, links)
        self._show_tiles(links)
        for message in objects.other_spawns(view):
            self.send(message, links)
        for index, owner in living:
            user = BOT if owner is None or owner.is_bot else _user_id(owner.id, owner.account)
            self.send(objects.bomberman_spawn(view, index, user), links)
        size = len(view.tiles)
        self.send(Message.plain({"type": "world_created", "title": view.world, "width": size, "height": size}), links)
        for player in away:
            self._part(player, links)

    def _show_result(self, links: list[Link]) -> None:
        if self.result is not None:
            won = next((placing for placing in self.result if placing.won and not placing.is_bot), None)
            winner = None if won is None else _user_id(won.id, won.account)
            self.send(Message.plain({"type": "game_over", "winner": winner, "id": winner}), links)

    def _report(self, link: Link) -> None:
        if self._objects is not None:
            self._objects.unsettled.update(link.players)


def _user_id(player: int, account: int | None) -> int:
    """Somebody with no account, who came by another protocol, gets a number below the bots'."""
    return BOT - player if account is None else account
