import math
from functools import cached_property
from typing import Annotated

from rumpus import Game, Lobby, Meta, Player, Room, Struct, action

SIZE, SIGHT, SPEED, REACH = 2000, 400, 200, 30

Direction = Annotated[float, Meta(ge=-1, le=1)]


class Blob(Struct):
    x: int
    y: int
    dx: float = 0
    dy: float = 0
    tags: int = 0


class Leaders(Struct):
    tags: list[tuple[int, int]]


class Arena(Game):
    """Drop in, tag whoever is near, and see only what is around you."""

    lobby = Lobby(seats=50, start="open", grace=10)
    tick_rate = 20
    blobs: dict[int, Blob] = {}

    @cached_property
    def grid(self) -> dict[tuple[int, int], list[int]]:
        cells: dict[tuple[int, int], list[int]] = {}
        for who, blob in self.blobs.items():
            cells.setdefault((blob.x // SIGHT, blob.y // SIGHT), []).append(who)
        return cells

    def near(self, me: Blob, distance: int) -> dict[int, Blob]:
        cells = [(me.x // SIGHT + i, me.y // SIGHT + j) for i in (-1, 0, 1) for j in (-1, 0, 1)]
        around = {who: self.blobs[who] for cell in cells for who in self.grid.get(cell, ())}
        return {who: blob for who, blob in around.items() if math.hypot(blob.x - me.x, blob.y - me.y) <= distance}

    def spawn(self, room: Room, who: int, tags: int = 0) -> None:
        self.blobs[who] = Blob(room.random.randrange(SIZE), room.random.randrange(SIZE), tags=tags)
        self.clear_cached()

    def on_join(self, room: Room, player: Player) -> None:
        self.spawn(room, player.id)

    def on_leave(self, room: Room, player: Player) -> None:
        del self.blobs[player.id]
        self.clear_cached()

    @action
    def steer(self, room: Room, player: Player, dx: Direction, dy: Direction) -> None:
        blob, length = self.blobs[player.id], max(1, math.hypot(dx, dy))
        blob.dx, blob.dy = dx / length, dy / length

    @action
    def tag(self, room: Room, player: Player) -> int:
        me = self.blobs[player.id]
        caught = {who: blob for who, blob in self.near(me, REACH).items() if who != player.id}
        for who, blob in caught.items():
            self.spawn(room, who, blob.tags)
        me.tags += len(caught)
        return len(caught)

    def on_tick(self, room: Room, dt: float) -> None:
        for blob in self.blobs.values():
            blob.x = min(max(blob.x + round(blob.dx * SPEED * dt), 0), SIZE)
            blob.y = min(max(blob.y + round(blob.dy * SPEED * dt), 0), SIZE)
        self.clear_cached()

    def view(self, room: Room) -> Leaders:
        return Leaders(sorted(((who, blob.tags) for who, blob in self.blobs.items()), key=lambda row: -row[1])[:5])

    def private_view(self, room: Room, player: Player) -> dict[int, tuple[int, int]]:
        return {who: (blob.x, blob.y) for who, blob in self.near(self.blobs[player.id], SIGHT).items()}
