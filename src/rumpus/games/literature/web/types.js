// The game's views, as the server sends them.

/** @typedef {{type: "asked", seat: number, target: number, card: string, hit: boolean}} Asked */
/** @typedef {{type: "declared", seat: number, set: string, correct: boolean, scorer: number, holders: number[]}} Declared */
/** @typedef {Asked | Declared | {type: "transferred", seat: number, target: number} | {type: "timed_out", seat: number}} Play */
/**
 * @typedef {object} View
 * @property {number} turn
 * @property {number | null} deadline
 * @property {boolean} can_transfer
 * @property {number[]} counts
 * @property {number[]} scores
 * @property {Record<string, number>} won
 * @property {Play[]} log
 */
/** @typedef {import("/rumpus.js").Room<View, {hand: string[]} | null>} Table */

export {};
