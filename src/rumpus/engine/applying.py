"""What each kind of input does to a room."""

from msgspec import Raw, json, structs

from rumpus.engine import acting, events, inputs, lifecycle, seating, starting
from rumpus.engine.core import Core
from rumpus.engine.errors import Refused
from rumpus.engine.results import COUNTER_SERVICE, CounterChange
from rumpus.engine.state import CLOSED, FINISHED, LOBBY, NO_SEAT, Callback, Player

_RESTART_GRACE = 15.0
"""However impatient a game is, nobody loses their seat to a restart before their client can be back."""


def apply(core: Core, given: inputs.Input) -> object:
    match given:
        case inputs.Tick():
            core.state.next_tick = core.tick_at + core.definition.period
            core.hook(core.game.on_tick, core.definition.period)
            return None
        case inputs.Act():
            return acting.run(core, given, acting.check(core, given))
        case inputs.Answer():
            _answer(core, given)
            return None
        case _ if core.state.phase == CLOSED:
            raise Refused("no_such_room", "This room has closed.")
        case inputs.Chat():
            _chat(core, core.member(given.player), given.text)
            return None
    result = _change_lobby(core, given)
    starting.start_if_due(core)
    return result


def _change_lobby(core: Core, given: inputs.Input) -> Player | None:
    match given:
        case inputs.Create():
            _create(core, given)
        case inputs.Join():
            return seating.join(core, given)
        case inputs.Fire():
            _fire(core, given.timer)
        case inputs.Leave():
            seating.remove(core, core.member(given.player), "left")
        case inputs.Drop():
            seating.drop(core, core.member(given.player))
        case inputs.Return():
            seating.come_back(core, core.member(given.player))
        case inputs.Ready():
            _set_ready(core, _seated(core, given.player, LOBBY), given.ready)
        case inputs.Rematch():
            _set_ready(core, _seated(core, given.player, FINISHED), True)
        case inputs.Sit():
            _require_unmatched(core)
            seating.move(core, _seated(core, given.player, LOBBY), given.seat)
        case inputs.Restart():
            _wake(core, given.wall_time)
            _drop_everyone(core)
        case inputs.Wake():
            _wake(core, given.wall_time)
        case inputs.Start() | inputs.AddBot() | inputs.Kick() | inputs.Lock() | inputs.Close():
            if given.player is not None and given.player != core.state.host:
                raise Refused("not_host", "Only the host can do that.")
            if given.player is not None:
                _require_unmatched(core)
            return _command(core, given)
    return None


def _require_unmatched(core: Core) -> None:
    """Nobody may pick their opponents or their team in a rated match that the server made."""
    if core.state.matched:
        raise Refused("matched", "The matchmaker chose these players and teams. Play starts when all have come.")


def _command(core: Core, given: inputs.Input) -> Player | None:
    match given:
        case inputs.Start():
            starting.start(core)
        case inputs.AddBot():
            return seating.add_bot(core)
        case inputs.Kick():
            target = core.member(given.target)
            # A host could otherwise win by throwing the opponents out.
            if given.player is not None and core.room.playing and target.seat != NO_SEAT and not seating.admits(core):
                raise Refused("wrong_phase", "Players cannot be kicked out of a game in progress.")
            seating.remove(core, target, "kicked")
        case inputs.Lock():
            core.room.lock(given.locked)
        case inputs.Close():
            lifecycle.close(core, "closed")
    return None


def _create(core: Core, create: inputs.Create) -> None:
    core.state.matched = bool(create.reserved)
    seating.watch_attendance(core)
    if core.lobby.start == "open":
        starting.start(core)
    for reservation in create.reserved:
        seating.join(core, structs.replace(reservation, reserved=True))
    for _ in range(create.bots):
        seating.add_bot(core)
    core.set_own_timer("abandon", None)
    seating.watch_attendance(core)


def _seated(core: Core, player_id: int, phase: str) -> Player:
    player = core.member(player_id)
    if player.seat == NO_SEAT:
        raise Refused("not_seated", "Spectators cannot do that.")
    if core.state.phase != phase:
        raise Refused("wrong_phase", f"That is allowed only in the phase {phase!r}.")
    return player


def _set_ready(core: Core, player: Player, ready: bool) -> None:
    core.change(player, ready=ready)
    core.notice(events.Readied(player))


def _chat(core: Core, player: Player, text: str) -> None:
    if not core.lobby.chat:
        raise Refused("no_chat", "This game has no chat.")
    core.room.emit(
        "chat", events.Chatted(player.id, None if player.seat == NO_SEAT else player.seat, player.name, text)
    )


def _fire(core: Core, key: str) -> None:
    timer = core.state.timers.pop(key)
    core.rescheduled = True
    if timer.every and not core.muted:
        timer.due += timer.every * (1 + (core.state.now - timer.due) // timer.every)
        core.set_timer(key, timer)
    if key == lifecycle.DEADLINE:
        core.revision += 1
    match timer.method:
        case ".grace":
            seating.remove(core, core.member(int(timer.args)), "timed_out")
        case ".abandon":
            lifecycle.close(core, "abandoned")
        case ".linger":
            lifecycle.close(core, "finished")
        case method:
            core.run_callback(method, timer.args)


def _answer(core: Core, answer: inputs.Answer) -> None:
    call = core.state.calls.pop(answer.call)
    callback = call.callback
    core.revision += 1
    if call.is_purchase and answer.error is None and not _can_deliver(core, callback):
        account, name, by, floor, initial = json.decode(call.args, type=CounterChange)
        core.request(COUNTER_SERVICE, (account, name, -by, floor, initial), Callback())
        answer = structs.replace(answer, error="The player has left, so the counter is changed back.")
    method, value = (callback.then, Raw(answer.result)) if answer.error is None else (callback.otherwise, answer.error)
    if method is not None and core.state.phase != CLOSED:
        core.run_callback(method, json.encode([value, *json.decode(callback.context, type=list[Raw])]))


def _can_deliver(core: Core, callback: Callback) -> bool:
    """An input is muted once its handler has raised, and a rematch clears every callback."""
    if core.muted or callback.then is None or core.state.phase == CLOSED:
        return False
    buyer = core.members.get(json.decode(callback.context)[0])
    return buyer is not None and not buyer.is_bot


def _wake(core: Core, wall_time: float) -> None:
    state = core.state
    down = max(0, wall_time - state.born - state.now)
    state.born += down
    state.epoch += 1
    core.revision += 1
    for timer in state.timers.values():
        if timer.wall:
            timer.due -= down
    core.sort_timers()


def _drop_everyone(core: Core) -> None:
    state = core.state
    for player in list(core.members.values()):
        if not player.is_bot and player.id in core.members and state.phase != CLOSED:
            seating.drop(core, player, _RESTART_GRACE)
    core.set_own_timer("abandon", None)
    seating.watch_attendance(core, _RESTART_GRACE)
