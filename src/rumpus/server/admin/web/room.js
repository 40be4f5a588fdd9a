// One room: its players, timers, state and latest inputs.
import { h } from "/rumpus/dom.js";
import { closeButton, kickButton, playerSeat, playerStatus } from "./actions.js";
import { ask } from "./api.js";
import { badge, card, count, duration, name, phaseBadge, redraw, row, table } from "./widgets.js";

const LINE = 64;

/** JSON with whatever fits on one line. @param {any} value @param {string} indent @returns {string} */
function layOut(value, indent = "") {
  if (typeof value === "bigint") return String(value);
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const isList = Array.isArray(value);
  const [open, close] = isList ? "[]" : "{}";
  const inner = `${indent}  `;
  const parts = Object.entries(value).map(([key, each]) => (isList ? "" : `${JSON.stringify(key)}: `) + layOut(each, inner));
  const flat = parts.join(", ");
  const isPlain = isList && value.every((each) => each === null || typeof each !== "object");
  if (isPlain || (flat.length <= LINE && !flat.includes("\n"))) return open + flat + close;
  return `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
}

/** @param {string} text */
function readable(text) {
  /** A number would round a 64-bit integer. @param {string} key @param {any} value @param {any} [context] */
  const exact = (key, value, context) => (/^-?\d{16,}$/.test(context?.source) ? BigInt(context.source) : value);
  try {
    return layOut(JSON.parse(text, exact));
  } catch {
    return text;
  }
}

/** @param {any} room @param {any[]} inputs */
function inputTable(room, inputs) {
  const rows = inputs.map((input) => {
    const player = room.players.find((/** @type {any} */ each) => each.id === input.player);
    return [
      input.at.toFixed(2),
      player ? name(player.name) : input.player === null ? "" : `player ${input.player}`,
      row(input.kind, input.failed ? badge("raised", "bad") : ""),
      h("code", {}, input.detail),
    ];
  });
  return table(["Second", "From", "Input", "Details"], rows, room.keeps_inputs ? "None yet." : "This game keeps none.");
}

/** @param {string} code @returns {import("./widgets.js").View} */
export function room(code) {
  const [title, facts] = [h("div", { class: "bar" }), h("p", { class: "faint" })];
  const [players, timers, inputs, state] = [h("div"), h("div"), h("div"), h("pre", { tabindex: 0 })];
  const node = h(
    "div",
    { class: "stack", hidden: true },
    h("div", {}, title, facts),
    h("div", { class: "split" }, card("Players", players), card("Timers", timers)),
    h("div", { class: "split even" }, card("Recent inputs", inputs), card("State, hidden parts included", state)),
  );

  async function refresh() {
    const found = await ask(`rooms/${encodeURIComponent(code)}`);
    const { room } = found;
    node.hidden = false;
    redraw(title, [room.phase, room.flags], () => [
      h("h1", { class: "row" }, h("code", {}, room.room), room.game, phaseBadge(room.phase)),
      closeButton(room.room),
    ]);
    const seats = `${room.seats} seats`;
    facts.textContent = [seats, ...room.flags, `open for ${duration(room.now)}`, `${count(room.number)} inputs`].join(" · ");
    redraw(players, room.players, () => {
      const rows = room.players.map((/** @type {any} */ player) => [
        name(player.name),
        player.status === "bot" ? "" : String(player.account ?? "guest"),
        playerSeat(player),
        playerStatus(player),
        kickButton(player),
      ]);
      return [table(["Name", "Account", "Seat", "Status", ""], rows, "Nobody is here.")];
    });
    const due = room.timers.map((/** @type {any} */ timer) => [timer.name, duration(timer.seconds)]);
    redraw(timers, due, () => [table(["Timer", "Due in"], due, "None is set.")]);
    redraw(inputs, [found.inputs, room.players], () => [inputTable(room, found.inputs)]);
    redraw(state, room.state, () => [readable(room.state)]);
  }
  return { node, refresh };
}
