// The robot parts: four slots in four grades, each drawn in its place on a figure of 200 by 260.

/** @typedef {"head" | "body" | "arms" | "legs"} Slot */

/** @type {Slot[]} An item's `type` is an index of this. */
export const TYPES = ["arms", "legs", "body", "head"];
/** @type {Slot[]} In the order in which the page lists them. */
export const SLOTS = ["head", "body", "arms", "legs"];

const INK = "#10161f";
const [RUST, RUST_DARK, TAPE] = ["#b9733f", "#7d4526", "#d9cfb4"];
const [STEEL, STEEL_DARK, RED] = ["#a9bccf", "#617691", "#ff6b5e"];
const [VIOLET, VIOLET_DARK, NEON] = ["#a184ff", "#5a42b8", "#5ff5e0"];
const [GOLD, GOLD_DARK, FLAME] = ["#ffd04a", "#d18f1c", "#ff7b36"];

/** @param {string} left Drawn on both sides. */
const pair = (left) => `${left}<g transform="matrix(-1 0 0 1 200 0)">${left}</g>`;
/** @type {(d: string, fill: string) => string} */
const shape = (d, fill) => `<path d="${d}" fill="${fill}"/>`;
/** @type {(d: string, color?: string, width?: number) => string} */
const line = (d, color = INK, width = 3) => `<path d="${d}" fill="none" stroke="${color}" stroke-width="${width}"/>`;
/** @type {(d: string, color: string, width: number) => string} */
const pipe = (d, color, width) => line(d, INK, width + 6) + line(d, color, width);
/** @type {(x: number, y: number, r: number, fill: string) => string} */
const disc = (x, y, r, fill) => `<circle cx="${x}" cy="${y}" r="${r}" fill="${fill}"/>`;
/** @type {(x: number, y: number, w: number, h: number, r: number, fill: string) => string} */
const box = (x, y, w, h, r, fill) => `<rect x="${x}" y="${y}" width="${w}" height="${h}" rx="${r}" fill="${fill}"/>`;
/** @param {string} d */
const ghost = (d) => `<path d="${d}" fill="none" stroke="#6f8a96" stroke-width="2.5" stroke-dasharray="4 7"/>`;

/** @type {Record<Slot, [name: string, drawing: string][]>} Nothing, then the grades from worst to best. */
const PARTS = {
  head: [
    ["No head", ghost("M72 34h56v50H72zM100 34V20") + line("M88 56v6M112 56v6", "#6f8a96", 4)],
    [
      "Old bucket",
      line("M68 70Q48 22 104 14", STEEL_DARK) +
        shape("M76 30l46-3 4 20-4 6 7 5 4 28H66z", RUST) +
        box(62, 80, 76, 8, 3, RUST_DARK) +
        disc(87, 55, 9, TAPE) +
        disc(89, 57, 2, INK) +
        line("M106 50l10 10m0-10l-10 10M88 73l7-3 7 3 8-3"),
    ],
    [
      "Happy telly",
      line("M100 32L82 12M100 32l22-22", STEEL) +
        disc(82, 12, 4, RED) +
        disc(122, 10, 4, RED) +
        box(62, 30, 76, 58, 11, STEEL) +
        box(69, 38, 51, 42, 9, "#17403c") +
        line("M85 51v7M104 51v7M85 67q10 8 19 0", "#8cffb5", 4) +
        disc(129, 47, 3.5, RED) +
        line("M126 62h6m-6 7h6"),
    ],
    [
      "Neon visor",
      pair(shape("M70 66L54 58V22l18 22z", VIOLET_DARK)) +
        shape("M66 58q0-36 34-36t34 36v14l-18 16H84L66 72z", VIOLET) +
        shape("M95 12h10l3 28H92z", NEON) +
        box(70, 48, 60, 18, 9, INK) +
        line("M80 57h40", NEON, 6) +
        line("M92 74v7m8-7v7m8-7v7"),
    ],
    [
      "Scrap king",
      pair(box(57, 52, 12, 22, 5, GOLD_DARK)) +
        box(65, 34, 70, 54, 15, GOLD) +
        shape("M70 36L65 10l19 13 16-18 16 18 19-13-5 26z", FLAME) +
        disc(100, 26, 4.5, NEON) +
        pair(shape("M69 49h31v4l-5 2q-1 12-12 12T69 49z", INK)) +
        line("M78 59l5-6M111 59l5-6", "#fff", 2) +
        shape("M86 73l29-2q-3 11-15 11t-14-9z", "#fff"),
    ],
  ],
  body: [
    ["No body", ghost("M66 94h68v76H66z")],
    [
      "Leaky bin",
      shape("M63 98h74l-7 76H70z", RUST) +
        box(58, 89, 84, 11, 4, RUST_DARK) +
        line("M80 110l2 54m18-54v54m20-54l-2 54", RUST_DARK) +
        shape("M96 133l30-12 5 12-30 12z", TAPE),
    ],
    [
      "Spin dryer",
      box(60, 89, 80, 85, 9, STEEL) +
        line("M60 108h80M104 99h26") +
        disc(73, 99, 3.5, RED) +
        disc(100, 140, 25, STEEL_DARK) +
        disc(100, 140, 17, "#6cc8ff") +
        line("M87 142q6-7 13 0t13 0", "#fff"),
    ],
    [
      "Boom box",
      shape("M56 98l12-9h64l12 9-8 58-16 18H80l-16-18z", VIOLET) +
        box(76, 98, 48, 20, 4, INK) +
        line("M84 113v-5m8 5v-10m8 10v-6m8 6v-10m8 10v-3", NEON, 4) +
        pair(disc(82, 139, 14, VIOLET_DARK) + disc(82, 139, 6, NEON)) +
        line("M88 164h24"),
    ],
    [
      "Star core",
      shape("M66 96l-22 94q56-16 112 0l-22-94z", "#d8344f") +
        shape("M54 89h92l-6 48-16 20v17H76v-17l-16-20z", GOLD) +
        box(73, 158, 54, 16, 4, GOLD_DARK) +
        disc(100, 123, 24, INK) +
        shape("M100 101l7 14 15 2-11 11 3 15-14-7-14 7 3-15-11-11 15-2z", NEON),
    ],
  ],
  arms: [
    ["No arms", pair(ghost("M58 102L36 130v36"))],
    [
      "Utensils",
      pipe("M64 108L38 126l-4 30", RUST, 5) +
        pipe("M24 178v-12q0-10 10-10t10 10v12M34 156v22", TAPE, 2) +
        pipe("M136 108l24 16 6 34", RUST, 5) +
        shape("M151 176q0-20 15-20t17 18z", "#b8453b") +
        disc(38, 126, 6, RUST_DARK) +
        disc(160, 124, 6, RUST_DARK),
    ],
    [
      "Hose claws",
      pair(
        pipe("M62 108q-30 0-30 44", STEEL_DARK, 11) +
          line("M47 105l5 12M34 116l10 7M27 134l13 3") +
          pipe("M23 178a13 13 0 1 1 18 0", RED, 6),
      ),
    ],
    [
      "Power fists",
      pair(
        pipe("M56 106L34 126v16", VIOLET_DARK, 11) +
          disc(52, 104, 14, VIOLET) +
          box(18, 134, 32, 26, 6, VIOLET) +
          line("M25 146h18", NEON, 5) +
          box(15, 158, 38, 24, 9, VIOLET_DARK) +
          line("M27 171v10m13-10v10"),
      ),
    ],
    [
      "Zappers",
      pair(
        pipe("M52 106L30 128", GOLD_DARK, 13) +
          shape("M38 96L26 76l24 12z", FLAME) +
          shape("M32 112q0-26 30-24v24z", GOLD) +
          shape("M29 160l-11 15h9l-4 14 18-19h-9l5-10z", NEON) +
          box(14, 122, 34, 36, 9, GOLD) +
          box(11, 152, 40, 10, 4, GOLD_DARK) +
          disc(31, 137, 5, FLAME),
      ),
    ],
  ],
  legs: [
    ["No legs", pair(ghost("M84 178v66H68"))],
    [
      "Peg leg",
      pipe("M84 172l-3 34 2 40", RUST_DARK, 6) +
        pipe("M116 172v10l9 6-18 8 18 8-18 8 9 6v6", STEEL_DARK, 2) +
        shape("M106 222h20v13q20 2 20 15h-40z", RUST) +
        box(73, 200, 17, 11, 2, TAPE),
    ],
    [
      "Tank tracks",
      pair(box(78, 170, 14, 34, 2, STEEL_DARK)) +
        shape("M70 198h60l12 20H58z", STEEL) +
        box(46, 214, 108, 36, 18, STEEL_DARK) +
        pair(disc(66, 232, 10, STEEL) + disc(66, 232, 2, INK)) +
        disc(100, 232, 10, RED),
    ],
    [
      "Skates",
      pair(
        pipe("M86 172l-8 28 2 20", VIOLET_DARK, 12) +
          disc(78, 198, 9, VIOLET) +
          shape("M68 212h25v27H50q0-13 18-15z", VIOLET) +
          [56, 72, 88].map((x) => disc(x, 245, 6, NEON)).join(""),
      ),
    ],
    [
      "Jet boots",
      pair(
        shape("M66 228q-2 18 13 30 15-12 13-30z", FLAME) +
          line("M79 234v9", "#fff3b0", 6) +
          pipe("M86 172l-6 24", GOLD_DARK, 14) +
          shape("M66 204l-16-8 6 26h10z", FLAME) +
          shape("M68 192h24l5 38H60z", GOLD) +
          line("M68 220h21", GOLD_DARK, 4),
      ),
    ],
  ],
};

/** @type {Record<Slot, string>} */
const CROPS = { head: "50 2 100 90", body: "40 84 120 110", arms: "6 72 188 120", legs: "42 166 116 94" };

/** @type {Record<Slot, string>} Each slot's outline on the radar, within 5 of the origin. */
export const GLYPHS = {
  head: "M-4-2.2h3.4v-2.3h1.2v2.3H4v6.2H-4zM-2.6-.6v1.9h1.7V-.6zM.9-.6v1.9h1.7V-.6z",
  body: "M-4.4-3.8h8.8L3 4.2H-3zM0-2.2a1.7 1.7 0 1 0 .01 0z",
  arms: "M-1.2 4.8V1.6A3.7 3.7 0 0 1-1.5-4.8v3.2h3v-3.2A3.7 3.7 0 0 1 1.2 1.6v3.2z",
  legs: "M-3.4-4.4h4.2V0Q4.6.4 4.6 4H-3.4z",
};

/** From 0 for no part to 4 for the best. @param {number} coolness */
export const grade = (coolness) => [0, 40, 70, 90].filter((floor) => coolness > floor).length;

/** @type {(slot: Slot, coolness: number) => string} */
export const partName = (slot, coolness) => PARTS[slot][grade(coolness)][0];

/** @type {(viewBox: string, drawing: string) => string} */
const picture = (viewBox, drawing) =>
  `<svg viewBox="${viewBox}" aria-hidden="true" stroke="${INK}" stroke-width="3" stroke-linejoin="round"
    stroke-linecap="round">${drawing}</svg>`;

/** @type {(slot: Slot, coolness: number) => string} */
export const drawPart = (slot, coolness) => picture(CROPS[slot], PARTS[slot][grade(coolness)][1]);

/** @param {import("./types.js").Robot} robot */
export function drawRobot(robot) {
  /** @type {Slot[]} */
  const backToFront = ["body", "legs", "arms", "head"];
  const parts = backToFront.map((slot) => `<g class="tb-${slot}">${PARTS[slot][grade(robot[slot].coolness)][1]}</g>`);
  return picture("0 0 200 262", parts.join(""));
}
