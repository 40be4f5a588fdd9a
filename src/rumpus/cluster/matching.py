"""Joins every node's connections to the one matchmaker, which the leader runs."""

from collections import defaultdict
from collections.abc import Callable
from functools import reduce
from operator import or_

from rumpus.cluster.mesh import Line
from rumpus.cluster.methods import descendants
from rumpus.cluster.topics import Topics
from rumpus.matchmaking import inputs
from rumpus.matchmaking.inputs import Input
from rumpus.matchmaking.outputs import Notice
from rumpus.protocols.match.lines import Lines, node_of


class MatchRelay:
    def __init__(self, topics: Topics, submit: Callable[[Input], None]) -> None:
        """`submit` reaches this node's own matchmaker, which stays empty until the node leads."""
        self._mesh = mesh = topics.mesh
        self._submit = submit
        self.lines = Lines(self._to_leader, mesh.name)
        self._leader: str | None = None
        """Where this node's lines lead."""
        self._farewells: defaultdict[str, dict[str, Input]] = defaultdict(dict)
        """By node and line, what to tell the matchmaker if that node is lost."""
        any_input = reduce(or_, [*descendants(inputs.Request), *descendants(inputs.News)])
        self._tell_input = topics.notice("match input", any_input, self._hear)
        self._tell_notice: Callable[[str, Notice], None] = topics.notice(
            "match notice", reduce(or_, descendants(Notice)), lambda _, notice: self.lines.deliver(notice)
        )
        mesh.when_down.append(self._on_down)

    def deliver(self, notice: Notice) -> None:
        for node in dict.fromkeys(map(node_of, notice.to)):
            if node == self._mesh.name or node in self._mesh.others:
                self._tell_notice(node, notice)

    def _to_leader(self, given: Input) -> None:
        self._leader = self._mesh.bus.leader
        self._tell_input(self._leader, given)

    def _hear(self, node: str, given: Input) -> None:
        farewells = self._farewells[node]
        match given:
            case inputs.Request():
                farewells[given.who.id] = inputs.PlayerGone(given.who.id)
            case inputs.ServerUp():
                farewells[given.server] = inputs.ServerGone(given.server)
            case inputs.PlayerGone(player=line) | inputs.ServerGone(server=line):
                farewells.pop(line, None)
        self._submit(given)

    def _on_down(self, line: Line) -> None:
        for farewell in self._farewells.pop(line.node, {}).values():
            self._submit(farewell)
        if line.node == self._leader:
            # Tickets and parties belong to connections, whose clients ask again once they are back.
            self._leader = None
            self.lines.cut_all()
