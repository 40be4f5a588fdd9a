/** Draws each kind of thing, in a frame where a tile is 100 wide and its middle is the origin. */

import { BONUSES } from "./icons.js";

/**
 * @import {BonusKind} from "./pieces.js"
 * @typedef {CanvasRenderingContext2D} Pen
 * @typedef {{floor: [string, string], speck: string, top: string, light: string, side: string, beyond: string}} Theme
 */

const INK = "#1b1730";

/** @type {Record<string, Theme>} */
export const THEMES = {
  "Classic world": { floor: ["#58a857", "#519f52"], speck: "#7cc46b", top: "#a9b3c9", light: "#cdd5e4", side: "#646e8c", beyond: "#1d3329" },
  "Spiral world": { floor: ["#39477d", "#344173"], speck: "#5565a3", top: "#93a0ee", light: "#bcc5fb", side: "#5a5fb4", beyond: "#171a35" },
  "Courtyard world": { floor: ["#4b9a95", "#46918d"], speck: "#6db8ae", top: "#ecdcbc", light: "#fcf3dc", side: "#b08f70", beyond: "#182f36" },
};

/** @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} width @param {number} height @param {number | number[]} radius */
export function box(pen, colour, x, y, width, height, radius = 0) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.roundRect(x, y, width, height, radius);
  pen.fill();
}

/** @param {Pen} pen @param {string} colour @param {number} x @param {number} y @param {number} across */
export function oval(pen, colour, x, y, across, down = across) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, 2 * Math.PI);
  pen.fill();
}

/** Outlines the shape that was drawn last. @param {Pen} pen */
function outline(pen, colour = INK, width = 5) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/** @param {Pen} pen @param {Theme} theme @param {number} variant From 0 to 7. @param {boolean} shaded Whether something stands north of it. */
export function floor(pen, theme, variant, shaded) {
  box(pen, theme.floor[variant % 2], -50, -50, 100, 100);
  if (variant > 3) {
    const [x, y] = [(variant * 37) % 50, (variant * 23) % 50];
    box(pen, theme.speck, x - 30, y - 22, 9, 5, 3);
    box(pen, theme.speck, x - 16, y - 13, 5, 5, 3);
    box(pen, theme.speck, 18 - x, 28 - y, 7, 5, 3);
  }
  if (shaded) box(pen, "#0003", -50, -50, 100, 18);
}

/** @param {Pen} pen @param {Theme} theme */
export function wall(pen, theme) {
  box(pen, theme.side, -50, -50, 100, 100);
  box(pen, "#0003", -50, 42, 100, 8);
  box(pen, "#0002", -2, 26, 4, 16);
  box(pen, theme.light, -48, -50, 96, 74, 8);
  box(pen, theme.top, -48, -43, 96, 69, 8);
  box(pen, "#00000014", -30, -28, 60, 40, 6);
  box(pen, theme.top, -30, -23, 60, 35, 6);
}

/** @param {Pen} pen */
export function crate(pen) {
  box(pen, "#7d4a25", -45, -46, 90, 92, 9);
  outline(pen, "#4a2a17", 4);
  box(pen, "#e2a557", -43, -44, 86, 70, 7);
  box(pen, "#b9783a", -32, -34, 64, 50, 3);
  for (const x of [-12, 10]) box(pen, "#96592a", x, -34, 3, 50);
  pen.beginPath();
  pen.moveTo(-32, 16);
  pen.lineTo(32, -34);
  outline(pen, "#e2a557", 12);
  for (const x of [-37, 37]) for (const y of [-38, 20]) oval(pen, "#7d4a25", x, y, 2.5);
}

/** @param {Pen} pen @param {BonusKind} kind */
export function bonus(pen, kind) {
  const { colour, path } = BONUSES[kind];
  box(pen, INK, -36, -36, 72, 72, 20);
  outline(pen, colour, 7);
  pen.translate(-24, -24);
  pen.scale(2, 2);
  pen.fillStyle = "#fff";
  pen.fill(new Path2D(path), "evenodd");
}

/** @param {Pen} pen @param {string} colour Its owner's. @param {number} left Seconds of fuse. @param {number} now */
export function bomb(pen, colour, left, now) {
  const beat = Math.sin(now * (left < 0.7 ? 24 : 9));
  oval(pen, "#0004", 0, 34, 32, 11);
  pen.scale(1 + beat * 0.05, 1 + beat * 0.05);
  const fuse = 6 + 8 * Math.min(left, 2);
  pen.beginPath();
  pen.moveTo(12, -26);
  pen.quadraticCurveTo(16, -30 - fuse, 14 + fuse, -30 - fuse * 0.7);
  outline(pen, "#f3dfb5", 5);
  box(pen, colour, 0, -36, 22, 18, 5);
  outline(pen, INK, 4);
  oval(pen, left < 0.7 ? "#c22f3d" : "#2b2842", 0, 5, 33);
  outline(pen);
  oval(pen, "#fff5", -12, -8, 10, 8);
  oval(pen, "#ff9a2e", 14 + fuse, -30 - fuse * 0.7, 9 + 3 * Math.sin(now * 40));
  oval(pen, "#fff8d0", 14 + fuse, -30 - fuse * 0.7, 5);
}

/**
 * A little demolition robot.
 * @param {Pen} pen @param {string} colour @param {{x: number, y: number}} facing
 * @param {number} stride From -1 to 1 as it walks. @param {boolean} shielded
 */
export function bomber(pen, colour, facing, stride, shielded) {
  oval(pen, "#0004", 0, 33, 33, 11);
  for (const side of [-1, 1]) {
    oval(pen, "#3d3760", side * 15 * (1 - Math.abs(facing.x) / 2) + facing.x * stride * side * 13, 30 + side * stride * 5, 13, 9);
    outline(pen, INK, 4);
  }
  pen.translate(0, -4 * Math.abs(stride));
  pen.rotate(stride * 0.07);
  for (const side of [-1, 1]) {
    oval(pen, "#fff", side * 35, 6 - side * stride * 8, 9);
    outline(pen, INK, 4);
  }
  box(pen, colour, -31, -42, 62, 68, [30, 30, 20, 20]);
  outline(pen);
  box(pen, "#0002", -28, 10, 56, 14, [0, 0, 16, 16]);
  oval(pen, "#fff6", -12, -31, 9, 5);
  const [x, y] = [facing.x * 7, facing.y * 5 - 10];
  oval(pen, "#fff2b0", x, -44, 8);
  outline(pen, INK, 4);
  if (facing.y < -0.7) {
    box(pen, "#0004", -16, -14, 32, 24, 7);
    for (const slot of [-8, 0]) box(pen, "#fff7", -10, slot, 20, 4, 2);
  } else {
    box(pen, INK, x - 22, y - 13, 44, 27, 13);
    for (const side of [-1, 1]) box(pen, "#fff", x * 1.5 + side * 9 - 4, y - 7, 8, 15, 4);
  }
  if (shielded) {
    oval(pen, "#5eead433", 0, -6, 54);
    outline(pen, "#99f6e4", 4);
  }
}

/** @param {Pen} pen @param {string} colour */
export function grave(pen, colour) {
  oval(pen, "#0004", 0, 24, 32, 11);
  box(pen, "#8d8aa5", -21, -26, 42, 52, [20, 20, 4, 4]);
  outline(pen, INK, 4);
  box(pen, colour, -3, -14, 6, 28, 2);
  box(pen, colour, -11, -6, 22, 6, 2);
}
