"""A bot that dodges blasts, digs toward its rivals and bombs them.

A set of tiles is one integer with a bit for each, so a whole step of a search is a few shifts.
"""

from collections.abc import Iterable
from functools import lru_cache
from math import inf
from random import Random

from rumpus import Bot, Move, Sight, move
from rumpus.games.bomberman import blasts, worlds
from rumpus.games.bomberman.pieces import CRATE, FLOOR, TICKS, WALL, Bomb, Bomber, Cell, Tiles, View
from rumpus.games.bomberman.rules import RAY_TICKS, Bomberman

Fire = tuple[float, float, int]
"""From and until how many ticks from now some tiles are deadly."""

_HORIZON = 3.2 * TICKS
_DETOUR = 7
"""The most steps that a bonus is worth."""
_IDLE_BOMBING = 0.2
"""How often, each time it thinks, it bombs a crate that is not in its way."""


class Board:
    """The tiles as bits, row by row, with a spare bit after each row so that shifts do not wrap round."""

    def __init__(self, tiles: Tiles) -> None:
        self.stride = len(tiles) + 1
        backward = WALL.join(tiles)[::-1]
        self.floor = int(backward.translate(str.maketrans(FLOOR + CRATE + WALL, "100")), 2)
        self.crates = int(backward.translate(str.maketrans(FLOOR + CRATE + WALL, "010")), 2)

    def bits(self, cells: Iterable[Cell]) -> int:
        bits = 0
        for x, y in cells:
            bits |= 1 << y * self.stride + x
        return bits

    def around(self, bits: int) -> int:
        """These tiles and their neighbours."""
        return bits | bits << 1 | bits >> 1 | bits << self.stride | bits >> self.stride

    def nearest(self, choices: int, goals: int, through: int, steps: int = 1000) -> int:
        """Those of the choices from which a goal is the fewest steps away, or none if none leads to one."""
        reached, stride = goals, self.stride
        for _ in range(steps):
            if reached & choices:
                break
            wider = reached | (reached << 1 | reached >> 1 | reached << stride | reached >> stride) & through
            if wider == reached:
                break
            reached = wider
        return reached & choices

    def pick(self, bits: int, random: Random) -> Cell:
        cells = []
        while bits:
            y, x = divmod(bits.bit_length() - 1, self.stride)
            bits ^= 1 << y * self.stride + x
            cells.append((x, y))
        return random.choice(cells)


_board = lru_cache(maxsize=512)(Board)


class Outlook:
    """Where one bomber can go and live, if these are all the bombs."""

    def __init__(self, view: View, board: Board, bombs: tuple[Bomb, ...], me: Bomber, here: int) -> None:
        self.open = board.floor & ~board.bits((bomb.x, bomb.y) for bomb in bombs)
        fires = _fires(view, board, bombs)
        self.calm = self.open
        """The tiles that nothing threatens."""
        for _, _, bits in fires:
            self.calm &= ~bits
        self.choices = board.around(here) & self.calm
        """The tiles to be on a step from now."""
        if not here & self.calm:
            self.choices = board.around(here) & self._survivable(board, fires, TICKS / me.speed + 1)

    def _survivable(self, board: Board, fires: list[Fire], pace: float) -> int:
        """Works back from the horizon, a step at a time, to the tiles that begin a way out."""
        safe = self.open
        for step in range(int(_HORIZON / pace), 0, -1):
            safe = board.around(safe) & self.open
            for begins, ends, bits in fires:
                if begins <= (step + 0.75) * pace and ends >= (step - 1) * pace:
                    safe &= ~bits
        return safe


def _fires(view: View, board: Board, bombs: tuple[Bomb, ...]) -> list[Fire]:
    fires: list[Fire] = [(0, ray.until - view.tick, board.bits([(ray.x, ray.y)])) for ray in view.rays]
    waiting = sorted(bombs, key=lambda bomb: bomb.explodes_at)
    while waiting:
        wait = waiting[0].explodes_at - view.tick
        for bomb, cells in blasts.chain(waiting[:1], view.tiles, waiting, ()):
            waiting.remove(bomb)
            fires.append((wait, wait + RAY_TICKS, board.bits(cells)))
    since, pace = view.tick - view.closes_at, worlds.CLOSING_PACE
    if since > -worlds.CLOSING_NOTICE:
        first = max(since // pace + 1, 0)
        falls = worlds.inward(len(view.tiles))[first : (since + worlds.CLOSING_NOTICE) // pace + 1]
        fires += [(fall * pace - since, inf, board.bits(cells)) for fall, cells in enumerate(falls, first)]
    return fires


class Hunter(Bot):
    pace = 0.1

    heading: Cell | None = None

    def think(self, sight: Sight[View, None]) -> Move | None:
        view = sight.view
        points = zip(view.positions[::2], view.positions[1::2], strict=True)
        alive = {b.player: (b, point) for b, point in zip(view.bombers, points, strict=True) if b.died_at is None}
        if sight.phase != "playing" or sight.me.id not in alive:
            return None
        me, point = alive.pop(sight.me.id)
        cell = int(point[0]), int(point[1])
        board = _board(view.tiles)
        here = board.bits([cell])
        rivals = board.bits((int(x), int(y)) for _, (x, y) in alive.values())
        outlook = Outlook(view, board, view.bombs, me, here)

        if not here & outlook.calm:
            choices = outlook.choices or board.around(here) & outlook.open
            way = board.nearest(choices, outlook.calm, outlook.open) or choices
        else:
            way = self._pursue(view, board, outlook, here, rivals)
            tempted = not way or way & board.crates or board.around(board.around(here)) & rivals
            if self._should_bomb(sight, board, me, cell, rivals, bool(tempted)):
                # On its way out of the tile, it could end up on the wrong side of its own bomb.
                if self.heading == cell:
                    return move(Bomberman.bomb)
                way = here
            way &= outlook.choices
        return self._go(board, way or here, point, sight.random)

    def _pursue(self, view: View, board: Board, outlook: Outlook, here: int, rivals: int) -> int:
        """The next tiles on the way to a bonus, to the middle once the walls close in, or to a rival."""
        steps = board.around(here)
        prizes = board.bits((bonus.x, bonus.y) for bonus in view.bonuses) & outlook.calm
        if way := board.nearest(outlook.choices, prizes, outlook.calm, _DETOUR):
            return way
        if view.tick > view.closes_at - worlds.CLOSING_NOTICE:
            rivals = board.bits(cell for cells in worlds.inward(len(view.tiles))[-4:] for cell in cells)
        diggable = board.floor | board.crates
        if rivals & here:
            return outlook.choices
        return board.nearest(steps & board.floor, rivals, board.floor) or board.nearest(
            steps & diggable, rivals, diggable
        )

    def _should_bomb(
        self, sight: Sight[View, None], board: Board, me: Bomber, cell: Cell, rivals: int, tempted: bool
    ) -> bool:
        view = sight.view
        if not rivals or view.tick < me.ready_at or sum(bomb.owner == me.player for bomb in view.bombs) >= me.bombs:
            return False
        blast = board.bits(blasts.cross(*cell, me.range, view.tiles))
        if not (tempted or blast & rivals or (blast & board.crates and sight.random.random() < _IDLE_BOMBING)):
            return False
        # It sets off only when it next thinks, so it plans for a shorter fuse.
        planned = Bomb(0, *cell, me.player, me.range, view.tick + me.fuse - TICKS // 8)
        return bool(Outlook(view, board, (*view.bombs, planned), me, board.bits([cell])).choices)

    def _go(self, board: Board, way: int, point: tuple[float, float], random: Random) -> Move | None:
        # Keeping to a heading that is still as good as any stops it from dithering between two.
        if self.heading is None or not way & board.bits([self.heading]):
            self.heading = board.pick(way, random)
        x, y = self.heading[0] + 0.5, self.heading[1] + 0.5
        return None if point == (x, y) else move(Bomberman.walk_to, x=x, y=y)
