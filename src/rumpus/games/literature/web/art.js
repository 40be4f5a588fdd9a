/** The faces of the cards. */

import { h, svg } from "/rumpus/dom.js";
import { cardName, JOKER, parts, SETS } from "./deck.js";

/** Each fills a square of 20. @type {Record<string, string>} */
const PIPS = {
  H: "M10 19C7 15 1 11.5 1 6.3 1 1 8 0 10 5.2 12 0 19 1 19 6.3 19 11.5 13 15 10 19Z",
  D: "M10 0Q13.5 5.5 18 10 13.5 14.5 10 20 6.5 14.5 2 10 6.5 5.5 10 0Z",
  S: "M10 0C13 4.5 19 7.5 19 12 19 16.5 13.5 17.3 11 14Q11.3 17.5 13.5 20H6.5Q8.7 17.5 9 14C6.5 17.3 1 16.5 1 12 1 7.5 7 4.5 10 0Z",
  C: "M6.7 8A4.5 4.5 0 1 1 13.3 8 4.5 4.5 0 1 1 11 14Q11.3 17.5 13.5 20H6.5Q8.7 17.5 9 14A4.5 4.5 0 1 1 6.7 8Z",
  JOKER: "M10 0 12.8 6.6 20 7.3 14.6 12 16.2 19 10 15.4 3.8 19 5.4 12 0 7.3 7.2 6.6Z",
};
/** What the court cards wear. @type {Record<string, string>} */
const HATS = {
  K: "M25 44 22 29 30 36 37 25 44 36 52 29 49 44Z",
  Q: "M26 44 23 33Q30 40 31 31 35 37 37 28 39 37 43 31 44 40 51 33L48 44Z",
  J: "M26 44V36L31.5 39 37 32 42.5 39 48 36V44Z",
};

/** @param {string} suit @param {number} x @param {number} y @param {number} size */
function pip(suit, x, y, size) {
  return svg("path", { d: PIPS[suit], transform: `translate(${x - size / 2} ${y - size / 2}) scale(${size / 20})` });
}

function jester() {
  const bells = [[16, 58], [38, 29], [55, 57]];
  return [
    pip(JOKER, 13, 14, 17),
    svg("path", { d: "M25 70Q25 52 16 56 22 40 33 55 29 40 38 31 39 44 41 55 50 40 55 55 47 53 47 70Z" }),
    svg("rect", { class: "gold", x: 23, y: 68, width: 26, height: 6, rx: 3 }),
    bells.map(([cx, cy]) => svg("circle", { class: "gold", cx, cy, r: 3 })),
  ];
}

/** @param {string} card @param {import("/rumpus/dom.js").Attributes} [attributes] */
export function face(card, attributes = {}) {
  const { rank, suit } = parts(card);
  const hat = HATS[rank];
  return svg(
    "svg",
    { class: "lit-card", "data-suit": suit, viewBox: "0 0 60 84", role: "img", "aria-label": cardName(card), ...attributes },
    svg("rect", { class: "paper", x: 0.5, y: 0.5, width: 59, height: 83, rx: 6 }),
    card === JOKER
      ? jester()
      : [
          svg("text", { x: 13, y: 20, "letter-spacing": rank === "10" ? -2 : 0 }, rank),
          pip(suit, 13, 31, 13),
          hat && svg("path", { class: "gold", d: hat }),
          pip(suit, 37, hat ? 62 : 59, hat ? 29 : 34),
        ],
  );
}

/** @param {string} suit */
function glyph(suit) {
  return svg("svg", { viewBox: "0 0 20 20", "aria-hidden": true }, pip(suit, 10, 10, 20));
}

/** A card as a word in a sentence. @param {string} card */
export function chip(card) {
  const { rank, suit } = parts(card);
  return h("span", { class: "lit-chip", "data-suit": suit, role: "img", "aria-label": cardName(card) }, rank || "Joker", glyph(suit));
}

/** A set's mark, such as 2–7 and a club. @param {string} set */
export function emblem(set) {
  const [first, last] = [parts(SETS[set][0]), parts(SETS[set][5])];
  const text = last.rank ? `${first.rank}–${last.rank}` : "8s";
  return h("span", { class: "lit-chip", "data-suit": last.suit, role: "img", "aria-label": set }, text, glyph(last.suit));
}
