// Walking on the map, by pointer and by keyboard.

import { steerByKeys } from "/rumpus/keys.js";
import { every } from "/rumpus/time.js";
import { gainOf, mySpot } from "./reckoning.js";

/**
 * @import {Radar} from "./radar.js"
 * @import {Room, Spot} from "./types.js"
 */

const DRAG_MS = 100;
const STEER_SECONDS = 0.4;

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

  let [east, north] = [0, 0];
  function steer() {
    const here = mySpot(room) ?? { x: 0, y: 0 };
    // A second's walk ahead: far enough not to pause, and near enough to stop if the key's release is lost.
    walk({ x: here.x + east * room.public.speed, y: here.y + north * room.public.speed });
  }
  /** @param {number} dx @param {number} dy */
  function turn(dx, dy) {
    [east, north] = [dx, -dy];
    steer();
  }
  steerByKeys(turn, signal, allowed);
  every(STEER_SECONDS, () => (east || north) && steer(), signal);
}
