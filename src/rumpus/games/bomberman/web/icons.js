/** The bonuses' names, colours and outlines, for the canvas and for the panels. Each outline fills 24 by 24. */

import { svg } from "/rumpus/dom.js";

/** @import {BonusKind} from "./pieces.js" */

/** @type {Record<BonusKind, {name: string, gain: string, colour: string, path: string}>} */
export const BONUSES = {
  range: {
    name: "Range",
    gain: "Longer blast",
    colour: "#ff7a45",
    path: "M12 1c1 5 8 8 8 14a8 8 0 0 1-16 0c0-3 2-5 3-7 1 2 1 3 2 3 2-3 1-7 3-10zm0 12c-2 2-3 3-3 5a3 3 0 0 0 6 0c0-2-2-3-3-5z",
  },
  fuse: {
    name: "Fuse",
    gain: "Shorter fuse",
    colour: "#c084fc",
    path: "M9 1h6v3H9zm3 4a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 3a6 6 0 0 1 6 6h-6z",
  },
  cooldown: {
    name: "Reload",
    gain: "Faster reload",
    colour: "#38bdf8",
    path: "M12 2a10 10 0 1 0 10 12h-4.3A6 6 0 1 1 16 7.6L13 11h9V2l-3 3a10 10 0 0 0-7-3z",
  },
  speed: { name: "Speed", gain: "Faster feet", colour: "#facc15", path: "M14 1 4 14h6l-1 9L20 9h-7z" },
  health: { name: "Lives", gain: "Extra life", colour: "#fb7185", path: "M12 22 3.5 13A5.7 5.7 0 0 1 12 5.5 5.7 5.7 0 0 1 20.5 13z" },
  bombs: {
    name: "Bombs",
    gain: "Extra bomb",
    colour: "#94a3b8",
    path: "M14.5 7A8.5 8.5 0 1 0 18 10.5L19.5 9 16 5.5zM20.5 0l1 2.5L24 3.5l-2.5 1-1 2.5-1-2.5-2.5-1 2.5-1zM5 14a6 6 0 0 1 5-5v2a4 4 0 0 0-3 3z",
  },
  last_bomb: {
    name: "Last bomb",
    gain: "A bomb for the road",
    colour: "#a3e635",
    path: "M12 2a9 9 0 0 0-6 16v4h12v-4a9 9 0 0 0-6-16zM8.5 9a2.3 2.3 0 1 1 0 4.6 2.3 2.3 0 0 1 0-4.6zm7 0a2.3 2.3 0 1 1 0 4.6 2.3 2.3 0 0 1 0-4.6zM12 14.5l1.5 3h-3z",
  },
  shield: { name: "Shield", gain: "Shield", colour: "#2dd4bf", path: "M12 1l9 3v8c0 5-4 9-9 11-5-2-9-6-9-11V4zm0 4v14c3-1.5 5.5-4 5.5-7V6.8z" },
};

/** @param {BonusKind} kind */
export function icon(kind) {
  return svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: BONUSES[kind].path, "fill-rule": "evenodd" }));
}

export function speaker() {
  const waves = svg("path", { class: "on", d: "M16 8a5 5 0 0 1 0 8m3-11a9 9 0 0 1 0 14" });
  const cross = svg("path", { class: "off", d: "m16 9 6 6m0-6-6 6" });
  return svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: "M2 9h4l6-5v16l-6-5H2z" }), waves, cross);
}
