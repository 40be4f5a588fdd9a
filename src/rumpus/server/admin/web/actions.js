// Kicking, closing and deleting, each after a confirmation.
import { h } from "/rumpus/dom.js";
import { ask } from "./api.js";
import { badge, byId, name, row } from "./widgets.js";

/** @param {import("./widgets.js").Child[]} question @param {string} verb @param {string} path @param {() => void} [then] */
function confirm(question, verb, path, then) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));
  byId("question").replaceChildren(...question);
  byId("yes").textContent = verb;
  byId("yes").hidden = false;
  byId("no").onclick = () => dialog.close();
  byId("yes").onclick = async () => {
    try {
      await ask(path, "DELETE");
    } catch (error) {
      byId("question").textContent = `That did not work. ${/** @type {Error} */ (error).message}`;
      byId("yes").hidden = true;
      return;
    }
    dialog.close();
    then?.();
    dispatchEvent(new Event("stale"));
  };
  dialog.showModal();
}

/** @param {any} player */
export function kickButton(player) {
  const question = ["Kick ", name(player.name), ` from room ${player.room}?`];
  const onclick = () => confirm(question, "Kick", `rooms/${player.room}/players/${player.id}`);
  return h("button", { class: "small", onclick, "aria-label": `Kick ${player.name}` }, "Kick");
}

/** @param {string} code */
export function closeButton(code) {
  const question = [`Close room ${code}? Its game ends for everyone.`];
  const onclick = () => confirm(question, "Close", `rooms/${code}`, () => location.assign("#rooms"));
  return h("button", { class: "danger", onclick }, "Close room");
}

/** @param {string} code */
export function deleteButton(code) {
  const question = [`Delete room ${code}? Mending its game would bring it back, but after this nothing can.`];
  const onclick = () => confirm(question, "Delete", `aside/${code}`);
  return h("button", { class: "small", onclick, "aria-label": `Delete room ${code}` }, "Delete");
}

/** @param {any} player */
export function playerStatus(player) {
  const tone = player.status === "connected" ? "good" : player.status === "away" ? "warn" : "";
  return row(badge(player.status, tone), player.is_host ? badge("host") : "");
}

/** @param {any} player */
export function playerSeat(player) {
  if (player.seat === null) return "watching";
  return player.team === null ? String(player.seat) : `${player.seat}, team ${player.team}`;
}
