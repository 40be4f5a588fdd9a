"""Wrong guesses count on every node, so that spreading them over nodes gains nothing."""

from rumpus.cluster.topics import Topics
from rumpus.protocols.guesses import Guesses


class SharedGuesses(Guesses):
    def __init__(self, per_minute: int, topics: Topics) -> None:
        super().__init__(per_minute)
        self._mesh = topics.mesh
        self._tell = topics.notice("guess", str, self._hear)

    def count(self, address: str) -> None:
        for node in (self._mesh.name, *self._mesh.others):
            self._tell(node, address)

    def _hear(self, node: str, address: str) -> None:
        super().count(address)
