/** One player: a client of their own, with their actions, their views and what they have heard. */

import { connect, Refusal } from "/rumpus.js";
import { fill, h } from "/rumpus/dom.js";
import { control, Unreadable } from "./forms.js";
import { spaced, Tree } from "./tree.js";

/**
 * @import {Room} from "/rumpus.js"
 * @import {Schema} from "./forms.js"
 * @typedef {{name: string, description: string, phases: string[] | null, by: string, args: Schema}} Action
 * @typedef {{actions: Action[], join: Schema | null, options: Schema | null, types: Record<string, Schema>}} Forms
 */

const LOG_LINES = 100;
const LOG_CHARACTERS = 400;

/** Shows a refusal, or a value that cannot be read, and lets any other error through. */
export async function attempt(/** @type {() => unknown} */ job, /** @type {(text: string) => void} */ tell) {
  try {
    await job();
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Unreadable)) throw error;
    tell(error instanceof Refusal ? `${error.code}: ${error.message}` : error.message);
  }
}

export class Column {
  #head = h("header");
  #actions = h("div", { class: "actions" });
  #log = h("ol", { class: "log", "aria-label": "Events", tabindex: 0 });
  #private = new Tree();
  #public = new Tree();
  #secrets = section("Private view", this.#private.element);
  /** @type {{action: Action, form: HTMLElement}[]} */
  #forms = [];
  #drawn = "";
  #waiting = false;
  /** The room as it was last seen, which stays on show while the player is away. @type {Room | null} */
  #last = null;
  #changed;
  #remove;

  /**
   * @param {string} key Tells this player's stored seat from the others'. @param {string} name
   * @param {{changed(): void, remove(column: Column): void}} owner
   */
  constructor(key, name, { changed, remove }) {
    this.name = name;
    this.#changed = changed;
    this.#remove = () => remove(this);
    const storage = {
      getItem: () => sessionStorage.getItem(key),
      setItem: (/** @type {string} */ _, /** @type {string} */ kept) => sessionStorage.setItem(key, kept),
    };
    this.client = connect({ storage });
    this.key = key;
    this.element = h("article", { class: "column", "aria-label": name }, this.#head,
      section("Actions", this.#actions), this.#secrets, section("View", this.#public.element),
      section("Events", this.#log, this.#chat()));
    for (const event of /** @type {const} */ (["change", "status", "room"])) this.client.on(event, () => this.#soon());
    this.client.on("event", ({ name, data, seat }) =>
      this.#note("event", name, `${seat === undefined ? "" : `from seat ${seat} `}${spaced(data)}`));
    this.client.on("error", ({ code, message }) => this.#note("bad", code, message));
    this.client.on("ended", ({ reason }) => {
      this.#note("muted", reason === "suspended" ? "dropped" : "ended", reason === "suspended" ? "" : reason);
      this.#soon();
    });
  }

  /** @param {Forms} forms */
  offer({ actions, types }) {
    this.#forms = actions.map((action) => ({ action, form: this.#form(action, types) }));
    const none = !actions.length && h("p", { class: "muted" }, "This game has no actions.");
    fill(this.#actions, this.#forms.map(({ form }) => form), none);
    this.#soon();
  }

  async leave() {
    const [away] = this.client.room ? [] : this.client.seats;
    if (this.client.status === "online") {
      await attempt(async () => (away ? await this.client.resume(away) : this.client.room)?.leave(), () => {});
    }
    this.client.close();
    sessionStorage.removeItem(this.key);
  }

  /** @param {Action} action @param {Record<string, Schema>} types */
  #form({ name, description, args }, types) {
    const fields = control(args, types, name);
    const answer = h("output");
    /** @param {string} kind @param {string} text */
    const tell = (kind, text) => {
      fill(answer, kind === "bad" || text ? h("span", { class: kind }, text) : null);
      this.#note(kind, name, text || "accepted");
    };
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      return attempt(async () => {
        const result = await this.#room().act(name, /** @type {object} */ (fields.read()));
        tell("good", result === undefined ? "" : `gave ${spaced(result)}`);
      }, (text) => tell("bad", text));
    };
    const send = h("button", { title: description || null }, name);
    return h("form", { novalidate: true, "aria-label": name, onsubmit }, send, fields.element, answer);
  }

  #chat() {
    const input = h("input", { "aria-label": "Chat", placeholder: "Chat", autocomplete: "off" });
    /** @param {Event} event */
    const onsubmit = (event) => {
      event.preventDefault();
      return this.#try("chat", async () => {
        await this.#room().request("chat", { text: input.value });
        input.value = "";
      });
    };
    return h("form", { class: "chat", onsubmit }, input);
  }

  #room() {
    if (!this.client.room) throw new Refusal("not_in_room", `${this.name} is not in the room.`);
    return this.client.room;
  }

  /** @param {string} name @param {() => unknown} job */
  #try(name, job) {
    return attempt(job, (text) => this.#note("bad", name, text));
  }

  /** @param {string} kind @param {string} name @param {string} text */
  #note(kind, name, text) {
    const short = text.length > LOG_CHARACTERS ? `${text.slice(0, LOG_CHARACTERS)}…` : text;
    this.#log.prepend(h("li", {}, h("b", { class: kind }, name), " ", short));
    this.#log.children[LOG_LINES]?.remove();
  }

  #soon() {
    if (this.#waiting) return;
    this.#waiting = true;
    requestAnimationFrame(() => {
      this.#waiting = false;
      this.#draw();
      this.#changed();
    });
  }

  #draw() {
    const live = this.client.room;
    const room = (this.#last = live ?? this.#last);
    this.element.classList.toggle("away", !live?.online);
    this.#drawHead(room, live);
    this.#secrets.hidden = (room?.private ?? null) === null;
    if (!room) return;
    this.#private.show(room.private);
    this.#public.show(room.public);
    for (const { action, form } of this.#forms) {
      const inPhase = action.phases ? action.phases.includes(room.info.phase) : room.playing;
      const allowed = action.by === "anyone" || (action.by === "host" ? room.info.host === room.id : room.me);
      form.classList.toggle("idle", !(live && inPhase && allowed));
    }
  }

  /** @param {Room | null} room @param {Room | null} live */
  #drawHead(room, live) {
    const [me, phase, [kept]] = [room?.me, live?.info.phase, this.client.seats];
    const badges = [
      room && (me ? `seat ${me.seat}` : "spectator"),
      room && `id ${room.id}`,
      me && me.team !== null && `team ${me.team}`,
      room && room.info.host === room.id && "host",
      !live?.online && (live ? "reconnecting" : kept ? "dropped" : "out"),
    ].filter(Boolean);
    const state = JSON.stringify([badges, phase, me?.ready, me?.name]);
    // A button that is replaced between press and release is not clicked.
    if (state === this.#drawn) return;
    this.#drawn = state;
    /** @param {string} label @param {() => unknown} job @param {boolean} [pressed] */
    const button = (label, job, pressed) =>
      h("button", { "data-key": label, "aria-pressed": pressed, onclick: () => this.#try(label, job) }, label);
    this.element.style.setProperty("--colour", me ? `var(--seat-${(me.team ?? me.seat) % 8})` : "var(--muted)");
    fill(this.#head,
      h("div", { class: "row" }, h("h2", { class: "clip" }, me?.name ?? this.name),
        badges.map((badge) => h("span", { class: "badge" }, badge))),
      h("div", { class: "row" },
        me && phase === "lobby" && button("Ready", () => live?.request("ready", { ready: !me.ready }), me.ready),
        me && phase === "finished" && button("Rematch", () => live?.request("rematch"), me.ready),
        live ? button("Drop", () => live.suspend()) : kept && button("Return", () => this.client.resume(kept)),
        button("Leave", this.#remove)));
  }
}

/** @param {string} title @param {...Node} content */
function section(title, ...content) {
  return h("section", { "aria-label": title }, h("h3", {}, title), content);
}
