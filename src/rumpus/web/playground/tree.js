/** Shows a JSON value as a tree that follows it, and marks what changed. */

import { fill, h } from "/rumpus/dom.js";

const INLINE_CHARACTERS = 90;
const OPEN_ENTRIES = 16;
const MOST_ENTRIES = 200;

/** One line, or one fold with a line for each entry. Elements are kept, so folds and selections outlast a patch. */
export class Tree {
  element = h("div", { class: "node" });
  /** @type {unknown} */
  #value;
  /** @type {{details: HTMLDetailsElement, size: HTMLElement, rows: HTMLElement, children: Map<string, Tree>} | null} */
  #fold = null;
  #key;
  #depth;

  /** @param {string} [key] */
  constructor(key, depth = 0) {
    this.#key = key === undefined ? null : h("span", { class: "key" }, key);
    this.#depth = depth;
  }

  /** @param {any} value A patch shares what it leaves alone, so an equal object needs no look. */
  show(value) {
    const before = this.#value;
    if (value === before) return;
    this.#value = value;
    const text = JSON.stringify(value);
    const entries = value && typeof value === "object" ? Object.keys(value).length : 0;
    if (entries && (this.#fold || text.length > INLINE_CHARACTERS || (!this.#depth && !Array.isArray(value)))) {
      this.#fold ??= this.#makeFold(!this.#depth || (this.#depth < 2 && entries <= OPEN_ENTRIES));
      this.#fold.size.textContent = Array.isArray(value) ? `[${entries}]` : `{${entries}}`;
      this.#showEntries();
    } else if (this.#fold || text !== JSON.stringify(before)) {
      this.#fold = null;
      const kind = value === null ? "null" : typeof value;
      fill(this.element, this.#key, h("span", { class: `${kind} ${before === undefined ? "" : "changed"}` }, spaced(value)));
    }
  }

  /** @param {boolean} open */
  #makeFold(open) {
    const [size, rows] = [h("span", { class: "muted" }), h("div")];
    const summary = h("summary", { hidden: !this.#depth }, this.#key, size);
    const details = h("details", { open, ontoggle: () => this.#showEntries() }, summary, rows);
    fill(this.element, details);
    return { details, size, rows, children: new Map() };
  }

  #showEntries() {
    if (!this.#fold?.details.open) return;
    const { rows, children } = this.#fold;
    const entries = Object.entries(/** @type {object} */ (this.#value));
    const shown = new Map(entries.slice(0, MOST_ENTRIES).map(([key, value]) => {
      const child = children.get(key) ?? new Tree(key, this.#depth + 1);
      child.show(value);
      return [key, child];
    }));
    const more = entries.length - shown.size;
    const order = [...children.keys()];
    if (more || rows.children.length !== shown.size || [...shown.keys()].some((key, index) => key !== order[index])) {
      const rest = more > 0 && h("div", { class: "muted" }, `and ${more} more`);
      fill(rows, [...shown.values()].map((child) => child.element), rest);
    }
    this.#fold.children = shown;
  }
}

/** JSON with room to wrap. @param {any} value @returns {string} */
export function spaced(value) {
  if (Array.isArray(value)) return `[${value.map(spaced).join(", ")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, inner]) => `${key}: ${spaced(inner)}`).join(", ")}}`;
}
