/** Who sits where before the start, and the controls that start the game. */

import { h } from "./dom.js";
import { avatar, button, caption, coloured, counted, icon } from "./widgets.js";

/**
 * @import {Room} from "/rumpus.js"
 * @import {Game, GamePage} from "./games.js"
 */

/** A room with dozens of seats shows only so many of the free ones. */
const SEATS_SHOWN = 8;

/** @param {Room} room @param {Game} game @param {GamePage} page */
export function seating(room, game, page) {
  const { players, seats, teams } = room.info;
  const last = Math.max(SEATS_SHOWN, ...players.map((player) => player.seat + 2));
  const numbers = Array.from({ length: Math.min(seats, last) }, (_, seat) => seat);
  /** @param {number[]} some */
  const list = (some) =>
    h(
      "ul",
      { class: "shell-seats" },
      some.map((seat) => seatRow(room, page, seat)),
    );
  const sides = Array.from({ length: teams }, (_, team) =>
    h(
      "section",
      { class: "stack", style: coloured(team) },
      h("h3", {}, teamName(page, team)),
      list(numbers.filter((seat) => seat % teams === team)),
    ),
  );
  const missing = shortfall(room, game);
  return [
    h("div", {}, h("h2", {}, "Take your seats"), h("p", { class: "muted", role: "status" }, awaited(room, missing))),
    teams ? h("div", { class: "shell-teams" }, sides) : list(numbers),
    h("div", { class: "row shell-actions" }, controls(room, missing)),
  ];
}

/** @param {GamePage} page @param {number} team */
export function teamName(page, team) {
  return page.teamNames?.[team] ?? `Team ${team + 1}`;
}

/** How many more players it takes to start. @param {Room} room @param {Game} game */
function shortfall({ info }, { sizes }) {
  const seated = info.players.length;
  const size = Math.min(info.seats, ...sizes.filter((size) => size >= seated));
  return Math.max(0, (sizes.length ? size : info.min_players) - seated);
}

/** @param {Room} room @param {number} missing */
function awaited({ info, id }, missing) {
  const bots = info.fill_with_bots && info.has_bot;
  if (missing && !bots) return `Waiting for ${counted(missing, "more player")}.`;
  const filling = missing ? ` Bots will take ${counted(missing, "seat")}.` : "";
  if (info.start === "ready") return `The game starts when everyone is ready.${filling}`;
  return `${info.host === id ? "Start when everyone is here." : "Waiting for the host to start."}${filling}`;
}

/** @param {Room} room @param {number} missing */
function controls(room, missing) {
  const { info, me } = room;
  const byReady = info.start === "ready";
  const short = missing > 0 && !(info.fill_with_bots && info.has_bot && info.players.length);
  const hosting = info.host === room.id;
  const ready = { class: (byReady || !hosting) && !me?.ready ? "primary" : null, "data-key": "ready" };
  return [
    hosting &&
      button("Start the game", () => room.request("start"), { class: byReady ? null : "primary", disabled: short }),
    me &&
      (byReady || !hosting) &&
      button(me.ready ? "Not ready" : "I'm ready", () => room.request("ready", { ready: !me.ready }), ready),
    hosting && [
      info.has_bot &&
        button([icon("bot"), "Add a bot"], () => room.request("add_bot"), {
          disabled: info.players.length >= info.seats,
          "data-key": "bot",
        }),
      button([icon("lock"), "Lock the room"], () => room.request("lock", { locked: !info.locked }), {
        "aria-pressed": info.locked,
        "data-key": "lock",
      }),
    ],
  ];
}

/** @param {Room} room @param {GamePage} page @param {number} seat */
function seatRow(room, page, seat) {
  const player = room.info.players.find((other) => other.seat === seat);
  const role = page.seatNames?.[seat];
  if (!player) {
    return h(
      "li",
      { class: "panel shell-seat free" },
      h("span", { class: "site-grow" }, role ? `${role}: free` : "Free seat"),
      room.me &&
        button("Sit here", () => room.request("sit", { seat }), { class: "small quiet", "data-key": `sit ${seat}` }),
    );
  }
  const mine = player.id === room.id;
  const notes = [
    role,
    mine && "You",
    player.id === room.info.host && "Host",
    player.is_bot && "Bot",
    !player.connected && "Away",
  ];
  const remove = { class: "small quiet", "aria-label": `Remove ${player.name}`, "data-key": `kick ${seat}` };
  return h(
    "li",
    { class: `panel shell-seat ${mine ? "mine" : ""}`, style: coloured(player.team ?? seat) },
    avatar(player),
    caption(player.name, notes.filter(Boolean).join(" · ")),
    player.ready && h("span", { class: "badge ready" }, "Ready"),
    room.info.host === room.id && !mine && button(icon("close"), () => room.request("kick", { seat }), remove),
  );
}
