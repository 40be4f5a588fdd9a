"""The one way between a connection and the matchmaker, which may be in another process.

Inputs go in through `submit`, in each connection's order, and notices come back through `deliver`. Both are tagged
Structs that msgspec can encode, and they name a connection only by its id.
"""

import secrets
from collections.abc import Callable
from itertools import count

from rumpus.matchmaking.inputs import Input
from rumpus.matchmaking.outputs import Notice


class Lines:
    """This process's connections that have spoken to the matchmaker."""

    def __init__(self, submit: Callable[[Input], None], node: str = "") -> None:
        """Every id is `NODE.SOMETHING`, and no other process or later start gives out the same one."""
        self.submit = submit
        self._prefix = f"{node or 'n'}.{secrets.token_hex(4)}"
        self._serials = count(1)
        self._listeners: dict[str, tuple[Callable[[Notice], None], Callable[[], None]]] = {}

    def __len__(self) -> int:
        return len(self._listeners)

    def open(self, listener: Callable[[Notice], None], cut: Callable[[], None] = lambda: None) -> str:
        """`cut` is called if the matchmaker is lost."""
        line = f"{self._prefix}{next(self._serials):x}"
        self._listeners[line] = listener, cut
        return line

    def close(self, line: str) -> None:
        del self._listeners[line]

    def deliver(self, notice: Notice) -> None:
        """Ids that are closed, or another process's, are passed over."""
        for line in notice.to:
            if found := self._listeners.get(line):
                found[0](notice)

    def cut_all(self) -> None:
        for _, cut in list(self._listeners.values()):
            cut()


def node_of(line: str) -> str:
    return line.partition(".")[0]
