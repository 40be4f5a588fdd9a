/** The explorer's field. Its slabs stay where they are while the runes are shuffled, and so does the focus. */

import { fill, h } from "/rumpus/dom.js";
import { nameOf, runeArt } from "./art.js";

/** @import {Act, Piece, RunesRoom} from "./game.js" */

const COLUMNS = 4;
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {RunesRoom} room @param {Act} act @param {AbortSignal} signal @returns {Piece} */
export function field(room, act, signal) {
  const slabs = room.public.field.map((_, place) =>
    h("button", { disabled: !room.me, style: { "--place": place }, onclick: () => pick(place) }),
  );
  let shown = 0;

  /** @param {number} place */
  function pick(place) {
    const { value, color } = room.public.field[place];
    act("check", { value, color });
  }

  /** @param {KeyboardEvent} event */
  function walk(event) {
    const arrow = ARROWS[event.key];
    if (!arrow || event.altKey || !room.playing) return;
    event.preventDefault();
    const from = slabs.findIndex((slab) => slab === document.activeElement);
    const column = (from + arrow[0] + COLUMNS) % COLUMNS;
    const row = (Math.floor(from / COLUMNS) + arrow[1] + COLUMNS) % COLUMNS;
    slabs[from < 0 ? 0 : row * COLUMNS + column].focus();
  }

  function draw() {
    if (room.public.turn === shown) return;
    shown = room.public.turn;
    room.public.field.forEach((rune, place) => fill(slabs[place], runeArt(rune.value, rune.color), h("span", {}, nameOf(rune))));
  }

  addEventListener("keydown", walk, { signal });
  return { element: h("div", { class: "runes-field", role: "group", "aria-label": "The field of runes" }, slabs), draw };
}
