/** How a steered body moves: the same steps as walking.py, in whole thousandths of a tile. */

import { clamp, FLOOR, TICKS } from "./pieces.js";

/**
 * @import {Point, View} from "./pieces.js"
 * @typedef {(a: number, b: number) => boolean} Solid
 */

const TILE = 1000;
const HALF = 375;

/** @param {number} at */
const tile = (at) => Math.floor(at / TILE);

/**
 * Where a body is after some ticks, of which the last may be a fraction.
 * @param {Pick<View, "tiles" | "bombs">} view @param {Point} from @param {number} dx @param {number} dy
 * @param {number} speed @param {number} ticks @returns {Point}
 */
export function walk({ tiles, bombs }, from, dx, dy, speed, ticks) {
  if (!dx && !dy) return from;
  /** @type {Solid} */
  const solid = (x, y) => tiles[y]?.[x] !== FLOOR || bombs.some((bomb) => bomb.x === x && bomb.y === y);
  let [x, y] = [Math.round(from.x * TILE), Math.round(from.y * TILE)];
  for (let left = ticks; left > 0; left -= 1) {
    const reach = Math.floor(((speed * TILE) / TICKS) * Math.min(left, 1));
    if (dx) [x, y] = step(solid, x, y, dx, dy, reach);
    else [y, x] = step((b, a) => solid(a, b), y, x, dy, 0, reach);
  }
  return { x: x / TILE, y: y / TILE };
}

/** @param {Solid} solid @param {number} a @param {number} b @param {number} da @param {number} db @param {number} reach */
function step(solid, a, b, da, db, reach) {
  /** @type {Solid} */
  const across = (j, i) => solid(i, j);
  const stride = db ? Math.floor(reach / Math.SQRT2) : reach;
  const newA = advance(solid, a, b, da * stride);
  if (newA !== a + da * stride) {
    const left = reach - Math.abs(newA - a);
    const sideways = db ? db * left : clamp(wayRound(solid, tile(newA) + da, b), -left, left);
    return [newA, advance(across, b, newA, sideways)];
  }
  const newB = advance(across, b, newA, db * stride);
  const spare = newB === b + db * stride ? 0 : Math.max(0, reach - stride - Math.abs(newB - b));
  return [advance(solid, newA, newB, da * spare), newB];
}

/** @param {Solid} solid @param {number} a @param {number} b @param {number} by */
function advance(solid, a, b, by) {
  const front = by > 0 ? a + HALF - 1 : a - HALF;
  const ahead = tile(front + by);
  if (ahead === tile(front) || !(solid(ahead, tile(b - HALF)) || solid(ahead, tile(b + HALF - 1)))) return a + by;
  return by > 0 ? ahead * TILE - HALF : (ahead + 1) * TILE + HALF;
}

/** @param {Solid} solid @param {number} ahead @param {number} b */
function wayRound(solid, ahead, b) {
  const [low, high] = [tile(b - HALF), tile(b + HALF - 1)];
  if (!solid(ahead, low)) return high * TILE - HALF - b;
  return solid(ahead, high) ? 0 : high * TILE + HALF - b;
}
