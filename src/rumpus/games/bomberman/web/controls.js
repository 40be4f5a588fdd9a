/** The keyboard, and the stick and button for touch screens. */

import { h } from "/rumpus/dom.js";
import { isShortcut, steerByKeys } from "/rumpus/keys.js";
import { icon } from "./icons.js";
import { inControl } from "./pieces.js";

/**
 * @import {Room} from "./pieces.js"
 * @import {Pilot} from "./pilot.js"
 */

const DEAD_ZONE = 0.2;
/** Corridors are straight, so a thumb has to be well off an axis to count as a diagonal. */
const DIAGONAL = 0.6;

/** @param {HTMLElement} stage @param {Room} room @param {Pilot} pilot @param {AbortSignal} signal */
export function listenToKeys(stage, room, pilot, signal) {
  /** @param {number} dx @param {number} dy */
  function steer(dx, dy) {
    if (dx || dy) stage.focus();
    pilot.steer(dx, dy);
  }
  /** @param {KeyboardEvent} event */
  function pressed(event) {
    if (event.code !== "Space" || isShortcut(event) || !inControl(room)) return;
    event.preventDefault();
    stage.focus();
    if (!event.repeat) void pilot.bomb();
  }
  steerByKeys(steer, signal, () => inControl(room));
  addEventListener("keydown", pressed, { signal });
}

/** @param {Pilot} pilot */
export function stick(pilot) {
  const element = h("div", { class: "bm-stick", "aria-hidden": true }, h("div"));
  /** @param {number} x @param {number} y */
  function tilt(x, y) {
    const length = Math.hypot(x, y);
    element.style.setProperty("--x", String(x / Math.max(1, length)));
    element.style.setProperty("--y", String(y / Math.max(1, length)));
    /** @param {number} along @param {number} other */
    const direction = (along, other) => (length > DEAD_ZONE && Math.abs(along) > Math.abs(other) * DIAGONAL ? Math.sign(along) : 0);
    pilot.steer(direction(x, y), direction(y, x));
  }
  /** @param {PointerEvent} event */
  function drag(event) {
    if (event.type === "pointerdown") element.setPointerCapture(event.pointerId);
    if (!element.hasPointerCapture(event.pointerId)) return;
    const { left, top, width, height } = element.getBoundingClientRect();
    tilt((2 * (event.clientX - left)) / width - 1, (2 * (event.clientY - top)) / height - 1);
  }
  element.onpointerdown = element.onpointermove = drag;
  element.onpointerup = element.onpointercancel = () => tilt(0, 0);
  return element;
}

/** @param {Pilot} pilot */
export function trigger(pilot) {
  // A second finger makes no click, and a key makes no pointer event.
  const onclick = (/** @type {MouseEvent} */ event) => event.detail || pilot.bomb();
  return h("button", { class: "bm-trigger", "aria-label": "Drop a bomb", onpointerdown: () => pilot.bomb(), onclick }, icon("bombs"));
}
