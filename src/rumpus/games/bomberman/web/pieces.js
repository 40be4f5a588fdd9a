/** The view, as pieces.py sends it, and what the page works out from it. */

/**
 * @typedef {"range" | "fuse" | "cooldown" | "speed" | "health" | "bombs" | "last_bomb" | "shield"} BonusKind
 * @typedef {{id: number, player: number, seat: number, name: string, immune_until: number, speed: number, range: number,
 *   bombs: number, fuse: number, cooldown: number, ready_at: number, health: number, shield: boolean, last_bomb: boolean,
 *   score: number, died_at: number | null}} Bomber
 * @typedef {{x: number, y: number}} Point
 * @typedef {Point & {id: number, owner: number, range: number, explodes_at: number}} Bomb
 * @typedef {Point & {id: number, owner: number, until: number, crate: boolean}} Ray
 * @typedef {Point & {id: number, kind: BonusKind}} Bonus
 * @typedef {{tick: number, world: string, tiles: string[], closes_at: number, bombers: Bomber[], positions: number[],
 *   bombs: Bomb[], rays: Ray[], bonuses: Bonus[]}} View
 * @typedef {import("/rumpus.js").Room<View>} Room
 */

export const TICKS = 40;
export const FLOOR = ".";
export const CRATE = "+";
export const WALL = "#";
const CLOSING_PACE = 8;

/** @param {View} view @param {number} index @returns {Point} */
export function positionOf(view, index) {
  return { x: view.positions[2 * index], y: view.positions[2 * index + 1] };
}

/** This client's bomber, unless it is only watching. @param {Room} room */
export function own(room) {
  return room.public.bombers.find((bomber) => bomber.player === room.id);
}

/** @param {Room} room */
export function inControl(room) {
  return room.playing && room.online && own(room)?.died_at === null;
}

/** How near a bomber is to having a bomb to drop, from 0 to 1. @param {View} view @param {Bomber} bomber */
export function reloaded(view, bomber) {
  const out = view.bombs.filter((bomb) => bomb.owner === bomber.player).map((bomb) => bomb.explodes_at);
  const ready = Math.max(bomber.ready_at, out.length < bomber.bombs ? 0 : Math.min(...out));
  return clamp(1 - (ready - view.tick) / Math.max(bomber.cooldown, bomber.fuse), 0, 1);
}

/** The tick at which the closing walls reach a tile: the order is that of `inward` in worlds.py. @param {View} view @param {number} x @param {number} y */
export function walledAt(view, x, y) {
  const last = view.tiles.length - 1;
  const ring = Math.min(x, y, last - x, last - y);
  const side = last - 2 * ring;
  const along = y === ring ? x : x === last - ring ? y : y === last - ring ? last - x : last - y;
  return view.closes_at + CLOSING_PACE * (ring * (last - ring + 1) + (side && (along - ring) % side));
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}
