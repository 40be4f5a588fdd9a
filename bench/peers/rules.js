// What the two JavaScript peers share.
export const HAND = 8;
export const DECK = 52;
const WORLD = 1000;

/** @typedef {{id: number, x: number, y: number}} Point */

/** @param {number} seat */
export const placeMover = (seat) => ({ id: seat, x: 100 * seat, y: 50 * seat });

/** @param {number} n */
export const placeThing = (n) => ({ id: n, x: (n * 7) % WORLD, y: (n * 13) % WORLD });

/** @param {Point} mover */
export function move(mover) {
  mover.x = (mover.x + 3) % WORLD;
  mover.y = (mover.y + 2) % WORLD;
  return mover;
}
