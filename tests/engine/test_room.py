import pytest

from rumpus import Game, Lobby, Player, Refused, Room, action
from rumpus.engine import inputs
from rumpus.engine.errors import BrokenRoom
from rumpus.testing import Table


async def fetch(key: str, url: str) -> int:
    return len(url)


class Scripted(Game):
    """Runs the Python that a test gives it."""

    lobby = Lobby(seats=3, start="open")
    notes: list[str] = []

    @action
    def run(self, room: Room, player: Player, code: str) -> object:
        return eval(code, {"self": self, "room": room, "fetch": fetch, "players": room.players})

    def note(self, room: Room, text: str) -> None:
        self.notes.append(f"{text} at {room.now:g}")
        if text == "bug":
            raise ValueError(text)

    def got(self, room: Room, value: int | str, label: str) -> None:
        self.notes.append(f"{label}: {value}")


class Ticking(Scripted):
    tick_rate = 10
    ticks: int = 0

    def on_tick(self, room: Room, dt: float) -> None:
        self.ticks += 1
        if self.notes:
            raise ValueError


def start(game=Scripted, **options):
    table = Table(game, ["Ann", "Bo", "Cy"], **options)
    return table, lambda code: table.act(table.players[0], "run", code=code)


def run_due(table, now):
    errors = []
    while due := table.machine.next_due(now):
        table.machine.insist(*due, errors.append)
    return errors


def test_timers_are_replaced_read_cancelled_and_repeated():
    table, run = start()
    run("[room.after(1, self.note, 'a'), room.after(3, self.note, 'a'), room.after(5, self.note, 'b')]")
    run("[room.every(2, self.note, 'c'), room.after(1, self.note, 'd'), room.cancel(self.note, 'd')]")
    table.advance(4.5)
    assert run("[room.remaining(self.note, 'b'), room.remaining(self.note, 'a')]") == [0.5, None]
    run("room.cancel(self.note)")
    table.advance(10)
    assert table.game.notes == ["c at 2", "a at 3", "c at 4"]


def test_a_timer_that_raises_is_dropped_and_leaves_no_trace():
    table, run = start()
    run("[room.every(1, self.note, 'bug'), room.after(2, self.note, 'fine')]")
    assert [str(error) for error in run_due(table, 5)] == ["bug"]
    assert (table.game.notes, table.machine.core.state.timers) == (["fine at 5"], {})


def test_only_wall_timers_count_the_time_that_the_server_was_down():
    table, run = start()
    run("[room.after(50, self.note, 'room'), room.after(50, self.note, 'wall', wall=True)]")
    table.step(inputs.Restart(table.room.wall_time + 40))
    assert not any(player.connected for player in table.players)
    table.advance(55)
    assert table.game.notes == ["wall at 10", "room at 50"]


def test_ticks_have_a_fixed_step_are_stored_as_counts_and_catch_up_only_so_far():
    table, _ = start(Ticking)
    table.advance(3)
    assert (table.game.ticks, table.machine.steps[-1].count) == (30, 30)
    run_due(table, 1000.0)
    assert table.game.ticks in (34, 35)
    assert table.replay().snapshot() == table.machine.snapshot()


def test_three_failing_ticks_in_a_row_break_the_room():
    table, run = start(Ticking, check=False)
    run("self.notes.append('poison')")
    assert len(run_due(table, 0.2)) == 2
    with pytest.raises(BrokenRoom):
        run_due(table, 0.3)
    assert table.game.ticks == 0


def test_an_outside_call_returns_as_an_input_and_no_handler_runs_after_the_close():
    table, run = start()
    for label in "abc":
        run(f"room.call(fetch, 'url', then=self.got, otherwise=self.got, context=('{label}',))")
    assert len(table.calls) == 3
    table.answer(3)
    table.answer(error="refused")
    run("room.close()")
    table.answer(5)
    assert (table.game.notes, table.calls) == (["a: 3", "b: refused"], {})


def test_randomness_follows_the_seed_and_the_input():
    draws = [[run("room.random.random()") for _ in range(2)] for _, run in (start(), start(), start(seed=1))]
    assert draws[0] == draws[1]
    assert len({*draws[0], *draws[2]}) == 4


def test_an_event_holds_its_data_as_it_was_and_reaches_only_its_audience():
    table, run = start()
    run("[room.emit('notes', self.notes, to=players[1]), self.notes.append('later'), room.emit('nobody', to=[])]")
    assert [[event.encoded for event in table.seen_by(player)] for player in table.players] == [[], [b"[]"], []]


@pytest.mark.parametrize(
    ("result", "places"),
    [
        ("winners=players[1:]", [("Bo", 1, True), ("Cy", 1, True), ("Ann", 3, False)]),
        ("scores={1: 5, 2: 9, 3: 5}", [("Bo", 1, True), ("Ann", 2, False), ("Cy", 2, False)]),
        ("ranks={1: 30, 2: 20, 3: 10}", [("Cy", 1, True), ("Bo", 2, False), ("Ann", 3, False)]),
        ("winners=players", [("Ann", 1, True), ("Bo", 1, True), ("Cy", 1, True)]),
        ("", [("Ann", 1, False), ("Bo", 1, False), ("Cy", 1, False)]),
    ],
)
def test_results(result, places):
    table, run = start()
    run(f"room.record({result})")
    assert table.room.playing
    run(f"room.finish({result})")
    assert [(place.name, place.rank, place.won) for place in table.result] == places


def test_a_numbered_action_is_applied_once_and_gets_its_first_answer_again():
    table, _ = start()

    def send(n, code="self.notes.append('x') or len(self.notes)"):
        return table.step(inputs.Act(1, "run", b'{"code":"%s"}' % code.encode(), n))

    assert [send(1), send(2), send(1), send(2), send(4), send(4)] == [b"1", b"2", b"1", b"2", b"3", b"3"]
    with pytest.raises(Refused, match="superseded"):
        send(3)
    with pytest.raises(ZeroDivisionError):
        send(5, "1/0")
    assert send(5) == b"4"
