"""The rules of Bomberman."""

from functools import cached_property
from typing import Annotated, Literal

from rumpus import Game, Lobby, Meta, Player, Refused, Room, Struct, action, field
from rumpus.games.bomberman import blasts, bonuses, worlds
from rumpus.games.bomberman.pieces import (
    CRATE,
    FLOOR,
    LARGEST_WORLD,
    TICKS,
    WALL,
    Bomb,
    Bomber,
    Bonus,
    Cell,
    Died,
    Exploded,
    Hurt,
    PickedUp,
    Ray,
    Tiles,
    View,
)
from rumpus.games.bomberman.walking import Body, Obstacles

RAY_TICKS = TICKS
IMMUNE_TICKS = round(1.1 * TICKS)
LAST_STAND_TICKS = round(1.5 * TICKS)
BONUS_CHANCE = 0.2
WIN, KILL, DEATH, BROKEN_CRATE, PICK_UP = 500, 100, -100, 1, 2

Direction = Literal[-1, 0, 1]


class Options(Struct):
    world: Literal["random", worlds.WorldName] = "random"
    size: Annotated[int, Meta(ge=7, le=LARGEST_WORLD, description="Tiles along each side")] = 32
    extra_bonuses: Annotated[bool, Meta(description="Five more kinds of bonus")] = False
    countdown: Annotated[float, Meta(ge=0, le=60, description="Seconds before anyone can move")] = 0
    close_after: Annotated[float, Meta(ge=0, le=3600, description="Seconds until the walls close in")] = 180
    grace: Annotated[float, Meta(ge=0, le=300, description="Seconds that a dropped player stays alive")] = 5


class Bomberman(Game):
    """Blast through the crates, trap your rivals, and be the last one standing."""

    lobby = Lobby(seats=4, min_players=2, start="ready", bots_after=10, lobby_grace=20)
    tick_rate = TICKS

    options: Options = field(default_factory=Options)
    world: str = ""
    tiles: Tiles = ()
    bombers: list[Bomber] = []
    bodies: list[Body] = []
    """One for each of `bombers`."""
    bombs: tuple[Bomb, ...] = ()
    rays: tuple[Ray, ...] = ()
    """The oldest first."""
    bonuses: tuple[Bonus, ...] = ()
    people: list[int] = []
    """The players who are not bots."""
    tick: int = 0
    closes_at: int = 0
    ends_at: int | None = None
    last_id: int = 0

    @cached_property
    def obstacles(self) -> Obstacles:
        return Obstacles(self.tiles, self.bombs)

    @cached_property
    def underfoot(self) -> dict[Cell, Ray | Bonus]:
        things: tuple[Ray | Bonus, ...] = (*self.bonuses, *self.rays)
        return {(thing.x, thing.y): thing for thing in things}

    # Setting up

    def on_join(self, room: Room, player: Player) -> None:
        if not self.tiles:
            name = self.options.world if self.options.world != "random" else room.random.choice(list(worlds.WORLDS))
            self.world, self.tiles = worlds.title(name), worlds.generate(name, self.options.size, room.random)

    def on_start(self, room: Room) -> None:
        for player in room.players:
            x, y = worlds.corner(player.seat, self.options.size)
            self.bombers.append(Bomber(self.new_id(), player.id, player.seat, player.name, IMMUNE_TICKS))
            self.bodies.append(Body(x + 0.5, y + 0.5))
        self.people = [player.id for player in room.players if not player.is_bot]
        self.closes_at = max(round(self.options.close_after * TICKS), 1)
        if self.options.countdown:
            room.enter("countdown", self.options.countdown, self.begin)

    def begin(self, room: Room) -> None:
        room.enter("playing")

    # What players do

    @action
    def steer(self, room: Room, player: Player, dx: Direction, dy: Direction) -> int:
        """Keeps walking this way. Gives the last tick before it took effect, for clients that predict."""
        _, body = self.living(player)
        body.dx, body.dy, body.goal = dx, dy, None
        return self.tick

    @action
    def walk_to(self, room: Room, player: Player, x: float, y: float) -> None:
        """Walks toward a point, until there or blocked."""
        size = self.options.size
        if not (0 <= x <= size and 0 <= y <= size):
            raise Refused("out_of_range", f"A point's x and y are from 0 to {size}.")
        _, body = self.living(player)
        body.dx, body.dy, body.goal = 0, 0, (x, y)

    @action(phase="playing")
    def bomb(self, room: Room, player: Player) -> bool:
        """Puts a bomb underfoot, and gives whether it could."""
        bomber, body = self.living(player)
        if self.tick < bomber.ready_at or sum(bomb.owner == player.id for bomb in self.bombs) >= bomber.bombs:
            return False
        return self.place_bomb(bomber, body)

    def on_drop(self, room: Room, player: Player) -> None:
        for bomber, body in self.alive():
            if bomber.player == player.id:
                body.dx, body.dy, body.goal = 0, 0, None

    def on_leave(self, room: Room, player: Player) -> None:
        for bomber, body in self.alive():
            if bomber.player == player.id and room.playing:
                self.kill(room, bomber, body, "left")

    # What follows

    def on_tick(self, room: Room, dt: float) -> None:
        if room.phase != "playing":
            return
        tick = self.tick = self.tick + 1
        if self.rays and self.rays[0].until <= tick:
            self.put_out_rays(room)
        if self.bombs and (lit := [bomb for bomb in self.bombs if bomb.explodes_at <= tick]):
            self.explode(room, lit)
        if tick >= self.closes_at and (tick - self.closes_at) % worlds.CLOSING_PACE == 0:
            self.close_in(room, (tick - self.closes_at) // worlds.CLOSING_PACE)
        for bomber, body in zip(self.bombers, self.bodies, strict=True):
            if bomber.died_at is not None:
                continue
            if body.dx or body.dy or body.goal:
                body.walk(self.obstacles, bomber.speed)
            if (thing := self.underfoot.get((int(body.x), int(body.y)))) is None:
                continue
            if isinstance(thing, Bonus):
                self.pick_up(room, bomber, thing)
            elif tick >= bomber.immune_until:
                self.hit(room, bomber, body, thing)
        if tick == self.ends_at:
            self.conclude(room)

    def place_bomb(self, bomber: Bomber, body: Body) -> bool:
        x, y = int(body.x), int(body.y)
        if self.tiles[y][x] != FLOOR or any((bomb.x, bomb.y) == (x, y) for bomb in self.bombs):
            return False
        self.bombs += (Bomb(self.new_id(), x, y, bomber.player, bomber.range, self.tick + bomber.fuse),)
        bomber.ready_at = self.tick + bomber.cooldown
        self.clear_cached()
        return True

    def explode(self, room: Room, lit: list[Bomb]) -> None:
        burnt: dict[Cell, int] = {}
        for bomb, cells in blasts.chain(lit, self.tiles, self.bombs, self.bonuses):
            room.emit(Exploded(bomb.x, bomb.y))
            burnt = dict.fromkeys(cells, bomb.owner) | burnt
        crates = [(x, y) for x, y in burnt if self.tiles[y][x] == CRATE]
        for cell in crates:
            self.bomber_of(burnt[cell]).score += BROKEN_CRATE
        if crates:
            self.tiles = worlds.with_tile(self.tiles, crates, FLOOR)
        crates += [(ray.x, ray.y) for ray in self.rays if ray.crate]
        self.sweep(list(burnt))
        until = self.tick + RAY_TICKS
        self.rays += tuple(Ray(self.new_id(), *cell, owner, until, cell in crates) for cell, owner in burnt.items())

    def put_out_rays(self, room: Room) -> None:
        kinds = bonuses.BASIC + bonuses.EXTRA if self.options.extra_bonuses else bonuses.BASIC
        for ray in self.rays:
            if ray.until <= self.tick and ray.crate and room.random.random() < BONUS_CHANCE:
                self.bonuses += (Bonus(self.new_id(), ray.x, ray.y, room.random.choice(kinds)),)
        self.rays = tuple(ray for ray in self.rays if ray.until > self.tick)
        self.clear_cached()

    def close_in(self, room: Room, fall: int) -> None:
        """Walls fall on four tiles, crush whoever stands there, and push aside whoever is only partly there."""
        order = worlds.inward(self.options.size)
        if fall >= len(order) or self.ends_at:
            return
        cells = order[fall]
        spared = self.spared_by(cells)
        walls = [cell for cell in cells if spared is None or cell != (int(spared.x), int(spared.y))]
        self.tiles = worlds.with_tile(self.tiles, walls, WALL)
        self.sweep(list(cells))
        for bomber, body in self.alive():
            if (int(body.x), int(body.y)) in cells and body is not spared:
                self.kill(room, bomber, body, "wall")
            elif any(body.overlaps(cell) for cell in cells):
                body.tuck_in()

    def spared_by(self, cells: tuple[Cell, ...]) -> Body | None:
        """Walls that would crush everyone who is left spare the one with the highest score, unless that is shared."""
        alive = self.alive()
        if len(alive) < 2 or any((int(body.x), int(body.y)) not in cells for _, body in alive):
            return None
        highest = max(bomber.score for bomber, _ in alive)
        leaders = [body for bomber, body in alive if bomber.score == highest]
        return leaders[0] if len(leaders) == 1 else None

    def sweep(self, cells: list[Cell]) -> None:
        """Removes the bombs, rays and bonuses on these tiles."""
        self.bombs = tuple(bomb for bomb in self.bombs if (bomb.x, bomb.y) not in cells)
        self.rays = tuple(ray for ray in self.rays if (ray.x, ray.y) not in cells)
        self.bonuses = tuple(bonus for bonus in self.bonuses if (bonus.x, bonus.y) not in cells)
        self.clear_cached()

    def pick_up(self, room: Room, bomber: Bomber, bonus: Bonus) -> None:
        bonuses.grant(bomber, bonus.kind)
        bomber.score += PICK_UP
        self.bonuses = tuple(other for other in self.bonuses if other.id != bonus.id)
        self.clear_cached()
        room.emit(PickedUp(bomber.player, bonus.kind))

    def hit(self, room: Room, bomber: Bomber, body: Body, ray: Ray) -> None:
        bomber.immune_until = self.tick + IMMUNE_TICKS
        if bomber.shield:
            bomber.shield = False
        else:
            bomber.health -= 1
        if bomber.health:
            room.emit(Hurt(bomber.player))
        else:
            self.kill(room, bomber, body, "blast", ray.owner)

    def kill(
        self, room: Room, bomber: Bomber, body: Body, cause: Literal["blast", "wall", "left"], by: int | None = None
    ) -> None:
        bomber.health, bomber.died_at = 0, self.tick
        bomber.score += DEATH
        if by is not None and by != bomber.player:
            self.bomber_of(by).score += KILL
        if bomber.last_bomb:
            self.place_bomb(bomber, body)
        room.emit(Died(bomber.player, cause, by))
        left = [other.player for other, _ in self.alive()]
        if len(left) <= 1:
            self.ends_at = self.ends_at or self.tick + LAST_STAND_TICKS
        elif self.people and not any(player in self.people for player in left):
            # Nobody wants to watch bots for three minutes.
            self.closes_at = min(self.closes_at, self.tick + worlds.CLOSING_NOTICE)

    # The end

    def on_close(self, room: Room) -> None:
        """What was scored still counts when everybody has walked out."""
        if room.playing and len(self.people) > 1:
            self.conclude(room)

    def conclude(self, room: Room) -> None:
        survivors = [bomber for bomber, _ in self.alive()]
        winners = survivors if len(survivors) == 1 else []
        for bomber in winners:
            bomber.score += WIN
        lasted = {b.player: self.tick + 1 if b.died_at is None else b.died_at for b in self.bombers}
        scores = {bomber.player: bomber.score for bomber in self.bombers}
        room.finish(
            winners=[player for player in room.players if any(player.id == won.player for won in winners)],
            ranks={who: 1 + sum(other > own for other in lasted.values()) for who, own in lasted.items()},
            scores=scores,
            points=scores if len(self.people) > 1 else {},
            details={"world": self.world},
        )

    def view(self, room: Room) -> View:
        positions: list[float] = []
        for body in self.bodies:
            positions += body.x, body.y
        return View(
            self.tick,
            self.world,
            self.tiles,
            self.closes_at,
            self.bombers,
            positions,
            self.bombs,
            self.rays,
            self.bonuses,
        )

    # Looking things up

    def alive(self) -> list[tuple[Bomber, Body]]:
        return [pair for pair in zip(self.bombers, self.bodies, strict=True) if pair[0].died_at is None]

    def living(self, player: Player) -> tuple[Bomber, Body]:
        for bomber, body in zip(self.bombers, self.bodies, strict=True):
            if bomber.player == player.id and bomber.died_at is None:
                return bomber, body
        raise Refused("dead", "Your bomberman is dead.")

    def bomber_of(self, player: int) -> Bomber:
        return next(bomber for bomber in self.bombers if bomber.player == player)

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id
