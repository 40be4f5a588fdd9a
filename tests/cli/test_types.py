from pathlib import Path

from rumpus import Bundle
from rumpus.cli.emitted import emitted
from rumpus.cli.types import typescript
from rumpus.server.loading import bundled_names, load
from tests.commands import run
from tests.programs import require
from tests.testing.sink import Sink

USE = """
import type { Act, GameEvent, PrivateView, PublicView } from "./sink";
declare const act: Act, event: GameEvent, view: PublicView, own: PrivateView;

export const total: number = await act("add");
export const secret: string = own.secret;
await act("pick", { suit: "clubs", cells: [4], side: null });
await act("draw", { shape: { type: "Group", parts: [{ type: "Group" }] },
  pair: [1], spot: [1, 2], note: { text: "hi" } });
if (event.name === "drew" && event.data.shape.type === "Circle") event.data.shape.outerRadius.toFixed();
if (event.name === "picked") event.data satisfies null;
// @ts-expect-error
await act("subtract");
// @ts-expect-error
await act("pick");
// @ts-expect-error
await act("pick", { suit: "cups", cells: [] });
// @ts-expect-error
await act("add", { by: "1" });
// @ts-expect-error A default is left out of the JSON.
view.count.toFixed();
"""


def test_tsc_accepts_every_games_types_and_catches_misuse(tmp_path):
    tsc = require("tsc", "the packages of package.json", path=Path("node_modules/.bin").resolve())
    for bundle in [Bundle("sink", Sink), *map(load, [*bundled_names(), "examples/party", "examples/arena"])]:
        (tmp_path / f"{bundle.name}.ts").write_text(typescript(bundle))
    (tmp_path / "use.ts").write_text(USE)
    flags = "--noEmit --strict --target es2022 --lib es2022 --module esnext --moduleResolution bundler"
    assert run(tsc, *flags.split(), *tmp_path.glob("*.ts"), cwd=tmp_path) == ""


def test_events_are_found_by_name_variable_and_parameter():
    assert list(emitted(Sink)) == ["added", "chat", "drew", "picked"]
    assert list(emitted(load("literature").game)) == ["asked", "chat", "declared", "timed_out", "transferred"]
