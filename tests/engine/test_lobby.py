import pytest

from rumpus import Bot, Game, Lobby, Player, Refused, Room, action
from rumpus.engine import inputs
from rumpus.engine.definition import definition_of
from rumpus.engine.machine import Machine
from rumpus.testing import Table


class Idle(Bot):
    def think(self, sight):
        return None


class Plain(Game):
    hooks: list[str] = []

    def on_join(self, room: Room, player: Player, colour: str = "red") -> None:
        if colour == "plaid":
            raise Refused("bad_colour")
        self.hooks.append(f"join {player.name} {colour}")

    def on_leave(self, room, player):
        self.hooks.append(f"leave {player.name}")

    def on_drop(self, room, player):
        self.hooks.append(f"drop {player.name}")

    def on_return(self, room, player):
        self.hooks.append(f"return {player.name}")

    def on_close(self, room):
        self.hooks.append("close")

    @action
    def win(self, room: Room, player: Player) -> None:
        room.finish(winners=[player])


def game(**lobby):
    return type(Plain)("Plain", (Plain,), {"lobby": Lobby(**lobby)})


def refusal(table, given):
    with pytest.raises(Refused) as caught:
        table.step(given)
    return caught.value.code


def test_only_the_host_starts_and_only_with_enough_players():
    table = Table(game(seats=4, min_players=2), ["Ann"])
    assert refusal(table, inputs.Start(1)) == "too_few_players"
    bo = table.join("Bo")
    assert refusal(table, inputs.Start(bo.id)) == "not_host"
    table.step(inputs.Start(1))
    assert [refusal(table, given) for given in (inputs.Start(1), inputs.Join(), inputs.Kick(1, 2))] == [
        "started",
        "started",
        "wrong_phase",
    ]


def test_a_ready_room_starts_when_the_one_who_is_not_ready_leaves():
    table = Table(game(seats=4, min_players=2, start="ready"), 3)
    ann, bo, cy = table.players
    table.ready(ann)
    table.ready(bo)
    assert table.room.phase == "lobby"
    table.leave(cy)
    assert table.room.phase == "playing"


def test_on_join_takes_typed_arguments_and_may_refuse():
    table = Table(game())
    for colour, code in [("plaid", "bad_colour"), (3, "bad_args")]:
        with pytest.raises(Refused, match=code):
            table.join("Ann", colour=colour)
    table.join("Ann", colour="blue")
    assert (table.game.hooks, len(table.players)) == (["join Ann blue"], 1)


def test_the_host_passes_to_someone_who_is_connected_and_ids_are_not_reused():
    table = Table(game(seats=4), 3)
    ann, bo, cy = table.players
    table.drop(bo)
    table.leave(ann)
    newcomer = table.join()
    assert (table.room.host, newcomer.seat, newcomer.id) == (cy, 0, 4)


def test_seats_teams_names_kick_and_lock():
    table = Table(game(seats=4, teams=2, unique_names=True), ["Ann", "Straße"])
    assert refusal(table, inputs.Join("STRASSE")) == "name_taken"
    assert (refusal(table, inputs.Sit(1, 1)), refusal(table, inputs.Sit(1, 4))) == ("seat_taken", "no_such_seat")
    table.step(inputs.Sit(1, 3))
    assert [(player.name, player.team) for player in table.players] == [("Straße", 1), ("Ann", 1)]
    assert refusal(table, inputs.Kick(2, 1)) == "not_host"
    table.step(inputs.Kick(1, 2))
    table.step(inputs.Lock(1))
    assert (len(table.players), refusal(table, inputs.Join("Cy"))) == (1, "locked")


def test_a_dropped_seat_is_kept_for_the_grace_period():
    table = Table(game(start="full", grace=10), ["Ann", "Bo"])
    ann = table.players[0]
    table.drop(ann)
    table.advance(9)
    table.resume(ann)
    table.advance(9)
    table.drop(ann)
    table.advance(11)
    assert table.game.hooks[2:] == ["drop Ann", "return Ann", "drop Ann", "leave Ann"]


def test_bots_make_up_the_numbers_and_take_over_and_the_leaver_still_loses():
    table = Table(game(seats=6, sizes=(4, 6), fill_with_bots=True), ["Ann"], bot=Idle)
    bo = table.join("Bo", seat=5, account=7)
    table.start()
    assert [(player.seat, player.is_bot) for player in table.players] == [(0, False), (1, False), (2, True), (3, True)]
    table.leave(bo)
    assert (table.room.at(1).is_bot, table.room.at(1).account) == (True, None)
    table.act(bo, "win")
    assert [(place.account, place.rank, place.won) for place in table.result if place.id == bo.id] == [
        (None, 1, True),
        (7, 5, False),
    ]


@pytest.mark.parametrize("ending", ["empty", "abandoned", "finished"])
def test_every_ending_runs_on_close_once_and_leaves_no_timer(ending):
    table = Table(game(seats=1, start="full", grace=None), 1)
    (ann,) = table.players
    {"empty": table.leave, "abandoned": table.drop, "finished": lambda p: table.act(p, "win")}[ending](ann)
    table.advance(301)
    assert (table.room.phase, table.game.hooks.count("close"), table.machine.core.state.timers) == ("closed", 1, {})
    assert refusal(table, inputs.Join()) == "no_such_room"


def test_a_room_that_nobody_enters_closes_even_if_its_game_waits_for_ever():
    table = Table(game(abandon=None))
    table.advance(61)
    assert table.room.phase == "closed"


def test_a_rematch_waits_for_everyone_and_starts_from_fresh_state():
    table = Table(game(start="full"))
    ann, bo = table.join("Ann", colour="blue"), table.join("Bo")
    table.drop(ann)
    table.resume(ann)
    table.act(ann, "win")
    table.rematch(ann)
    assert table.room.phase == "finished"
    table.rematch(bo)
    table.advance(1000)
    assert (table.room.phase, table.result, table.game.hooks) == ("playing", None, ["join Ann blue", "join Bo red"])


def test_reserved_seats_keep_their_teams_and_start_when_all_have_come():
    reserved = tuple(inputs.Join("Ann", team=team) for team in (1, 1, 0, 0))
    definition = definition_of(game(seats=4, teams=2, unique_names=True))
    machine = Machine.create(definition, inputs.Create("TEST", b"seed", 0, password="x", reserved=reserved))
    assert [machine.room.player(n).team for n in (1, 2, 3, 4)] == [1, 1, 0, 0]
    assert len({player.name for player in machine.room.players}) == 4
    for player in (1, 2, 3, 4):
        assert machine.room.phase == "lobby"
        machine.step(inputs.Return(player), 1)
    assert machine.room.phase == "playing"


async def look_up(key: str) -> str:
    return "late"


class Lingering(Plain):
    @action
    def end(self, room: Room, player: Player) -> None:
        room.finish()
        room.after(5, self.note, "timer")
        room.call(look_up, then=self.note)

    def note(self, room: Room, text: str) -> None:
        self.hooks.append(text)


def test_the_last_games_timers_and_answers_do_not_reach_a_rematch():
    table = Table(Lingering, ["Ann", "Bo"])
    table.start()
    table.act(table.players[0], "end")
    for player in list(table.players):
        table.rematch(player)
    table.answer("late")
    table.advance(10)
    assert table.game.hooks == ["join Ann red", "join Bo red"]
