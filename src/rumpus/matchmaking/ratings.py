"""Skill ratings, by OpenSkill's Plackett-Luce model."""

from collections.abc import Sequence
from typing import NamedTuple

from openskill.models import PlackettLuce


class Rating(NamedTuple):
    """A belief about a player's skill. The defaults are a newcomer's."""

    mu: float = 25.0
    sigma: float = 25.0 / 3


def rate(sides: Sequence[Sequence[tuple[float, float] | None]], ranks: Sequence[int]) -> list[list[Rating]]:
    """Everybody's rating after one game between two or more sides. Lower ranks are better, and None is a newcomer."""
    model = PlackettLuce(gamma=_undamped)
    before = [[model.rating(*(player or Rating())) for player in side] for side in sides]
    after = model.rate(before, ranks=[float(rank) for rank in ranks])
    return [[Rating(player.mu, player.sigma) for player in side] for side in after]


def _undamped(*_: object) -> float:
    """The library's own damping keeps sigma too high, and so veterans drift ever further from newcomers' scale."""
    return 1.0
