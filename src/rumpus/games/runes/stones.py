"""The sixteen runes, and the story that is told around them."""

from itertools import product
from typing import Final, Literal, get_args

from rumpus import Struct

Shape = Literal["Cylinder", "Torus", "Box", "Sphere"]
Color = Literal["Red", "Green", "Yellow", "Pink"]


class Rune(Struct, frozen=True):
    id: int
    value: Shape
    color: Color


RUNES: Final = tuple(Rune(n, *pair) for n, pair in enumerate(product(get_args(Shape), get_args(Color)), 1))

START_STORY: Final = (
    "A landslide has shut the two of you in the cartographers' vault, one on each side of a wall. "
    "One of you holds a stone cube that shows a single rune at a time. The other stands among the runes themselves. "
    "Wake the ones that the cube asks for, and it will give up the map of the way out."
)
END_STORY: Final = (
    "The last fold of the map falls open, and a red line runs from the vault to a stair that neither of you had seen. "
    "You meet on its top step, in the first light of morning."
)


def rune_called(value: str, color: str) -> Rune | None:
    return _BY_NAME.get((value.strip().title(), color.strip().title()))


_BY_NAME: Final[dict[tuple[str, str], Rune]] = {(rune.value, rune.color): rune for rune in RUNES}
