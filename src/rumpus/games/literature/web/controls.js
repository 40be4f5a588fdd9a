/** One's own hand, and the plays that are legal with it. */

import { fill, h } from "/rumpus/dom.js";
import { face } from "./art.js";
import { cardName, groups, sixOf } from "./deck.js";
import { Declaring } from "./declaring.js";
import { holders, mention, nameAt, tint } from "./people.js";

/** @import {Table} from "./types.js" */

export class Controls {
  element = h("section", { class: "lit-controls", "aria-label": "Your hand and plays" });
  clock = h("span", { class: "lit-clock", role: "timer" });
  #room;
  #declaring;
  /** @type {string | undefined} */
  #set;
  /** @type {string | undefined} */
  #card;
  #couldPlay = false;

  /** @param {Table} room @param {HTMLElement} stage */
  constructor(room, stage) {
    this.#room = room;
    this.#declaring = new Declaring(room);
    stage.append(this.#declaring.element);
  }

  get #hand() {
    return this.#room.private?.hand ?? [];
  }

  get #mine() {
    return this.#room.playing && this.#room.public.turn === this.#room.me?.seat;
  }

  get #canPlay() {
    return this.#mine && !this.#room.pending.length;
  }

  get #rivals() {
    return holders(this.#room, this.#room.public.turn + 1);
  }

  /** The cards of the chosen set that may be asked for. */
  get #wanted() {
    if (!this.#set || !this.#rivals.length) return [];
    return [...new Set(sixOf(this.#set, this.#hand).flatMap(({ card, held }) => (held ? [] : card)))];
  }

  /** Asks for the chosen card, if that is legal. @param {number} target */
  ask(target) {
    if (!this.#canPlay || !this.#card || !this.#rivals.includes(target)) return;
    void this.#room.act("ask", { target, card: this.#card });
  }

  draw() {
    const held = groups(this.#hand);
    if (!held.some(({ set }) => set === this.#set)) this.#set = held.toSorted((a, b) => b.cards.length - a.cards.length)[0]?.set;
    if (!this.#mine || !this.#wanted.includes(this.#card ?? "")) this.#card = undefined;
    if (!this.#mine) this.#declaring.element.close();
    this.element.hidden = !this.#room.playing;
    this.element.toggleAttribute("data-mine", this.#mine);
    this.element.toggleAttribute("data-aiming", Boolean(this.#card));
    fill(
      this.element,
      h("div", { class: "lit-plays" }, this.#mine ? this.#plays() : this.#waiting()),
      this.#room.me && h("div", { class: "lit-hand", role: "group", "aria-label": "Your hand" }, held.map((group) => this.#group(group))),
    );
    if (this.#canPlay && !this.#couldPlay) this.#takeFocus();
    this.#couldPlay = this.#canPlay;
  }

  /** Starts a keyboard player at the first choice, unless they are typing or reading elsewhere. */
  #takeFocus() {
    const focused = document.activeElement;
    if (focused === document.body || focused?.contains(this.element)) {
      /** @type {HTMLElement | null} */ (this.element.querySelector("button:enabled"))?.focus({ preventScroll: true });
    }
  }

  #waiting() {
    const { turn } = this.#room.public;
    const out = this.#room.me && !this.#hand.length;
    return [
      h("h2", {}, h("span", { class: "clip" }, mention(this.#room, turn), " is playing"), this.clock),
      h("p", { class: "muted" }, out ? "You are out of cards. Your team plays on." : "Every ask tells you something. Remember it."),
    ];
  }

  #plays() {
    const wanted = this.#wanted;
    const mates = this.#room.public.can_transfer ? holders(this.#room, this.#room.public.turn) : [];
    const declare = () => this.#declaring.open(this.#set);
    return [
      h("h2", {}, "Your turn", h("span", { class: "muted" }, this.#advice(wanted)), this.clock),
      wanted.length > 0 && [
        h("div", { class: "lit-wanted", role: "group", "aria-label": "Card to ask for" }, wanted.map((card) => this.#cardButton(card))),
        h("div", { class: "lit-buttons" }, this.#rivals.map((seat) => this.#seatButton("Ask", seat, () => this.ask(seat), !this.#card))),
      ],
      h(
        "div",
        { class: "lit-buttons lit-other" },
        mates.map((target) => this.#seatButton("Pass to", target, () => this.#room.act("transfer", { target }))),
        h("button", { "data-key": "declare", class: this.#set && !wanted.length ? "primary" : null, disabled: !this.#canPlay, onclick: declare }, "Declare a set"),
      ),
    ];
  }

  /** @param {string[]} wanted */
  #advice(wanted) {
    if (this.#card) return `Who has the ${cardName(this.#card)}?`;
    if (wanted.length) return `Pick a card of ${this.#set}, or another set in your hand`;
    if (!this.#set) return "You have no cards: pass the turn, or declare";
    return this.#rivals.length ? `You have all of ${this.#set}` : "Your team has every card that is left";
  }

  /** @param {string} card */
  #cardButton(card) {
    const onclick = () => {
      this.#card = card;
      this.draw();
    };
    return h("button", { "data-key": card, "aria-pressed": card === this.#card, onclick }, face(card));
  }

  /** @param {string} verb @param {number} seat @param {() => unknown} onclick @param {boolean} [disabled] */
  #seatButton(verb, seat, onclick, disabled = false) {
    const attributes = { "data-key": `seat ${seat}`, class: "lit-to", style: tint(seat), disabled: disabled || !this.#canPlay, onclick };
    return h("button", attributes, h("span", {}, `${verb} `), h("bdi", { class: "clip" }, nameAt(this.#room, seat)));
  }

  /** @param {{set: string, cards: string[]}} group */
  #group({ set, cards }) {
    const onclick = () => {
      this.#set = set;
      this.draw();
    };
    const label = `${set}: ${cards.map(cardName).join(", ")}`;
    const attributes = { "data-key": set, "aria-label": label, "aria-pressed": this.#mine && set === this.#set, onclick };
    return h("button", attributes, h("span", {}, cards.map((card) => face(card))), h("small", {}, set));
  }
}
