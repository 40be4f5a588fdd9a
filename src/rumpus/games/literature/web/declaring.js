/** The guided declaration: choose a set, then say who has each card that you lack. */

import { fill, h } from "/rumpus/dom.js";
import { emblem, face } from "./art.js";
import { cardName, SETS, sixOf } from "./deck.js";
import { holders, nameAt, teamOf } from "./people.js";

/** @import {Table} from "./types.js" */

export class Declaring {
  element = h("dialog", { class: "lit-declaring", "aria-label": "Declare a set" });
  #room;
  #set = "";
  /** The seat named for each of the set's cards. @type {(number | null)[]} */
  #named = [];

  /** @param {Table} room */
  constructor(room) {
    this.#room = room;
  }

  /** @param {string} [set] */
  open(set = this.#inPlay[0]) {
    this.#choose(set);
    this.element.showModal();
  }

  get #inPlay() {
    return Object.keys(SETS).filter((set) => !(set in this.#room.public.won));
  }

  get #seat() {
    return this.#room.me?.seat ?? 0;
  }

  get #six() {
    return sixOf(this.#set, this.#room.private?.hand ?? []);
  }

  /** @param {string} set */
  #choose(set) {
    const mates = holders(this.#room, this.#seat);
    this.#set = set;
    this.#named = this.#six.map(({ held }) => (held || !mates.length ? this.#seat : mates.length === 1 ? mates[0] : null));
    this.#draw();
  }

  #draw() {
    const open = this.#named.filter((seat) => seat === null).length;
    const sets = this.#inPlay.map((set) =>
      h("button", { "data-key": set, "aria-pressed": set === this.#set, autofocus: set === this.#set, onclick: () => this.#choose(set) }, emblem(set)),
    );
    fill(
      this.element,
      h("h2", {}, `Declare ${this.#set}`),
      h("div", { class: "lit-choices", role: "group", "aria-label": "Set" }, sets),
      h("div", { class: "lit-naming" }, this.#six.map(({ card, held }, place) => this.#row(card, held, place))),
      h(
        "p",
        { class: "muted", role: "status" },
        open ? `Say who has the other ${open === 1 ? "card" : `${open} cards`}. ` : "",
        "One mistake gives the set to the other team.",
      ),
      h(
        "div",
        { class: "row" },
        h("button", { "data-key": "cancel", onclick: () => this.element.close() }, "Cancel"),
        h("button", { "data-key": "declare", class: "primary", disabled: open > 0, onclick: () => this.#declare() }, "Declare"),
      ),
    );
  }

  /** @param {string} card @param {boolean} held @param {number} place */
  #row(card, held, place) {
    const choices = holders(this.#room, this.#seat).map((seat) => {
      const onclick = () => {
        this.#named[place] = seat;
        this.#draw();
      };
      const attributes = { "data-key": `${place} ${seat}`, "aria-pressed": this.#named[place] === seat, onclick };
      return h("button", attributes, h("bdi", { class: "clip" }, nameAt(this.#room, seat)));
    });
    const fact = held ? "In your hand" : !choices.length && "An opponent has this one";
    return h("div", { role: "group", "aria-label": cardName(card) }, face(card), fact ? h("span", { class: "muted" }, fact) : choices);
  }

  #declare() {
    const declaration = teamOf(this.#room, this.#seat).map((seat) => SETS[this.#set].filter((_, place) => this.#named[place] === seat));
    this.element.close();
    return this.#room.act("declare", { declaration });
  }
}
