"""Games in play on a world that a test has drawn."""

from rumpus.games.bomberman.rules import Bomberman
from rumpus.testing import Table

SIZE = 9


def staged(*rows, players=2, at=None, **options):
    """The rows fill the world from its top left, where the first player is unless `at` says otherwise."""
    table = Table(Bomberman, ["Ann", "Bob", "Cy", "Di"][:players], options={"size": SIZE, **options})
    table.start()
    table.game.tiles = tuple(row.ljust(SIZE, ".") for row in (*rows, *[""] * (SIZE - len(rows))))
    table.game.clear_cached()
    if at:
        put(table, 0, *at)
    return table


def put(table, index, x, y):
    table.game.bodies[index].x, table.game.bodies[index].y = x, y


def place(table, index=0):
    return table.game.bodies[index].x, table.game.bodies[index].y


def run(table, ticks):
    goal = table.game.tick + ticks
    table.play_until(lambda: table.game.tick == goal, ticks)


def cells(things):
    return {(thing.x, thing.y) for thing in things}
