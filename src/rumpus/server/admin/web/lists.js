// The rooms, the players and the queues.
import { h } from "/rumpus/dom.js";
import { deleteButton, kickButton, playerSeat, playerStatus } from "./actions.js";
import { ask } from "./api.js";
import { badge, card, count, duration, name, phaseBadge, redraw, roomLink, row, table } from "./widgets.js";

/** @typedef {import("./widgets.js").View} View */

/**
 * @param {string} kind @param {string} placeholder
 * @param {(found: any, text: string) => import("./widgets.js").Child[]} build @returns {View}
 */
function searchable(kind, placeholder, build) {
  const oninput = () => dispatchEvent(new Event("stale"));
  const search = h("input", { type: "search", placeholder, "aria-label": `Find ${kind}`, oninput });
  const [total, results] = [h("span", { class: "faint" }), h("div", { class: "stack" })];
  async function refresh() {
    const text = search.value.trim();
    const found = await ask(`${kind}?${new URLSearchParams({ find: text })}`);
    total.textContent = `Showing ${count(found.rows.length)} of ${count(found.total)}`;
    redraw(results, [found, text], () => build(found, text));
  }
  return { node: h("div", { class: "stack" }, h("div", { class: "bar" }, search, total), results), refresh };
}

export function rooms() {
  return searchable("rooms", "Code, game, phase or player", (found, text) => {
    const rows = found.rows.map((/** @type {any} */ room) => [
      roomLink(room.room),
      room.game,
      row(phaseBadge(room.phase), room.private ? badge("private") : ""),
      `${room.names.length} of ${room.seats}`,
      h("span", { class: "names" }, ...room.names.map(name)),
      room.minutes ? duration(room.minutes * 60) : "new",
    ]);
    const aside = found.aside.map((/** @type {any} */ room) => [
      h("code", {}, room.room),
      room.reason,
      deleteButton(room.room),
    ]);
    const mayBeAsleep = !rows.length && /^[a-z]{6}$/i.test(text);
    return [
      aside.length ? card("Set aside", table(["Room", "Why it cannot run", ""], aside, "")) : "",
      card(
        "Loaded rooms",
        table(["Room", "Game", "Phase", "Seats", "Players", "Age"], rows, text ? "None matches." : "None just now."),
        mayBeAsleep ? h("p", { class: "empty" }, "An idle room is not listed. Open ", roomLink(text.toUpperCase())) : "",
      ),
    ];
  });
}

export function players() {
  return searchable("players", "Name or account id", (found, text) => {
    const rows = found.rows.map((/** @type {any} */ player) => [
      name(player.name),
      String(player.account ?? "guest"),
      roomLink(player.room),
      player.game,
      playerSeat(player),
      playerStatus(player),
      kickButton(player),
    ]);
    const headings = ["Name", "Account", "Room", "Game", "Seat", "Status", ""];
    return [card("Players in loaded rooms", table(headings, rows, text ? "Nobody matches." : "Nobody just now."))];
  });
}

/** @returns {View} */
export function queues() {
  const list = h("div");
  async function refresh() {
    const status = await ask(`status?since=${Number.MAX_SAFE_INTEGER}`);
    const rows = status.queues.map((/** @type {any} */ queue) => [
      queue.game,
      h("code", {}, queue.options),
      count(queue.tickets),
      count(queue.players),
      duration(queue.longest_wait),
    ]);
    list.replaceChildren(table(["Game", "Options", "Tickets", "Players", "Longest wait"], rows, "Nobody is waiting."));
  }
  return { node: card("Queues", list), refresh };
}
