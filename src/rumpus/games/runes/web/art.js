/** The runes. Each colour has a pattern of its own, so that nobody needs to see the colour. */

import { svg } from "/rumpus/dom.js";

/** @import {Color, Shape} from "./game.js" */

/** @type {Record<Color, {paint: string, ink: string, size: number, marks: string}>} */
export const COLORS = {
  Red: { paint: "#ee4b3c", ink: "#84160f", size: 14, marks: "M0 0h5L0 5ZM14 0v5l-9 9H0Z" },
  Green: { paint: "#27a55c", ink: "#e2ffe9", size: 15, marks: "M7.5 4a3.5 3.5 0 1 0 .01 0Z" },
  Yellow: { paint: "#ffd23d", ink: "none", size: 10, marks: "M0 0Z" },
  Pink: { paint: "#ffaddb", ink: "#ad3380", size: 14, marks: "M0 9l7-6 7 6v3L7 6l-7 6Z" },
};

/** @type {Record<Shape, {outline: string, edges?: string, light?: string, shade?: string}>} */
export const SHAPES = {
  Cylinder: {
    outline: "M21 21a29 12 0 0 1 58 0v58a29 12 0 0 1-58 0Z",
    edges: "M21 21a29 12 0 0 0 58 0",
    light: "M21 21a29 12 0 0 1 58 0a29 12 0 0 1-58 0Z",
    shade: "M79 21v58a29 12 0 0 1-15 10.5V31.5A29 12 0 0 0 79 21Z",
  },
  Torus: {
    outline: "M50 14a46 36 0 1 0 .01 0ZM50 35a19 12 0 1 1-.01 0Z",
    light: "M13 44C16 26 38 18 55 20 36 23 22 31 13 44Z",
    shade: "M4 50a46 36 0 0 0 92 0a46 25 0 0 1-92 0Z",
  },
  Box: {
    outline: "M50 7l38 18v48L50 93 12 73V25Z",
    edges: "M12 25l38 19 38-19M50 44v49",
    light: "M50 7l38 18-38 19-38-19Z",
    shade: "M88 25v48L50 93V44Z",
  },
  Sphere: {
    outline: "M50 9a41 41 0 1 0 .01 0Z",
    light: "M22 42C20 28 32 17 46 18 48 30 36 42 22 42Z",
    shade: "M79 21A41 41 0 0 1 21 79 46 46 0 0 0 79 21Z",
  },
};

/** The fills that every rune on the page refers to. */
export function patterns() {
  const tiles = Object.entries(COLORS).map(([color, { paint, ink, size, marks }]) =>
    svg(
      "pattern",
      { id: `runes-${color}`, width: size, height: size, patternUnits: "userSpaceOnUse" },
      svg("rect", { width: size, height: size, fill: paint }),
      svg("path", { d: marks, fill: ink }),
    ),
  );
  return svg("svg", { class: "sr-only", "aria-hidden": true }, svg("defs", {}, tiles));
}

/** With no colour it is bare stone, and with no shape a patch of the colour. @param {Shape | null} shape @param {Color | null} color */
export function runeArt(shape, color) {
  const { outline, edges, light, shade } = shape ? SHAPES[shape] : /** @type {typeof SHAPES.Box} */ ({ outline: PATCH });
  return svg(
    "svg",
    { class: "runes-art", viewBox: "0 0 100 100", "aria-hidden": true },
    svg("path", { d: outline, fill: color ? `url(#runes-${color})` : "#a9bcc0", "fill-rule": "evenodd" }),
    light && svg("path", { d: light, fill: "#fff", opacity: 0.4 }),
    shade && svg("path", { d: shade, fill: "#000", opacity: 0.26 }),
    svg("path", { d: outline + (edges ?? ""), fill: "none", stroke: "#081218", "stroke-width": 3, "stroke-linejoin": "round" }),
  );
}

const PATCH = "M12 16q19-10 38 0t38 0v68q-19 10-38 0t-38 0Z";

/** @param {{value: Shape, color: Color}} rune */
export function nameOf({ value, color }) {
  return `${color} ${value.toLowerCase()}`;
}
