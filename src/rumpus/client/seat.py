"""A place in a room, and all that it can see."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from msgspec import Raw, Struct, json

from rumpus.client.line import DISCONNECTED, Answer, Line, accepted
from rumpus.engine.errors import Refused
from rumpus.engine.patches import apply_patch
from rumpus.engine.state import NOT_IN_PLAY

T = TypeVar("T")

_MOST_PENDING = 256
_MOST_EVENTS = 10_000


class Event(Struct, frozen=True):
    name: str
    data: Any
    seat: int | None = None


class Seat:
    """Views are JSON's dicts and lists, which patches change in place."""

    def __init__(self, code: str, token: str) -> None:
        self.code = code
        self.token = token
        self.ended: str | None = None
        """Why the room is over for this client, once it is."""
        self.events: deque[Event] = deque(maxlen=_MOST_EVENTS)
        """Those not yet taken. Once it is full, the oldest go."""
        self.seq: int | None = None
        """The number of the last message, once there is a view."""
        self._view: dict[str, Any] = {}
        self._line: Line | None = None
        self._made = 0
        self._pending: dict[int, tuple[object, asyncio.Future[Answer]]] = {}
        self._news = asyncio.Event()

    @property
    def public(self) -> Any:
        return self._view["public"]

    @property
    def private(self) -> Any:
        return self._view["private"]

    @property
    def info(self) -> Any:
        return self._view["room"]

    @property
    def time(self) -> float:
        """The room's clock when the view last changed."""
        return float(self._view["now"])

    @property
    def me(self) -> Any:
        """This client's player, or None for a spectator."""
        return next((player for player in self.info["players"] if player["id"] == self._view["me"]), None)

    @property
    def playing(self) -> bool:
        return self.info["phase"] not in NOT_IN_PLAY

    @property
    def online(self) -> bool:
        return self._line is not None and not self._line.closed.is_set()

    async def act(self, action: Callable[..., object] | str, /, **args: object) -> Any:
        """Applies an action once, however often the connection drops. Gives its result, or raises Refused."""
        self._require_seat()
        if len(self._pending) >= _MOST_PENDING:
            raise Refused("too_many_pending", f"{_MOST_PENDING} actions are waiting for the server already.")
        name, n = action if isinstance(action, str) else action.__name__, self._made + 1
        answer: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()
        self._pending[n] = {"name": name, "args": Raw(json.encode(args)), "n": n}, answer
        self._made = n
        self._transmit(n)
        return accepted(await answer).get("result")

    async def request(self, event: str, /, **argument: object) -> Answer:
        """`ready`, `start`, `add_bot`, `rematch`, `sit`, `kick`, `lock`, `chat` or `time`."""
        await self.until(lambda: self.online)
        assert self._line is not None
        return accepted(await self._line.ask(event, argument))

    async def leave(self) -> None:
        """Gives the seat up for good."""
        while self.ended is None:
            try:
                await self.request("leave")
                self._end("left")
            except Refused as refusal:
                if refusal.code not in (DISCONNECTED, "ended"):
                    raise

    async def until(self, condition: Callable[[], T]) -> T:
        """Waits until the condition gives something true. Raises Refused if the room ends first."""
        while not (found := condition()):
            self._require_seat()
            await self._news.wait()
        return found

    async def next_event(self, name: str | None = None) -> Event:
        """Takes the oldest event, or the oldest of this name, and waits for one if need be."""
        event = await self.until(lambda: next((it for it in self.events if name in (None, it.name)), None))
        assert event is not None
        self.events.remove(event)
        return event

    def _attach(self, line: Line) -> None:
        self._line = line
        for n in list(self._pending):
            self._transmit(n)
        self._wake()

    def _receive(self, name: str, data: Any) -> None:
        if name == "view":
            self._view, self.seq, self._made = data, data["seq"], max(self._made, data["n"])
        elif self.seq is not None:
            self.seq += 1
            if name == "patch":
                apply_patch(self._view, data)
            else:
                self.events.append(Event(data["name"], data["data"], data.get("seat")))
        self._wake()

    def _end(self, reason: str, *, answers_follow: bool = False) -> None:
        """An action that closes its room is answered only after the news of that."""
        waiting = answers_follow and self.online
        self.ended, self._line = self.ended or reason, None
        for n in () if waiting else list(self._pending):
            self._settle(n, {"ok": False})
        self._wake()

    @property
    def _farewell(self) -> str:
        return f"You are no longer in the room {self.code}: {self.ended}."

    def _require_seat(self) -> None:
        if self.ended is not None:
            raise Refused("ended", self._farewell)

    def _transmit(self, n: int) -> None:
        if self._line is not None:
            self._line.send("act", self._pending[n][0], lambda answer: self._settle(n, answer))

    def _settle(self, n: int, answer: Answer) -> None:
        if self.ended is not None and not answer["ok"]:
            answer = {"ok": False, "code": "ended", "message": self._farewell}
        if answer.get("code") != DISCONNECTED and n in self._pending:
            _, future = self._pending.pop(n)
            if not future.done():
                future.set_result(answer)

    def _wake(self) -> None:
        self._news.set()
        self._news.clear()
