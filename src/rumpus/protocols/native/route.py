"""The native requests, as a connection sends them on to their room."""

from msgspec import structs

from rumpus.codes import read_code
from rumpus.engine.errors import Refused
from rumpus.protocols.native import requests
from rumpus.protocols.native.seats import Entry, Seats
from rumpus.protocols.route import Route, on
from rumpus.runtime.hosted import Plan
from rumpus.runtime.listing import account_key
from rumpus.runtime.secrets import read_token

NAMESPACE = "/rumpus"
_LISTED = 100


class Native(Route):
    namespace = NAMESPACE
    render = Seats

    __slots__ = ()

    @on("create")
    async def create(self, request: requests.Create) -> None:
        entry = self._entry(request)
        plan = Plan(game=request.game, options=request.options or {}, password=entry.password, private=request.private)
        await self.open(plan, Seats.enter, entry)

    @on("join")
    async def join(self, request: requests.Join) -> None:
        entry = self._entry(request)
        if request.room is not None:
            await self.call(read_code(request.room), Seats.enter, entry)
        elif request.game is not None:
            await self.enter_any(Plan(game=request.game, options=request.options or {}), Seats.enter, entry)
        else:
            raise Refused("bad_request", "`join` needs a `room` or a `game`.")

    @on("resume")
    async def resume(self, request: requests.Resume) -> None:
        if request.token is None and request.room is not None and self.user is not None:
            code = read_code(request.room)
        else:
            code, _ = read_token(request.token or "")
        if code != self.room:
            self._require_unseated()
        await self.call(code, Seats.resume, request)

    @on("leave")
    async def leave(self) -> None:
        await self.call(self._code(), Seats.depart, None)

    @on("act")
    def act(self, request: requests.Act) -> None:
        # This is `self.send(self._code(), Seats.perform, request)`, less two calls for the commonest message.
        code = self.rooms[0] if self.rooms else self._code()
        self.context.rooms.send(code, self, Seats, "perform", request, self.request)

    @on("start", "add_bot", "rematch")
    def command(self) -> None:
        self.send(self._code(), Seats.command, self.request.event)

    @on("ready")
    def ready(self, request: requests.Ready) -> None:
        self.send(self._code(), Seats.ready, request)

    @on("lock")
    def lock(self, request: requests.Lock) -> None:
        self.send(self._code(), Seats.lock, request)

    @on("sit")
    def sit(self, request: requests.Seat) -> None:
        self.send(self._code(), Seats.sit, request)

    @on("kick")
    def kick(self, request: requests.Kick) -> None:
        self.send(self._code(), Seats.kick, request)

    @on("chat")
    def chat(self, request: requests.Chat) -> None:
        self.send(self._code(), Seats.say, request)

    @on("time")
    def time(self) -> None:
        self.send(self._code(), Seats.tell_time, None)

    @on("list")
    async def list_rooms(self, request: requests.List) -> None:
        rooms = self.context.rooms
        game = None if request.game is None else rooms.game(request.game).name
        if not request.mine:
            found = await rooms.directory.listed(game, _LISTED)
        elif self.user is None:
            raise Refused("login_required", "Log in to list your seats.")
        else:
            found = [
                room for room in await rooms.directory.find(account_key(self.user.id)) if game in (None, room.game)
            ]
        shown = [{key: value for key, value in structs.asdict(room).items() if key != "options"} for room in found]
        self.ack({"ok": True, "rooms": shown})

    def _entry(self, request: requests.Entering) -> Entry:
        self._require_unseated()
        return Entry(structs.replace(request, password=None), self.context.rooms.secrets.digest(request.password))

    def _require_unseated(self) -> None:
        if self.rooms:
            raise Refused("already_seated", "A connection holds one seat at a time: `leave` first.")

    def _code(self) -> str:
        if not self.rooms:
            raise Refused("not_in_room", "Join a room first.")
        return self.rooms[0]
