"""What each bonus does."""

from typing import Final

from rumpus.games.bomberman.pieces import TICKS, Bomber, BonusKind

BASIC: Final[tuple[BonusKind, ...]] = ("range", "fuse", "cooldown")
EXTRA: Final[tuple[BonusKind, ...]] = ("speed", "health", "bombs", "last_bomb", "shield")

_SHORTEST_FUSE = TICKS
_SHORTEST_COOLDOWN = TICKS // 2
_TOP_SPEED = 6.0


def grant(bomber: Bomber, kind: BonusKind) -> None:
    match kind:
        case "range":
            bomber.range += 1
        case "fuse":
            bomber.fuse = max(round(bomber.fuse * 0.8), _SHORTEST_FUSE)
        case "cooldown":
            bomber.cooldown = max(round(bomber.cooldown * 0.8), _SHORTEST_COOLDOWN)
        case "speed":
            bomber.speed = min(bomber.speed + 0.5, _TOP_SPEED)
        case "health":
            bomber.health += 1
        case "bombs":
            bomber.bombs += 1
        case "last_bomb":
            bomber.last_bomb = True
        case "shield":
            bomber.shield = True
