// Walking on the map, by pointer and by keyboard.

import { gainOf, mySpot } from "./reckoning.js";

/**
 * @import {Radar} from "./radar.js"
 * @import {Room, Spot} from "./types.js"
 */

/** @type {Record<string, [number, number]>} By position, so that any keyboard layout works. */
const HEADINGS = {
  ArrowUp: [0, 1],
  KeyW: [0, 1],
  ArrowDown: [0, -1],
  KeyS: [0, -1],
  ArrowLeft: [-1, 0],
  KeyA: [-1, 0],
  ArrowRight: [1, 0],
  KeyD: [1, 0],
};
const DRAG_MS = 100;
const STEER_MS = 400;

/**
 * @param {Room} room @param {Radar} radar @param {AbortSignal} signal
 * @param {{allowed: () => boolean, grab: (item: number) => unknown}} page
 */
export function walkOnMap(room, radar, signal, { allowed, grab }) {
  /** @param {Spot} spot */
  const walk = (spot) => allowed() && room.send("walk", spot);
  /** @type {number | null} When the drag last steered. */
  let dragged = null;

  radar.map.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    const number = Number(/** @type {Element} */ (event.target).closest("[data-item]")?.getAttribute("data-item"));
    const find = room.private?.finds.find(({ id }) => id === number);
    if (find && gainOf(room, find.type, find.stats.coolness) > 0) return void grab(number);
    radar.map.setPointerCapture(event.pointerId);
    dragged = event.timeStamp;
    walk(radar.spotAt(event));
  });
  radar.map.addEventListener("pointermove", (event) => {
    if (dragged === null || event.timeStamp - dragged < DRAG_MS) return;
    dragged = event.timeStamp;
    walk(radar.spotAt(event));
  });
  radar.map.addEventListener("lostpointercapture", () => (dragged = null));

  /** @type {Set<string>} */
  const held = new Set();
  function steer() {
    const here = mySpot(room) ?? { x: 0, y: 0 };
    const [east, north] = [0, 1].map((axis) => Math.sign([...held].reduce((sum, key) => sum + HEADINGS[key][axis], 0)));
    // A second's walk ahead: far enough not to pause, and near enough to stop if the key's release is lost.
    walk({ x: here.x + east * room.public.speed, y: here.y + north * room.public.speed });
  }
  addEventListener(
    "keydown",
    (event) => {
      if (!(event.code in HEADINGS) || event.ctrlKey || event.metaKey || event.altKey || !allowed()) return;
      event.preventDefault();
      if (held.has(event.code)) return;
      held.add(event.code);
      steer();
    },
    { signal },
  );
  addEventListener("keyup", (event) => held.delete(event.code) && steer(), { signal, capture: true });
  addEventListener("blur", () => held.clear(), { signal });
  const steering = setInterval(() => held.size && steer(), STEER_MS);
  signal.addEventListener("abort", () => clearInterval(steering));
}
