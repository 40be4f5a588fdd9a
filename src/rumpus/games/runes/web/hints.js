/** Quick hints: the solver's buttons, and what the explorer is told. */

import { fill, h } from "/rumpus/dom.js";
import { isShortcut } from "/rumpus/keys.js";
import { COLORS, SHAPES, runeArt } from "./art.js";

/** @import {Act, Color, Hint, Piece, RunesRoom, Shape} from "./game.js" */

/** @type {(Hint & {code: string})[]} */
const CHOICES = [
  ...Object.keys(COLORS).map((color, n) => ({ value: null, color: /** @type {Color} */ (color), code: `Digit${n + 1}` })),
  ...Object.keys(SHAPES).map((value, n) => ({ value: /** @type {Shape} */ (value), color: null, code: `Key${"QWER"[n]}` })),
];

/** @param {RunesRoom} room @param {Act} act @param {AbortSignal} signal @returns {Piece} */
export function hintButtons(room, act, signal) {
  const buttons = CHOICES.map(({ value, color, code }) =>
    h(
      "button",
      { "aria-label": value ?? color, "aria-keyshortcuts": code.at(-1), onclick: () => act("hint", { value, color }) },
      runeArt(value, color),
      value ?? color,
      h("kbd", {}, code.at(-1)),
    ),
  );

  /** @param {KeyboardEvent} event */
  function press(event) {
    if (isShortcut(event) || event.repeat) return;
    buttons[CHOICES.findIndex(({ code }) => code === event.code)]?.click();
  }

  function draw() {
    const { hint } = room.public;
    CHOICES.forEach(({ value, color }, n) => {
      buttons[n].setAttribute("aria-pressed", String(value ? value === hint.value : color === hint.color));
    });
  }

  addEventListener("keydown", press, { signal });
  const caption = h("p", { class: "runes-label" }, "Say it aloud, or send its colour and its shape");
  return { element: h("div", { class: "runes-hints", role: "group", "aria-label": "Quick hints" }, caption, buttons), draw };
}

/** @param {RunesRoom} room @returns {Piece} */
export function hintsHeard(room) {
  const color = h("div", { class: "runes-clue" });
  const shape = h("div", { class: "runes-clue" });

  /** @param {HTMLElement} slot @param {string} kind @param {string | null} word @param {() => Node} art */
  function show(slot, kind, word, art) {
    if (slot.dataset.word === (word ?? "")) return;
    slot.dataset.word = word ?? "";
    const unknown = h("span", { class: "runes-art", "aria-hidden": true }, "?");
    fill(slot, word ? art() : unknown, h("span", {}, h("span", { class: "runes-label" }, kind), h("b", {}, word ?? "No hint yet")));
  }

  function draw() {
    const { hint } = room.public;
    show(color, "Colour", hint.color, () => runeArt(null, hint.color));
    show(shape, "Shape", hint.value, () => runeArt(hint.value, null));
  }

  return { element: h("div", { class: "runes-heard", role: "status", "aria-label": "The solver's hints" }, color, shape), draw };
}
