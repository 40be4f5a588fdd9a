// The small pieces that several views show.
import { fill, h } from "/rumpus/dom.js";

/** @typedef {Node | string} Child */
/** @typedef {{ node: HTMLElement, refresh: () => Promise<void> }} View */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Rebuilds an element only if its data has changed, so that focus and selected text survive a refresh.
 * @param {Element} element @param {unknown} data @param {() => Child[]} build
 */
export function redraw(element, data, build) {
  const key = JSON.stringify(data);
  if (shown.get(element) !== key) fill(element, build());
  shown.set(element, key);
}

/** @param {string} title @param {Child[]} children */
export const card = (title, ...children) => h("section", { class: "card" }, h("h2", {}, title), ...children);

/** @param {string[]} headings @param {Child[][]} rows @param {string} empty */
export function table(headings, rows, empty) {
  if (!rows.length) return h("p", { class: "empty" }, empty);
  const head = h("thead", {}, h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading))));
  const body = h("tbody", {}, ...rows.map((row) => h("tr", {}, ...row.map((cell) => h("td", {}, cell)))));
  return h("div", { class: "scrolls" }, h("table", {}, head, body));
}

/** @param {string} text @param {string} [tone] */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** @param {Child[]} children */
export const row = (...children) => h("span", { class: "row" }, ...children);

/** A name in any script, which cannot reorder what is around it. @param {string} text */
export const name = (text) => h("bdi", {}, text);

/** @param {string} code */
export const roomLink = (code) => h("a", { href: `#room/${code}`, class: "code" }, code);

/** @param {string} phase */
export const phaseBadge = (phase) => badge(phase, phase === "lobby" || phase === "finished" ? "" : "good");

/** @param {number} value */
export const count = (value) => Math.round(value).toLocaleString("en");

/** @param {number} seconds */
export function duration(seconds) {
  const whole = Math.floor(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min`;
  if (whole < 86400) return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
  return `${Math.floor(whole / 86400)} d ${Math.floor((whole % 86400) / 3600)} h`;
}
