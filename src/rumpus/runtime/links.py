"""Which connections are in a room, and which seats they hold."""

from rumpus.runtime.outbox import Outbox
from rumpus.runtime.peer import Link, Peer


class Links:
    __slots__ = ("_code", "_outbox", "by_peer", "by_player")

    def __init__(self, code: str, outbox: Outbox) -> None:
        self._code = code
        self._outbox = outbox
        self.by_peer: dict[Peer, Link] = {}
        self.by_player: dict[int, Link] = {}

    def attach(self, link: Link) -> None:
        if link.peer not in self.by_peer:
            self.by_peer[link.peer] = link
            link.renderer.links[link] = None
            link.renderer.everyone = None
            self._outbox.post(link.peer.attached, self._code)

    def detach(self, link: Link, reason: str) -> tuple[int, ...]:
        """Gives the players that it held."""
        if self.by_peer.get(link.peer) is not link:
            return ()
        del self.by_peer[link.peer], link.renderer.links[link]
        link.renderer.everyone = None
        self._outbox.post(link.peer.detached, self._code)
        link.renderer.on_detach(link, reason)
        held, link.players = link.players, ()
        for player in held:
            del self.by_player[player]
        return held

    def seat(self, link: Link, player: int) -> None:
        if self.by_player.get(player) is not link:
            self.unseat(player, "replaced")
            self.attach(link)
            self.by_player[player] = link
            link.players += (player,)

    def unseat(self, player: int, reason: str) -> None:
        if link := self.by_player.pop(player, None):
            link.players = tuple(other for other in link.players if other != player)
            link.renderer.on_unseat(link, player, reason)
