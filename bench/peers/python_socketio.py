"""The compared workloads on python-socketio, with aiohttp on uvloop. As on Socket.IO, `sync` sends only the movers."""

import asyncio
import sys
from typing import Any

import socketio
import uvloop
from aiohttp import web
from msgspec import Struct, field

from bench.games import DECK, WORLD

server = socketio.AsyncServer(async_mode="aiohttp")


class Room(Struct):
    code: str
    game: str
    seats: int
    taken: int = 0
    turn: int = 0
    scores: list[int] = field(default_factory=lambda: [0] * 6)
    ticking: asyncio.Task[None] | None = None


rooms: dict[str, Room] = {}
seats: dict[str, tuple[Room, int]] = {}


async def create(sid: str, request: dict[str, Any]) -> dict[str, object]:
    code = str(len(rooms))
    rooms[code] = Room(code, request["game"], request["options"]["seats"])
    return await join(sid, {"room": code})


async def join(sid: str, request: dict[str, Any]) -> dict[str, object]:
    room = rooms[request["room"]]
    seat = room.taken
    room.taken += 1
    seats[sid] = room, seat
    await server.enter_room(sid, room.code)
    if room.taken == room.seats and room.game in ("stream", "sync"):
        room.ticking = asyncio.create_task(tick(room))
    return {"ok": True, "room": room.code, "seat": seat}


async def send(sid: str, data: str) -> None:
    room, seat = seats[sid]
    await server.emit("message", {"data": data, "seat": seat}, to=room.code)


async def play(sid: str, stamp: str) -> None:
    room, seat = seats[sid]
    room.turn += 1
    room.scores[seat] += 1
    await server.emit("played", {"seat": seat, "card": room.turn % DECK, "stamp": stamp}, to=room.code)
    await server.emit("scored", {"scores": room.scores, "stamp": stamp}, to=room.code)
    await server.emit("next", {"turn": room.turn, "stamp": stamp}, to=room.code)


async def tick(room: Room) -> None:
    movers = [{"id": seat, "x": 100 * seat, "y": 50 * seat} for seat in range(room.seats)]
    clock = asyncio.get_running_loop().time
    due = clock()
    while True:
        due += 0.025 if room.game == "stream" else 0.05
        await asyncio.sleep(due - clock())
        for mover in movers:
            mover["x"] = (mover["x"] + 3) % WORLD
            mover["y"] = (mover["y"] + 2) % WORLD
            if room.game == "stream":
                await server.emit("moved", mover, to=room.code)
        if room.game == "sync":
            await server.emit("patch", movers, to=room.code)


if __name__ == "__main__":
    for handler in (create, join, send, play):
        server.on(handler.__name__, handler)
    app = web.Application()
    server.attach(app)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), backlog=4096, print=None, loop=uvloop.new_event_loop())
