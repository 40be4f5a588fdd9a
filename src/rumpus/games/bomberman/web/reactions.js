/** Turns what happens in the game into sparks, sounds and news. */

import { BONUSES } from "./icons.js";
import { CRATE, FLOOR, positionOf, WALL } from "./pieces.js";

/**
 * @import {Effects} from "./effects.js"
 * @import {BonusKind, Point, Room} from "./pieces.js"
 * @import {Sounds} from "./sounds.js"
 */

const SPARKS = ["#fff6c9", "#ffab2e", "#f4502a"];
const SPLINTERS = ["#e2a557", "#b9783a", "#7d4a25"];
const EARSHOT = 14;

/** @param {Room} room @param {string[]} colours @param {Effects} effects @param {Sounds} sounds @param {(text: string) => void} tell */
export function react(room, colours, effects, sounds, tell) {
  /** @param {number} player */
  function find(player) {
    const index = room.public.bombers.findIndex((bomber) => bomber.player === player);
    const { name, seat } = room.public.bombers[index];
    return { name: player === room.id ? "You" : `\u2068${name}\u2069`, colour: colours[seat], place: positionOf(room.public, index) };
  }

  /** @param {Point} cell */
  function exploded({ x, y }) {
    const ear = room.public.bombers.some((bomber) => bomber.player === room.id) ? find(room.id).place : null;
    const nearness = ear ? 1 - Math.hypot(ear.x - x, ear.y - y) / EARSHOT : 0.4;
    effects.burst({ x: x + 0.5, y: y + 0.5 }, SPARKS, 12, 1.3);
    effects.jolt(0.14 * (2 * nearness - 1));
    sounds.boom(nearness);
  }

  /** @param {{player: number, cause: string, by: number | null}} death */
  function died({ player, cause, by }) {
    const { name, colour, place } = find(player);
    const mine = player === room.id;
    effects.burst(place, [colour, "#fff"], 28, 1.8);
    sounds.chirp(mine ? 440 : 660, 70, 0.7);
    if (cause === "left") tell(`${name} left the game`);
    else if (by === null) tell(`${name} ${mine ? "were" : "was"} crushed`);
    else if (by === player) tell(`${name} blew ${mine ? "yourself" : "themselves"} up`);
    else tell(`${find(by).name} got ${mine ? "you" : name}`);
  }

  /** @param {{player: number, kind: BonusKind}} prize */
  function pickedUp({ player, kind }) {
    const [{ place }, { colour, gain }] = [find(player), BONUSES[kind]];
    effects.burst(place, [colour, "#fff"], 10, 0.7);
    if (player !== room.id) return;
    effects.say(place, gain, colour);
    sounds.chirp(520, 1400, 0.25);
  }

  room.on("event", ({ name, data }) => {
    if (name === "exploded") exploded(data);
    else if (name === "died") died(data);
    else if (name === "picked_up") pickedUp(data);
    else if (name === "hurt") effects.say(find(data.player).place, "Ouch!", "#fff");
  });

  let before = room.public;
  room.on("change", () => {
    const { tiles, bombs } = room.public;
    for (const [y, row] of tiles.entries()) {
      for (const [x, was] of row === before.tiles[y] ? [] : [...before.tiles[y]].entries()) {
        const middle = { x: x + 0.5, y: y + 0.5 };
        if (was === CRATE && row[x] === FLOOR) effects.burst(middle, SPLINTERS, 9, 0.9);
        else if (was !== WALL && row[x] === WALL) effects.burst(middle, ["#fff9"], 5, 0.7);
      }
    }
    if (bombs.some(({ id, owner }) => owner === room.id && !before.bombs.some((old) => old.id === id))) sounds.chirp(260, 110, 0.15);
    before = room.public;
  });
}
