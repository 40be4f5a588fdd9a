/** The map, which unfolds as sides are opened, and the runes found on the present side. */

import { fill, h } from "/rumpus/dom.js";

/** @import {Piece, RunesRoom} from "./game.js" */

const MOST_FOLDS = 6;
const MOST_GEMS = 8;

/** @param {RunesRoom} room @returns {Piece} */
export function map(room) {
  const { eachSideCount } = room.public.settings;
  const count = Math.min(eachSideCount, MOST_FOLDS);
  const folds = Array.from({ length: count }, (_, index) =>
    h("div", { class: "runes-fold", style: { "--left": `${(100 * index) / Math.max(count - 1, 1)}%` } }),
  );
  const element = h("div", { class: "runes-map", role: "img", style: { "--folds": count } }, folds);

  function draw() {
    const { sides } = room.public;
    element.ariaLabel = `The map: ${sides} of ${eachSideCount} sides open`;
    folds.forEach((fold, index) => fold.classList.toggle("open", (index + 1) * eachSideCount <= sides * count));
  }

  return { element, draw };
}

/** @param {RunesRoom} room @returns {Piece} */
export function progress(room) {
  const element = h("div", { class: "runes-progress" });

  function draw() {
    const { sides, count, settings } = room.public;
    const found = settings.count - count;
    const tally = `${found} of ${settings.count} runes`;
    const gems = Array.from({ length: Math.min(settings.count, MOST_GEMS) }, (_, n) => h("i", { class: n < found ? "lit" : null }));
    fill(
      element,
      h("b", {}, `Side ${Math.min(sides + 1, settings.eachSideCount)} of ${settings.eachSideCount}`),
      settings.count > MOST_GEMS ? tally : h("span", { class: "runes-gems", role: "img", "aria-label": tally }, gems),
    );
  }

  return { element, draw };
}
