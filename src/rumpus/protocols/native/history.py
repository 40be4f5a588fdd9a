"""The messages that a room has sent lately, so that a client that drops gets exactly what it missed."""

_MESSAGES = 1024
_BYTES = 512 * 1024


class History:
    """Each player counts the messages that reach them, so a broadcast needs no number in it."""

    __slots__ = ("_bytes", "_entries", "_first", "_own", "_shared")

    def __init__(self, start: int) -> None:
        self._entries: list[bytes | tuple[bytes | None, dict[int, bytes]]] = []
        self._bytes = 0
        self._shared = start
        self._own: dict[int, int] = {}
        """How many messages each player has had in places where the others had none."""
        self._first: dict[int, int] = {}

    def __contains__(self, player: int) -> bool:
        return player in self._own

    def add(self, body: bytes) -> None:
        self._shared += 1
        self._entries.append(body)
        self._bytes += len(body)
        if self._bytes > _BYTES or len(self._entries) > _MESSAGES:
            self._trim()

    def add_own(self, bodies: dict[int, bytes], others: bytes | None = None) -> None:
        """A message for each of some players, and perhaps one for everyone else."""
        if others is None:
            for player in bodies:
                self._own[player] += 1
        else:
            self._shared += 1
        entry = others, bodies
        self._entries.append(entry)
        self._bytes += _size(entry)
        if self._bytes > _BYTES or len(self._entries) > _MESSAGES:
            self._trim()

    def restart(self, player: int) -> int:
        """The number of a whole view for this player, who can then not ask for anything earlier."""
        seq = self._first[player] = self._shared + self._own.setdefault(player, 0)
        return seq

    def skip(self, player: int) -> None:
        """Counts a change that only the coming view holds, so that no earlier number leads past it."""
        self._own[player] += 1

    def forget(self, player: int) -> None:
        self._own.pop(player, None)
        self._first.pop(player, None)

    def since(self, player: int, seq: int) -> list[bytes] | None:
        """What the player was sent after `seq`, or None if that is not all here."""
        if player not in self._own or not self._first[player] <= seq <= self._shared + self._own[player]:
            return None
        wanted = self._shared + self._own[player] - seq
        missed: list[bytes] = []
        for entry in reversed(self._entries):
            if len(missed) == wanted:
                break
            body = entry if isinstance(entry, bytes) else entry[1].get(player, entry[0])
            if body is not None:
                missed.append(body)
        return missed[::-1] if len(missed) == wanted else None

    def _trim(self) -> None:
        while self._bytes > _BYTES or len(self._entries) > _MESSAGES:
            half = (len(self._entries) + 1) // 2
            self._bytes -= sum(map(_size, self._entries[:half]))
            del self._entries[:half]


def _size(entry: bytes | tuple[bytes | None, dict[int, bytes]]) -> int:
    return len(entry) if isinstance(entry, bytes) else len(entry[0] or b"") + sum(map(len, entry[1].values()))
