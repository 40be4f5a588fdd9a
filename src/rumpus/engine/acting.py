"""A player's action: the checks that need no rollback, and applying each numbered action once."""

from msgspec import DecodeError, Struct, json
from msgspec.structs import asdict

from rumpus.engine.core import Core
from rumpus.engine.definition import Action
from rumpus.engine.errors import Refused
from rumpus.engine.inputs import Act
from rumpus.engine.state import NO_SEAT, NOT_IN_PLAY, Player, Receipts

_encode = json.Encoder().encode
_REMEMBERED = 16


def check(core: Core, act: Act) -> tuple[Action, Player, Struct]:
    action = core.definition.actions.get(act.name)
    if action is None:
        known = ", ".join(core.definition.actions) or "none"
        raise Refused("unknown_action", f"There is no action {act.name[:64]!r}. Actions: {known}.")
    player = core.members.get(act.player) or core.member(act.player)
    phase = core.state.phase
    if phase in NOT_IN_PLAY if action.phases is None else phase not in action.phases:
        raise Refused("wrong_phase", f"`{act.name}` is not allowed in the phase {phase!r}.")
    if action.by == "player":
        if player.seat == NO_SEAT:
            raise Refused("not_seated", "Spectators cannot play.")
    elif action.by == "host" and player.id != core.state.host:
        raise Refused("not_host", "Only the host can do that.")
    try:
        return action, player, action.decode(act.args)
    except DecodeError as error:
        raise Refused("bad_args", f"Bad args for `{act.name}`: {error}.") from None


def run(core: Core, act: Act, checked: tuple[Action, Player, Struct]) -> bytes | None:
    """The action's result as JSON, if it has one."""
    action, player, args = checked
    returned = action.function(core.game, core.room, player, **asdict(args))
    result = None if returned is None else _encode(returned)
    if (n := act.n) is not None and player.id in core.members:
        receipts = core.state.receipts.get(player.id) or core.state.receipts.setdefault(player.id, Receipts())
        if n > receipts.last + 1:
            receipts.skipped = (*receipts.skipped, *range(max(receipts.last + 1, n - _REMEMBERED), n))[-_REMEMBERED:]
        if result is not None:
            receipts.results = (*receipts.results, (n, result))[-_REMEMBERED:]
        receipts.last = n
    return result


def repeat(receipts: Receipts, n: int) -> bytes | None:
    """The answer that an action sent again had the first time."""
    if n in receipts.skipped:
        raise Refused("superseded", f"Action {n} was not applied, and a later one has been.")
    return dict(receipts.results).get(n)
