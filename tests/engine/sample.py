"""A game that uses every part of the engine, and a driver that gives it inputs."""

import contextlib
import hashlib
import sys
from functools import cached_property

from msgspec import json, msgpack

from rumpus import Game, Lobby, Player, Refused, Room, Struct, action
from rumpus.engine import inputs
from rumpus.engine.definition import definition_of
from rumpus.engine.machine import Machine


async def double(key: str, number: int) -> int:
    return 2 * number


class Rolled(Struct):
    pips: int


class Dice(Game):
    lobby = Lobby(seats=3, min_players=1, late_join=True, grace=2)
    rolls: dict[str, list[int]] = {}
    log: list[str] = []

    @cached_property
    def total(self) -> int:
        return sum(map(sum, self.rolls.values()))

    @action
    def roll(self, room: Room, player: Player, fail: str = "") -> int:
        pips = room.random.randint(1, 6)
        self.rolls.setdefault(player.name, []).append(pips)
        self.clear_cached()
        room.emit(Rolled(pips), to=player if pips % 2 else None)
        room.after(pips / 4, self.note, player.name)
        if pips == 1:
            room.call(double, self.total, then=self.doubled, context=(player.name,))
        if pips == 2:
            room.enter("hurry", 1, then=self.relax)
        if self.total > 40:
            room.finish(scores={p.id: sum(self.rolls.get(p.name, [])) for p in room.players})
        if fail:
            room.kick(player)
            raise Refused(fail) if fail == "refused" else ZeroDivisionError
        return pips

    def note(self, room: Room, name: str) -> None:
        self.log.append(f"{name} {room.now} {room.random.random()}")

    def doubled(self, room: Room, number: int, name: str) -> None:
        self.log.append(f"{name} {number}")

    def relax(self, room: Room) -> None:
        room.enter("calm")

    def on_drop(self, room: Room, player: Player) -> None:
        self.log.append(f"{player.name} dropped")

    def view(self, room: Room) -> int:
        return self.total


class TickingDice(Dice):
    tick_rate = 5

    def on_tick(self, room: Room, dt: float) -> None:
        self.log[:1] = [f"tick {room.now} {room.random.getrandbits(8)}"]


def new_machine(game):
    machine = Machine.create(definition_of(game), inputs.Create("TEST", b"s" * 32, 0, exhibition=True))
    machine.step(inputs.Join(), 0)
    machine.step(inputs.Start(None), 0)
    machine.take_events()
    return machine


def drive(machine, script):
    """Runs (time, kind, player) lines, and gives everything that came out."""
    outputs = []
    for at, kind, player in script:
        while due := machine.next_due(at):
            machine.step(*due)
        calls = list(machine.core.state.calls)
        given = {
            "join": inputs.Join(),
            "roll": inputs.Act(player, "roll"),
            "refused": inputs.Act(player, "roll", b'{"fail":"refused"}'),
            "bug": inputs.Act(player, "roll", b'{"fail":"bug"}'),
            "drop": inputs.Drop(player),
            "return": inputs.Return(player),
            "rematch": inputs.Rematch(player),
            "answer": inputs.Answer(calls[0], b"7") if calls else inputs.Chat(player, "hi"),
        }[kind]
        with contextlib.suppress(Refused, ZeroDivisionError):
            outputs.append(json.encode(machine.step(given, at)))
        outputs += [json.encode([event.name, event.encoded, sorted(event.to or ())]) for event in machine.take_events()]
        outputs.append(json.encode(machine.view()))
    return outputs


def fingerprint(machine, script):
    return hashlib.sha256(msgpack.encode((drive(machine, script), machine.snapshot()))).hexdigest()


def print_fingerprints():
    for name, snapshot, script in msgpack.decode(sys.stdin.buffer.read()):
        print(fingerprint(Machine.restore(definition_of(globals()[name]), snapshot), script))
