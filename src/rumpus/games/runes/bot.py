"""A partner for either role, who gives and follows the quick hints."""

from rumpus import Bot, Move, Sight, move
from rumpus.games.runes.rules import Runes
from rumpus.games.runes.views import Part, Vault


class Partner(Bot):
    pace = 0.7

    def think(self, sight: Sight[Vault, Part]) -> Move | None:
        hint, turn, rune = sight.view.hint, sight.view.turn, sight.private.rune
        if rune is None:
            return (
                move(Runes.check, value=hint.value, color=hint.color, turn=turn) if hint.value and hint.color else None
            )
        if hint.color != rune.color:
            return move(Runes.hint, color=rune.color, turn=turn)
        if hint.value != rune.value:
            return move(Runes.hint, value=rune.value, turn=turn)
        return None
