/** How a game ended, and the offer of a rematch. */

import { h } from "./dom.js";
import { teamName } from "./seats.js";
import { avatar, button, icon } from "./widgets.js";

/**
 * @import {Placing, Room} from "/rumpus.js"
 * @import {GamePage} from "./games.js"
 */

/** @param {Room} room @param {Placing[]} placings @param {GamePage} page @param {() => unknown} leave */
export function results(room, placings, page, leave) {
  const { me, info } = room;
  const won = placings.some((placing) => placing.id === room.id && placing.won);
  const others = info.players.filter((player) => !player.is_bot && player.connected && player !== me);
  /** @param {boolean} ready */
  const named = (ready) =>
    new Intl.ListFormat("en").format(others.filter((other) => other.ready === ready).map((other) => other.name));
  const asking = me?.ready ? `Waiting for ${named(false)}.` : named(true) && `${named(true)} would like a rematch.`;
  return [
    h("h2", { class: won ? "won" : null, role: "status" }, won ? "You win!" : headline(placings, page)),
    h(
      "ol",
      { class: "site-list", tabindex: -1 },
      placings.map((placing) => line(placing, placing.id === room.id)),
    ),
    asking && h("p", { class: "site-note", role: "status" }, asking),
    h(
      "div",
      { class: "row" },
      me && button("Rematch", () => room.request("rematch"), { class: "primary", disabled: me.ready }),
      button("All games", leave),
    ),
  ];
}

/** @param {Placing[]} placings @param {GamePage} page */
function headline(placings, page) {
  const winners = placings.filter((placing) => placing.won);
  const [first] = winners;
  if (!first) return "No winner";
  if (winners.length === 1) return `${first.name} wins`;
  if (first.team !== null && winners.every(({ team }) => team === first.team))
    return `Victory for ${teamName(page, first.team)}`;
  return "A shared victory";
}

/** @param {Placing} placing @param {boolean} mine */
function line(placing, mine) {
  return h(
    "li",
    { class: placing.won ? "won" : null },
    placing.won
      ? [icon("cup"), h("span", { class: "sr-only" }, "Winner")]
      : h("span", { class: "shell-rank" }, placing.rank),
    avatar(placing),
    h("bdi", { class: "clip" }, placing.name),
    mine && h("span", { class: "badge" }, "You"),
    h("span", { class: "site-grow" }),
    placing.score !== null && h("b", {}, placing.score.toLocaleString("en", { maximumFractionDigits: 2 })),
  );
}
