/** Who sits where, and what they are called. */

import { h } from "/rumpus/dom.js";

/** @import {Table} from "./types.js" */

export const teamNames = ["Blue", "Orange"];

/** The style that gives an element the colour of a seat's team. @param {number} seat */
export function tint(seat) {
  return { "--team": `var(--seat-${seat % 2})` };
}

/** @param {Table} room @param {number} seat */
export function playerAt(room, seat) {
  return room.info.players.find((player) => player.seat === seat);
}

/** After the end, a seat may be empty. @param {Table} room @param {number} seat */
export function nameAt(room, seat) {
  return (playerAt(room, seat) ?? room.info.result?.find((placing) => placing.seat === seat))?.name ?? `Seat ${seat + 1}`;
}

/** A name in a sentence. @param {Table} room @param {number} seat @param {string} [you] */
export function mention(room, seat, you = "You") {
  return h("bdi", { class: "lit-name", style: tint(seat) }, seat === room.me?.seat ? you : nameAt(room, seat));
}

/** A team's seats, in order. @param {Table} room @param {number} seat One of them. */
export function teamOf(room, seat) {
  return [...room.public.counts.keys()].filter((other) => other % 2 === seat % 2);
}

/** The other players of a team who still have cards. @param {Table} room @param {number} seat One of its seats. */
export function holders(room, seat) {
  return teamOf(room, seat).filter((other) => other !== room.me?.seat && room.public.counts[other]);
}
