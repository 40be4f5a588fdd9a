/** The rune's clock and the side's. */

import { h, svg, write } from "/rumpus/dom.js";
import { every, minutes } from "/rumpus/time.js";

/** @import {Piece, RunesRoom} from "./game.js" */

const REDRAW_SECONDS = 0.1;
const URGENT = 0.27;

/** @param {RunesRoom} room @param {AbortSignal} signal @returns {Piece} */
export function clocks(room, signal) {
  const { maxResponseTime, sidesTime } = room.public.settings;
  const rune = dial("Rune", maxResponseTime);
  const side = dial("Side", sidesTime);

  function draw() {
    const { rune_ends, side_ends, stopped } = room.public.clocks;
    const now = stopped ?? room.now;
    rune.show(rune_ends - now);
    side.show(side_ends - now);
  }

  every(REDRAW_SECONDS, () => room.online && draw(), signal);
  return { element: h("div", { class: "runes-clocks" }, rune.element, side.element), draw };
}

/** @param {string} name @param {number} whole */
function dial(name, whole) {
  const circle = { cx: 50, cy: 50, r: 45, pathLength: 1 };
  const arc = svg("circle", { ...circle, class: "runes-arc" });
  const digits = h("b");
  const element = h(
    "div",
    { class: "runes-dial", role: "timer", "aria-label": `${name} clock` },
    svg("svg", { viewBox: "0 0 100 100", "aria-hidden": true }, svg("circle", circle), arc),
    digits,
    h("span", { class: "runes-label" }, name),
  );

  /** @param {number} seconds */
  function show(seconds) {
    const left = Math.min(Math.max(seconds, 0), whole);
    arc.setAttribute("stroke-dashoffset", (1 - left / whole).toFixed(3));
    write(digits, whole < 60 ? String(Math.ceil(left)) : minutes(Math.ceil(left)));
    element.classList.toggle("urgent", left / whole < URGENT);
  }

  return { element, show };
}
