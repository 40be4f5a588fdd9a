/** The score, the nine sets and the log. */

import { h } from "/rumpus/dom.js";
import { chip, emblem } from "./art.js";
import { SETS } from "./deck.js";
import { mention, teamNames, tint } from "./people.js";

/** @import {Play, Table} from "./types.js" */

/** @param {Table} room @param {Play} play */
export function sentence(room, play) {
  const actor = mention(room, play.seat);
  switch (play.type) {
    case "asked": {
      const target = mention(room, play.target, "you");
      return play.hit ? [actor, " took ", chip(play.card), " from ", target] : [actor, " asked ", target, " for ", chip(play.card), " and missed"];
    }
    case "declared":
      return [actor, ` declared ${play.set} `, h("b", { class: play.correct ? "lit-good" : "lit-bad" }, play.correct ? "correctly" : "wrongly")];
    case "transferred":
      return [actor, " passed the turn to ", mention(room, play.target, "you")];
    case "timed_out":
      return [actor, " ran out of time"];
  }
}

/** @param {Table} room */
export function scoreboard(room) {
  const { won } = room.public;
  const teams = teamNames.map((name, team) =>
    h(
      "p",
      { style: tint(team) },
      h("b", {}, Object.values(won).filter((winner) => winner === team).length),
      h("span", {}, name, room.me?.team === team && h("small", {}, "your team")),
    ),
  );
  const sets = Object.keys(SETS).map((set) => {
    const state = set in won ? `won by ${teamNames[won[set]]}` : "in play";
    const attributes = set in won ? { class: "won", style: tint(won[set]) } : {};
    return h("li", { title: `${set}: ${state}`, ...attributes }, emblem(set), h("span", { class: "sr-only" }, state));
  });
  return [h("div", { class: "lit-teams" }, teams), h("ul", { class: "lit-sets", "aria-label": "Sets" }, sets)];
}

/** Newest first. @param {Table} room */
export function logLines(room) {
  return [...room.public.log.toReversed().map((play) => h("li", {}, sentence(room, play))), h("li", { class: "muted" }, "The cards were dealt")];
}
