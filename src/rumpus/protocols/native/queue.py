"""The native requests for the matchmaking queue."""

from typing import ClassVar

from rumpus.matchmaking import inputs, outputs
from rumpus.protocols.match.fitting import format_of
from rumpus.protocols.match.seeker import Named, Pending, Seeker
from rumpus.protocols.native.route import NAMESPACE
from rumpus.protocols.route import on


class Queue(Named, kw_only=True):
    game: str
    options: dict[str, object] | None = None


class NativeQueue(Seeker):
    namespace = NAMESPACE
    events: ClassVar = {
        outputs.Matched: lambda it: ("matched", {"room": it.room, "seat": it.seat, "token": it.token}),
        outputs.Withdrawn: lambda it: ("unqueued", {"reason": it.reason, "message": it.message}),
    }

    __slots__ = ()

    @on("queue")
    def queue(self, request: Queue) -> Pending:
        hosted = self.context.rooms.game(request.game)
        options = hosted.options(request.options or {})
        return self.ask(inputs.Queue, hosted.name, format_of(hosted, options), options.decode(), name=request.name)

    @on("unqueue")
    def unqueue(self) -> Pending:
        return self.ask(inputs.Unqueue)
