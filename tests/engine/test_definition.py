from collections import defaultdict
from typing import Any

import pytest

import rumpus
from rumpus import DefinitionError, Game, Lobby, Player, Refused, Room, Struct, action, field
from rumpus.engine.definition import definition_of
from rumpus.engine.errors import BrokenRoom, UnsavableState
from rumpus.engine.machine import Machine
from rumpus.testing import Table


def test_the_public_api_is_this():
    names = (
        "Bot Bundle DefinitionError Game Lobby Meta Move Placing Player Raw Refused Room Sight Struct action field move"
        " Entrant GameServer Match Matchmaking"
    )
    assert set(rumpus.__all__) == set(names.split())


class Inner(Struct):
    seen: set[int] = set()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("seen: set[int] = field(default_factory=set)", r"Mine\.seen is a set"),
        ("inner: list[Inner] = []", r"Mine\.inner\[\]\.seen is a set"),
        ("extra: Any = None", r"Mine\.extra has no exact type"),
        ("extra: dict = {}", r"Mine\.extra\[key\] has no exact type"),
        ("where: defaultdict | Room | None = None", "cannot be saved"),
        ("turn: Player | None = None", "keep the player's id"),
        ("board = [0] * 9", "every room would share it"),
        ("turn: int", "needs a default"),
        ("view: int = 0", "a name that Game uses"),
        ("score: int = 0\n    def score(self): ...", "both a field and a method"),
        ("score: int = 0\n    @action\n    def score(self, room, player): ...", "both a field and a method"),
        ("@action\n    async def go(self, room, player): ...", "must be a plain `def`"),
        ("async def on_start(self, room): ...", "must be a plain `def`"),
        ("@action\n    def go(self, room, player, cell): ...", "no type for `cell`"),
        ("@action\n    def go(self, cell: int): ...", r"write def go\(self, room, player"),
        ("def view(self): ...", r"must be written def view\(self, room\)"),
        ("def on_tick(self, room, dt): ...", "needs both on_tick and a tick_rate"),
        ("lobby = Lobby(start='later')", "write one of"),
        ("lobby = Lobby(seats=2, min_players=3)", "min_players <= seats"),
        ("options: int = 0", "must be a Struct"),
    ],
)
def test_a_mistake_fails_at_import_and_says_what_to_write(body, message):
    names = {kind.__name__: kind for kind in (Any, Game, Inner, Lobby, Player, Room, action, defaultdict, field)}
    with pytest.raises(DefinitionError, match=message):
        exec(f"class Mine(Game):\n    {body}", names | {"__name__": __name__})


class Careless(Game):
    lobby = Lobby(seats=1, start="full")
    count: int = 0
    tally: dict[str, int] = {}
    rows: list[list[int]] = []

    @action
    def slip(self, room: Room, player: Player, how: str) -> None:
        match how:
            case "float":
                self.count += 0.5
            case "defaultdict":
                self.tally = defaultdict(int)
            case "shared":
                self.rows = [[0]] * 2
            case "tuple":
                self.rows = [(1, 2)]
            case "undeclared":
                self.extra = 1


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ("float", r"Expected `int`, got `float` - at `\$\.count`"),
        ("defaultdict", r"Careless\.tally is a defaultdict"),
        ("shared", r"Careless\.rows\[0\] and Careless\.rows\[1\] are one object"),
        ("tuple", r"Careless\.rows\[0\] is a tuple"),
        ("undeclared", r"Careless\.extra is not a field"),
    ],
)
def test_state_that_would_not_be_restored_is_named_and_undone(how, message):
    table = Table(Careless, 1)
    with pytest.raises(UnsavableState, match=message):
        table.act(table.players[0], "slip", how=how)
    assert table.game == Careless()


def test_a_value_of_the_wrong_type_is_undone_in_production_too():
    table = Table(Careless, 1, check=False)
    with pytest.raises(UnsavableState):
        table.act(table.players[0], "slip", how="float")
    assert table.game.count == 0


class Options(Struct):
    seats: int = 2
    minutes: float = 1


class Tunable(Game):
    options: Options = field(default_factory=Options)


def test_options_are_checked_and_override_the_lobby():
    table = Table(Tunable, 3, options={"seats": 3, "minutes": "0.5"})
    assert (table.game.options.minutes, len(table.players)) == (0.5, 3)
    for bad, message in [({"seat": 3}, "no option 'seat'"), ({"seats": "x"}, "seats"), ({"seats": 0}, "seats")]:
        with pytest.raises(Refused, match=message):
            Table(Tunable, options=bad)


def test_newer_code_opens_an_older_snapshot():
    class Old(Game):
        name: str = "a b"

    class Grown(Game):
        name: str = ""
        added: int = 7

    class Unfit(Game):
        name: list[str] = []

    class Migrated(Unfit):
        version = 1

        @classmethod
        def migrate(cls, state, version):
            return {"name": state["name"].split()}

    snapshot = Table(Old).machine.snapshot()
    assert Machine.restore(definition_of(Grown), snapshot).core.game == Grown("a b", 7)
    migrated = Machine.restore(definition_of(Migrated), snapshot)
    assert migrated.core.game.name == ["a", "b"]
    with pytest.raises(BrokenRoom, match=r"does not fit Unfit.*name"):
        Machine.restore(definition_of(Unfit), snapshot)
    with pytest.raises(BrokenRoom, match="saved by version 1"):
        Machine.restore(definition_of(Old), migrated.snapshot())


class Stake(Struct):
    chips: list[int] = []


class Bank(Game):
    lobby = Lobby(start="open")
    options: Stake = field(default_factory=Stake)
    stakes: list[Stake] = []

    @action
    def bet(self, room: Room, player: Player, stake: Stake) -> None:
        self.stakes.append(stake)


def test_an_integer_that_could_not_be_saved_is_refused_before_the_game_sees_it():
    table = Table(Bank, 1)
    table.act(table.players[0], "bet", stake={"chips": [2**64 - 1, -(2**63)]})
    for chips in (2**64, -(2**63) - 1):
        with pytest.raises(Refused, match=r"bad_args.*64 bits"):
            table.act(table.players[0], "bet", stake={"chips": [chips]})
        with pytest.raises(Refused, match=r"bad_options.*64 bits"):
            Table(Bank, options={"chips": [chips]})
