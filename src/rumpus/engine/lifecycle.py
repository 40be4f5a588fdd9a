"""A room's phases, from the lobby to its close."""

from rumpus.engine import events
from rumpus.engine.core import Core
from rumpus.engine.state import CLOSED, FINISHED, Placing, Timer

DEADLINE = ".deadline"


def enter(core: Core, phase: str, deadline: Timer | None = None) -> None:
    core.state.phase = phase
    core.cancel_timer(DEADLINE)
    if deadline is not None:
        core.set_timer(DEADLINE, deadline)
    core.revision += 1


def finish(core: Core, placings: list[Placing]) -> None:
    state = core.state
    state.result = placings
    state.next_tick = None
    enter(core, FINISHED)
    core.cancel_timers(lambda _, timer: timer.method != ".grace")
    core.set_own_timer("linger", core.lobby.linger)
    for player in state.players:
        core.change(player, ready=player.is_bot)
    core.notice(events.Finished(placings))


def close(core: Core, reason: str) -> None:
    if core.state.phase == CLOSED or core.closing:
        return
    core.closing = True
    core.hook(core.game.on_close)
    enter(core, CLOSED)
    core.state.timers = {}
    core.state.next_tick = None
    core.notice(events.Closed(reason))
