"""When play starts, and when it starts again."""

from rumpus.engine import events, lifecycle, seating
from rumpus.engine.core import Core
from rumpus.engine.errors import Refused
from rumpus.engine.state import FINISHED, LOBBY, PLAYING, Callback


def start(core: Core) -> None:
    state, lobby = core.state, core.lobby
    if state.phase != LOBBY:
        raise Refused("started", "This game has already started.")
    if lobby.start != "open":
        _make_up_numbers(core)
    lifecycle.enter(core, PLAYING)
    state.matched = False
    seating.restart_grace(core)
    if period := core.definition.period:
        # Rooms that start together still tick at different moments.
        state.next_tick = state.now + period * (1 + int(state.uid[:2], 16)) / 256
    core.notice(events.Started())
    core.game.on_start(core.room)


def start_if_due(core: Core) -> None:
    """Applies the lobby's start rule, or begins the rematch that everyone has asked for."""
    state, lobby = core.state, core.lobby
    if core.muted:
        return
    if state.phase == FINISHED:
        here = [player for player in state.players if player.connected and not player.is_bot]
        if here and all(player.ready for player in here):
            _rematch(core)
    elif state.phase == LOBBY and _has_numbers(core):
        present = all(player.connected for player in state.players)
        if (
            (state.matched and present)
            or (lobby.start == "full" and len(state.players) == lobby.seats and not state.matched)
            or (lobby.start == "ready" and present and all(player.ready for player in state.players))
        ):
            start(core)


def _has_numbers(core: Core) -> bool:
    seated = len(core.state.players)
    return seated == core.lobby.size_for(seated) or (seated > 0 and core.lobby.fill_with_bots and core.state.has_bot)


def _make_up_numbers(core: Core) -> None:
    state = core.state
    size = core.lobby.size_for(len(state.players))
    if not _has_numbers(core):
        raise Refused("too_few_players", f"This game needs {size} players, and has {len(state.players)}.")
    if core.lobby.sizes:
        gaps = [seat for seat in range(size) if all(player.seat != seat for player in state.players)]
        for player in [player for player in state.players if player.seat >= size]:
            seating.move(core, player, gaps.pop(0))
    while len(state.players) < size:
        seating.add_bot(core)


def _rematch(core: Core) -> None:
    state = core.state
    core.game = core.definition.new_game(state.options)
    state.result = None
    lifecycle.enter(core, LOBBY)
    # The last game's timers and answers mean nothing to the fresh one.
    core.cancel_timers(lambda _, timer: timer.method != ".grace")
    for call in state.calls.values():
        call.callback = Callback()
    core.notice(events.Reset())
    seating.restart_grace(core)
    if core.lobby.start == "open":
        start(core)
    for player in state.players:
        seating.introduce(core, player)
    if state.phase == LOBBY and _has_numbers(core):
        start(core)
