/** The table: everyone's seat, and the latest play in the middle. */

import { h } from "/rumpus/dom.js";
import { face } from "./art.js";
import { SETS } from "./deck.js";
import { mention, nameAt, playerAt, teamNames, tint } from "./people.js";
import { sentence } from "./record.js";

/** @import {Play, Table} from "./types.js" */

const BACKS_SHOWN = 9;

/** Where a seat is, in percent of the table, with one's own at the bottom. @param {Table} room @param {number} seat */
function place(room, seat) {
  const angle = (2 * Math.PI * (seat - (room.me?.seat ?? 0))) / room.public.counts.length;
  // Pushed out towards the corners, which leaves more of the middle free.
  const out = (/** @type {number} */ along) => Math.sign(along) * Math.abs(along) ** 0.8;
  return { x: `${(50 - 50 * out(Math.sin(angle))).toFixed(1)}%`, y: `${(50 + 50 * out(Math.cos(angle))).toFixed(1)}%` };
}

/** @param {Table} room @param {(seat: number) => void} onSeat A seat was clicked. */
export function felt(room, onSeat) {
  const play = room.public.log.at(-1);
  return [
    h("div", { class: "lit-middle" }, middle(room, play)),
    room.public.counts.map((_, seat) => seatAt(room, seat, play, () => onSeat(seat))),
    play?.type === "asked" && play.hit && flight(room, play.card, play.target, play.seat),
  ];
}

/** @param {Table} room @param {Play | undefined} play */
function middle(room, play) {
  const winner = room.info.result?.find((placing) => placing.won);
  if (winner) return h("h2", { style: tint(winner.seat) }, `${teamNames[winner.seat % 2]} wins`);
  if (!play) return h("h2", { class: "lit-title" }, "Literature");
  return [
    play.type === "asked" && face(play.card, { "data-missed": !play.hit }),
    play.type === "declared" &&
      h("div", { class: "lit-shown" }, SETS[play.set].map((card, n) => h("div", {}, face(card), mention(room, play.holders[n])))),
    h("p", {}, sentence(room, play)),
  ];
}

/** @param {Table} room @param {number} seat @param {Play | undefined} play @param {() => void} onclick */
function seatAt(room, seat, play, onclick) {
  const { x, y } = place(room, seat);
  const [player, name, count] = [playerAt(room, seat), nameAt(room, seat), room.public.counts[seat]];
  const backs = Math.min(count, BACKS_SHOWN);
  const note = player?.connected ? player.is_bot && !name.startsWith("Bot") && "bot" : "away";
  const rival = room.me && room.me.seat % 2 !== seat % 2;
  const said = room.playing && play && speech(play, seat);
  return h(
    "div",
    {
      class: "lit-seat",
      style: { ...tint(seat), left: x, top: y },
      "data-turn": room.playing && room.public.turn === seat,
      "data-out": room.playing && !count,
      "data-rival": Boolean(rival && count),
      onclick,
    },
    Array.from({ length: backs }, (_, n) => h("i", { style: { rotate: `${(n - (backs - 1) / 2) * 15}deg` } })),
    h("span", { class: "lit-avatar", "aria-hidden": true }, initials(name)),
    room.playing && h("span", { class: "lit-count" }, count, h("span", { class: "sr-only" }, " cards")),
    h("span", { class: "lit-plate" }, h("bdi", { class: "clip" }, seat === room.me?.seat ? "You" : name), note && h("small", {}, note)),
    said && h("span", { class: "lit-speech", "data-tone": said.tone, "aria-hidden": true }, said.text),
  );
}

/** @param {Play} play @param {number} seat */
function speech(play, seat) {
  if (play.type === "asked" && play.target === seat) return play.hit ? { text: "Yes", tone: "yes" } : { text: "No", tone: "no" };
  if (play.type === "asked" && play.seat === seat) return { text: "?", tone: "ask" };
  return play.type === "declared" && play.scorer === seat ? { text: "+1", tone: "yes" } : null;
}

/** @param {string} name */
function initials(name) {
  const first = (/** @type {string} */ word) => [...new Intl.Segmenter().segment(word)][0]?.segment ?? "";
  return name.split(" ", 2).map(first).join("").toUpperCase();
}

/** @param {Table} room @param {string} card @param {number} from @param {number} to */
function flight(room, card, from, to) {
  const [start, end] = [place(room, from), place(room, to)];
  const style = { "--from-x": start.x, "--from-y": start.y, left: end.x, top: end.y };
  return h("div", { class: "lit-flight", style, "aria-hidden": true }, face(card));
}
