"""What the native queue and the match protocol share: a player's line to the matchmaker, and parties."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, ClassVar

from msgspec import Meta, Struct, structs

from rumpus.engine.errors import Refused
from rumpus.matchmaking import inputs
from rumpus.matchmaking.outputs import Answer, Notice, PartyChanged
from rumpus.protocols.context import Context
from rumpus.protocols.match.lines import Lines
from rumpus.protocols.route import Route, on
from rumpus.protocols.text import read_name
from rumpus.runtime.peer import Request
from rumpus.store.accounts import User
from rumpus.wire import Connection, Message

_WRONG_GUESSES = frozenset({"no_such_party", "not_found", "wrong_password"})

Pending = Awaitable[None] | None


class Named(Struct, kw_only=True):
    name: str | None = None


class PartyJoin(Named, kw_only=True):
    code: Annotated[str, Meta(max_length=64)]


class Seeker(Route):
    events: ClassVar[dict[type[Notice], Callable[[Any], tuple[str, object]]]] = {}
    """The event and the data that each kind of notice becomes."""

    __slots__ = ("_answered", "_asked", "_who")

    def __init__(self, context: Context, connection: Connection, user: User | None) -> None:
        super().__init__(context, connection, user)
        self._who: inputs.Entrant | None = None
        self._asked = False
        self._answered: asyncio.Future[None] | None = None

    @on("party_create")
    def party_create(self, request: Named) -> Pending:
        return self.ask(inputs.CreateParty, name=request.name)

    @on("party_join")
    def party_join(self, request: PartyJoin) -> Pending:
        self._check_guesses()
        return self.ask(inputs.JoinParty, request.code, name=request.name)

    @on("party_leave")
    def party_leave(self) -> Pending:
        return self.ask(inputs.LeaveParty)

    def ask(self, kind: Callable[..., inputs.Request], *args: object, name: str | None = None) -> Pending:
        """Sends the message being handled on to the matchmaker. A name, once given, stays with the connection.

        If the answer takes time, later messages wait for it, so that answers keep their order and guesses are counted.
        """
        lines, user = self.context.shared(Lines), self.user
        if self._who is None:
            line = lines.open(self._hear, self._lost)
            self._who = inputs.Entrant(
                line, user.login if user else "", user.id if user else None, self.limited_address
            )
        if name and name.strip():
            self._who = structs.replace(self._who, name=read_name(name, self.context.rooms.limits.name_length))
        self._asked, self._answered = True, None
        lines.submit(kind(*args, who=self._who, event=self.request.event, ack=self.request.ack))
        if self._asked:
            self._answered = asyncio.get_running_loop().create_future()
        return self._answered

    def on_close(self) -> None:
        if self._who is not None:
            lines = self.context.shared(Lines)
            lines.close(self._who.id)
            lines.submit(inputs.PlayerGone(self._who.id))

    def _lost(self) -> None:
        self.connection.cut()
        self._go_on()

    def _go_on(self) -> None:
        self._asked = False
        if self._answered is not None and not self._answered.done():
            self._answered.set_result(None)

    def _hear(self, notice: Notice) -> None:
        if isinstance(notice, Answer):
            self._go_on()
            self._answer(notice)
        elif isinstance(notice, PartyChanged):
            self.emit("party", notice.party)
        else:
            self.emit(*self.events[type(notice)](notice))

    def _answer(self, answer: Answer) -> None:
        if answer.refusal is not None:
            if answer.refusal in _WRONG_GUESSES and (address := self.limited_address):
                self.context.guesses.count(address)
            self.refused(Request(answer.event, answer.ack), Refused(answer.refusal, answer.message))
        elif answer.ack is not None:
            self.deliver(Message.reply(answer.ack, {"ok": True} | ({"code": answer.party} if answer.party else {})))
