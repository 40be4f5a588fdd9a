"""The protocol's objects, each with an id, as they follow from one view to the next."""

from collections.abc import Iterator

from rumpus import Struct
from rumpus.adapter import Message
from rumpus.games.bomberman.pieces import CRATE, FLOOR, LARGEST_WORLD, WALL, Bomb, Bonus, BonusKind, Ray, Tiles, View

Thing = Bomb | Ray | Bonus

_TILE_TYPES = {WALL: "undestructible_wall", CRATE: "destructible_wall"}
_BONUS_TYPES: dict[BonusKind, str] = {
    "range": "bonus_increase_bomb_range",
    "fuse": "bonus_decrease_bomb_explosion_delay",
    "cooldown": "bonus_decrease_bomb_spawn_delay",
    "speed": "bonus_increase_speed",
    "health": "bonus_increase_max_hp",
    "bombs": "bonus_bombs_amount",
    "last_bomb": "bonus_drop_bomb_on_death",
    "shield": "bonus_invulnerability",
}


class Spawned(Struct, tag="object_spawned", gc=False):
    id: int
    object_type: str
    x: int
    y: int


class Changed(Struct, tag="object_changed", gc=False):
    id: int
    x: float
    y: float


class Destroyed(Struct, tag="object_destroyed", gc=False):
    id: int


class Objects:
    """What this room's clients have been told of the world. Ids follow from the state, so they outlast a restart."""

    def __init__(self, view: View) -> None:
        self._tick = view.tick
        self._tiles = view.tiles
        self._things: list[tuple[Thing, ...]] = [view.bombs, view.rays, view.bonuses]
        self._positions = view.positions
        self._living = {index: _id(bomber.id) for index, bomber in enumerate(view.bombers) if bomber.died_at is None}
        self.unsettled: set[int] = set()
        """The players whose place the next tick reports even if it is unchanged."""

    def changes(self, view: View) -> list[Message]:
        changes: list[Struct] = []
        if view.tick != self._tick:
            self._tick = view.tick
            self._moves(view, changes)
        if view.tiles is not self._tiles:
            changes += self._tile_changes(view.tiles)
            self._tiles = view.tiles
        things: list[tuple[Thing, ...]] = [view.bombs, view.rays, view.bonuses]
        if things != self._things:
            before, after = ({thing.id: thing for kind in all_ for thing in kind} for all_ in (self._things, things))
            changes += [Destroyed(_id(gone)) for gone in before if gone not in after]
            changes += [_spawned(thing) for new, thing in after.items() if new not in before]
            self._things = things
        for index in [index for index in self._living if view.bombers[index].died_at is not None]:
            changes.append(Destroyed(self._living.pop(index)))
        return [Message.plain(change) for change in changes]

    def _moves(self, view: View, changes: list[Struct]) -> None:
        before, after, unsettled = self._positions, view.positions, self.unsettled
        for index, bomber in self._living.items():
            x, y, player = after[2 * index], after[2 * index + 1], view.bombers[index].player
            if x != before[2 * index] or y != before[2 * index + 1]:
                unsettled.add(player)
            elif player in unsettled:
                unsettled.remove(player)
            else:
                continue
            changes.append(Changed(bomber, x, y))
        self._positions = after

    def _tile_changes(self, tiles: Tiles) -> Iterator[Struct]:
        for y, (old_row, row) in enumerate(zip(self._tiles, tiles, strict=True)):
            for x, (old, tile) in enumerate(zip(old_row, row, strict=True)) if old_row != row else ():
                if old != tile and old != FLOOR:
                    yield Destroyed(_tile(x, y, old).id)
                if old != tile and tile != FLOOR:
                    yield _tile(x, y, tile)


def tile_spawns(view: View) -> list[Message]:
    cells = ((x, y, tile) for y, row in enumerate(view.tiles) for x, tile in enumerate(row))
    return [Message.plain(_tile(x, y, tile)) for x, y, tile in cells if tile != FLOOR]


def other_spawns(view: View) -> list[Message]:
    things: tuple[Thing, ...] = (*view.bombs, *view.rays, *view.bonuses)
    return [Message.plain(_spawned(thing)) for thing in things]


def bomberman_spawn(view: View, index: int, user: int) -> Message:
    x, y = view.positions[2 * index : 2 * index + 2]
    spawn = {"type": "bomberman_spawned", "id": _id(view.bombers[index].id), "user_id": user, "x": x, "y": y}
    return Message.plain(spawn)


def _tile(x: int, y: int, tile: str) -> Spawned:
    """A wall that falls on a crate is a new object, so each place has two ids."""
    return Spawned(1 + 2 * (y * LARGEST_WORLD + x) + (tile == WALL), _TILE_TYPES[tile], x, y)


def _id(own: int) -> int:
    """The ids of everything else come after the tiles'."""
    return 2 * LARGEST_WORLD**2 + own


def _spawned(thing: Thing) -> Spawned:
    kind = _BONUS_TYPES[thing.kind] if isinstance(thing, Bonus) else "bomb" if isinstance(thing, Bomb) else "bomb_ray"
    return Spawned(_id(thing.id), kind, thing.x, thing.y)
