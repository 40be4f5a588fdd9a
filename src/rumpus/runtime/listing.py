"""Keeps one room's entry and keys in the directory up to date."""

from rumpus.engine.core import Core
from rumpus.engine.seating import admits
from rumpus.runtime.hosted import options_digest
from rumpus.store.directory import Listing, LocalDirectory


def account_key(account: int) -> str:
    """Leads to every room in which this account has a seat."""
    return f"account:{account}"


class Presence:
    __slots__ = ("_core", "_directory", "_game", "_withdrawn", "changed", "keys", "listing", "own_keys", "promised")

    def __init__(self, directory: LocalDirectory, game: str, core: Core) -> None:
        self._directory = directory
        self._game = game
        self._core = core
        self.listing: Listing | None = None
        self.keys: tuple[str, ...] = ()
        self.changed = True
        """Whether the journal has yet to hear of the listing or the keys."""
        self._withdrawn = False
        self.own_keys: list[str] | None = None
        """The keys that adapters gave the room."""
        self.promised = False
        """Whether its first seat is for the connection that asked for it, which may be in another process."""

    def bind(self, key: str) -> None:
        key.encode()  # A key that cannot be stored must fail here, and not in a commit that other rooms share.
        self.own_keys = [*(other for other in self.own_keys or () if other != key), key]
        self.publish()

    def unbind(self, key: str) -> None:
        self.own_keys = [other for other in self.own_keys or () if other != key]
        self.publish()

    def publish(self) -> None:
        if self._withdrawn:
            return
        core = self._core
        state, host = core.state, core.room.host
        listing = Listing(
            room=state.code,
            game=self._game,
            phase=state.phase,
            players=len(state.players),
            seats=core.lobby.seats,
            host=None if host is None else host.name,
            open=len(state.players) < core.lobby.seats and admits(core) and not state.locked,
            password=bool(state.password),
            # An adapter's room that has only listeners is no place to send a stranger.
            private=state.private or ((self.promised or bool(self.own_keys)) and not core.members),
            options=options_digest(state.options),
        )
        self.promised = self.promised and not core.members
        if listing != self.listing:
            self.listing, self.changed = listing, True
            self._directory.publish(listing)
        accounts = {account_key(player.account) for player in state.players if player.account is not None}
        keys = accounts.union(self.own_keys or ())
        if keys != (had := set(self.keys)):
            self.keys, self.changed = tuple(sorted(keys)), True
            self._directory.rekey(state.code, keys - had, had - keys)

    def withdraw(self) -> None:
        """Nothing leads to the room any more."""
        self.unload()
        if self.listing is not None:
            self.listing, self.keys, self.changed = None, (), True

    def unload(self) -> None:
        """From now on only the journal leads to the room."""
        if not self._withdrawn:
            self._withdrawn = True
            self._directory.rekey(self._core.state.code, (), self.keys)
            self._directory.withdraw(self._core.state.code)
