"""Which of this process's connections belong to which account."""

from rumpus.wire import Connection


class LoggedIn:
    def __init__(self) -> None:
        self._connections: dict[int, list[Connection]] = {}

    def add(self, account: int, connection: Connection) -> None:
        self._connections.setdefault(account, []).append(connection)

    def remove(self, account: int, connection: Connection) -> None:
        self._connections[account].remove(connection)
        if not self._connections[account]:
            del self._connections[account]

    def hang_up(self, account: int) -> None:
        for connection in list(self._connections.get(account, ())):
            connection.close()
