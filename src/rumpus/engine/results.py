"""Turns what a game says of its ending into a place for each player."""

from collections.abc import Iterable, Mapping
from typing import Final, TypedDict

from rumpus.engine.core import Core
from rumpus.engine.state import Callback, Placing, Player

RESULT_SERVICE: Final = "result"
COUNTER_SERVICE: Final = "counter"

CounterChange = tuple[int, str, int, int, int]
"""The account, the name, the change, the floor and the initial value."""


class Result(TypedDict, total=False):
    """The keywords of `room.finish` and `room.record`. Each mapping is by player id."""

    winners: Iterable[Player]
    ranks: Mapping[int, int]
    """1 is best. Without them, winners come first, and then higher scores. With none of the three it is a draw."""
    scores: Mapping[int, float]
    points: Mapping[int, int]
    """Added to the accounts' overall scores."""
    rated: bool
    details: Mapping[str, object]
    """Kept with the result, and public."""
    order: float
    """Enters the result in the game's table of best results, lowest first."""


def record(core: Core, result: Result) -> list[Placing]:
    if unknown := result.keys() - Result.__optional_keys__:
        raise TypeError(f"A result has no `{min(unknown)}`: use {', '.join(sorted(Result.__optional_keys__))}")
    state = core.state
    placings = _place(state.players, state.departed, result)
    state.departed = []
    outcome = {
        "room": state.code,
        "ended_at": state.born + state.now,
        "placings": placings,
        "rated": bool(result.get("rated", True)),
        "details": dict(result.get("details", {})),
        "order": float(result["order"]) if "order" in result else None,
    }
    core.request(RESULT_SERVICE, (outcome,), Callback())
    return placings


def _place(seated: list[Player], departed: list[Player], result: Result) -> list[Placing]:
    winners = {player.id for player in result.get("winners", ())}
    ranks, scores, points = result.get("ranks", {}), result.get("scores", {}), result.get("points", {})
    last = float("inf")

    def standing(player: Player, gone: bool) -> tuple[float, ...]:
        # Someone who left comes last, whatever the bot that took over went on to do.
        if gone and (player.id not in ranks or player in seated):
            return (last, last, last, last)
        ordered_by_score = not ranks and "winners" not in result
        score = -scores.get(player.id, -last) if ordered_by_score else 0
        return (ranks.get(player.id, last), player.id not in winners, score, 0)

    entries = [(standing(player, False), player) for player in seated]
    entries += [(standing(player, True), player) for player in departed]
    entries.sort(key=lambda entry: entry[0])
    order = [key for key, _ in entries]
    decided = "winners" in result or len(set(order)) > 1
    return [
        Placing(
            id=player.id,
            name=player.name,
            seat=player.seat,
            team=player.team,
            account=player.account,
            is_bot=player.is_bot,
            rank=order.index(key) + 1,
            won=decided and key == order[0] and ("winners" not in result or player.id in winners),
            score=float(scores[player.id]) if player.id in scores else None,
            points=int(points.get(player.id, 0)),
        )
        for key, player in entries
    ]
