/** Literature's page. */

import { fill, h, write } from "/rumpus/dom.js";
import { every, secondsUntil } from "/rumpus/time.js";
import { Controls } from "./controls.js";
import { felt } from "./felt.js";
import { logLines, scoreboard, sentence } from "./record.js";

export { teamNames } from "./people.js";

/** The clock appears only when the turn is nearly over. */
const WARNING_SECONDS = 30;

/** @param {HTMLElement} element @param {import("./types.js").Table} room @param {AbortSignal} signal */
export function mount(element, room, signal) {
  const controls = new Controls(room, element);
  const table = h("div", { class: "lit-felt" });
  const score = h("section", { class: "lit-score", "aria-label": "Score" });
  const lines = h("ol", {});
  const spoken = h("p", { class: "sr-only", role: "status" });
  const log = h("section", { class: "lit-log", "aria-label": "Log" }, h("h2", {}, "Log", h("small", {}, "keeps the last three asks")), lines);
  element.append(h("div", { class: "lit" }, score, h("section", { class: "lit-table", "aria-label": "Table" }, table), controls.element, log, spoken));
  /** @type {unknown} */
  let shown = null;

  function draw() {
    const view = room.public;
    // A rematch empties the view just before this page is taken down.
    if (!view.counts.length) return;
    // The latest play is animated once, and not again when someone comes or goes.
    table.toggleAttribute("data-still", view === shown);
    fill(table, felt(room, (seat) => controls.ask(seat)));
    fill(score, scoreboard(room));
    fill(lines, logLines(room));
    controls.draw();
    const play = view.log.at(-1);
    if (view !== shown) fill(spoken, play && [sentence(room, play), ". "], room.playing && view.turn === room.me?.seat && "Your turn.");
    shown = view;
    tick();
  }

  function tick() {
    const left = secondsUntil(room, room.public.deadline ?? Infinity);
    write(controls.clock, left <= WARNING_SECONDS ? `${left} s` : "");
  }

  room.on("change", draw);
  room.on("pending", () => controls.draw());
  draw();
  every(0.25, tick, signal);
}
