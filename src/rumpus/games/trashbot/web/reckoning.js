// What the page works out from the views.

import { SLOTS, TYPES } from "./art.js";

/** @import {Find, Robot, Room, Spot, Track} from "./types.js" */

/** @param {Track} track @param {number} now @returns {Spot} */
export function spotOn({ start, end, since, until }, now) {
  if (now >= until) return end;
  const done = Math.max(0, now - since) / (until - since || 1);
  return { x: start.x + (end.x - start.x) * done, y: start.y + (end.y - start.y) * done };
}

/** @param {Room} room */
export const mySpot = (room) => (room.private?.me ? spotOn(room.private.me, room.now) : null);

/** @param {Robot} robot */
export const coolnessOf = (robot) => SLOTS.reduce((sum, slot) => sum + robot[slot].coolness, 0);

/** What fitting a part would add to this player's robot. @param {Room} room @param {number} type @param {number} coolness */
export const gainOf = (room, type, coolness) => coolness - room.public.entrants[room.id].robot[TYPES[type]].coolness;

/** @param {Room} room @param {number} [type] @returns {Find | undefined} The part within reach that adds the most. */
export function bestFind(room, type) {
  /** @param {Find} find */
  const gain = (find) => gainOf(room, find.type, find.stats.coolness);
  const finds = (room.private?.finds ?? []).filter((find) => type === undefined || find.type === type);
  return finds.sort((a, b) => gain(b) - gain(a))[0];
}

/** @param {number} gain */
export const signed = (gain) => `${gain < 0 ? "−" : "+"}${Math.abs(gain).toFixed(Math.abs(gain) < 1 ? 1 : 0)}`;

/** @param {Room} room @param {number | string} id */
export function colourOf(room, id) {
  const seat = room.info.players.find((player) => player.id === Number(id))?.seat;
  return seat === undefined ? "var(--muted)" : `var(--seat-${seat % 8})`;
}
