/** The solver's cube, which turns a new face forward for each rune. */

import { fill, h } from "/rumpus/dom.js";
import { nameOf, runeArt } from "./art.js";

/** @import {Piece, RunesRoom} from "./game.js" */

/** @param {RunesRoom} room @returns {Piece} */
export function cube(room) {
  const faces = [0, 1, 2, 3].map((index) => h("div", { class: "runes-face", style: { "--face": index } }));
  const solid = h("div", { class: "runes-cube" }, faces, h("div", { class: "runes-face runes-lid" }));
  const name = h("h3", { class: "runes-wanted", role: "status" });
  let shown = 0;

  function draw() {
    const { turn } = room.public;
    const rune = room.private?.rune;
    if (!rune || turn === shown) return;
    shown = turn;
    solid.style.setProperty("--turn", String(turn));
    faces.forEach((face, index) => fill(face, index === turn % faces.length && runeArt(rune.value, rune.color)));
    name.textContent = nameOf(rune);
  }

  return { element: h("div", { class: "runes-altar" }, h("div", { class: "runes-scene" }, solid), name), draw };
}
