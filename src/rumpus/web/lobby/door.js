/** The way into a room that one has a link to, and the way out of one that has ended. */

import { Refusal } from "/rumpus.js";
import { h } from "./dom.js";
import { framed, messageScreen } from "./frame.js";
import { cover, gameNamed } from "./games.js";
import { client, visitor } from "./session.js";
import { button, field, form, nameField } from "./widgets.js";

/** @import {Room} from "/rumpus.js" */

/** @type {[string, string]} */
const CLOSED = ["This room has closed", "There is always another game."];
/** @type {Record<string, [string, string]>} */
const ENDINGS = {
  kicked: ["You were removed", "The host took you out of the room."],
  replaced: ["Open somewhere else", "Your seat is now in another tab or on another device."],
  seat_gone: ["Your seat is gone", "You were away for longer than this game waits."],
  broken: ["The game broke down", "Its code failed, so the room had to close. The server's log has the cause."],
};

/** @param {AbortSignal} signal @param {string} typed @param {string} [name] The game, by the link's word. */
export async function doorScreen(signal, typed, name) {
  const game = gameNamed(name);
  const room = typed.toUpperCase();
  await visitor.known;
  const mine = [...client.seats, ...(visitor.user ? await client.list({ mine: true }) : [])];
  if (!signal.aborted && mine.some((seat) => seat.room === room)) {
    try {
      await client.resume({ room });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "no_such_room") return messageScreen(signal, ...CLOSED);
      if (error.code === "seat_gone") return messageScreen(signal, ...ENDINGS.seat_gone);
    }
  }
  const password = field("Password", { name: "password", type: "password", autocomplete: "off" });
  password.hidden = true;
  /** @param {Record<string, string>} values */
  async function enter(values) {
    visitor.rename(values.name ?? "");
    try {
      await client.join({ room, name: visitor.name, password: values.password, spectate: Boolean(values.watch) });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error.code === "full" || error.code === "started") error.message += " You can still watch.";
      if (error.code === "wrong_password") {
        if (values.password) error.message = "That is not this room's password.";
        password.hidden = false;
        password.control?.focus();
      }
      throw error;
    }
  }
  const buttons = [
    h("button", { class: "primary", autofocus: true }, "Join the game"),
    h("button", { name: "watch", value: "yes" }, "Just watch"),
  ];
  const heading = [
    h("h1", {}, game ? `Play ${game.title}` : "Join a game"),
    h("p", { class: "muted clip" }, `Room ${room}`),
  ];
  const body = h(
    "div",
    { class: "stack site-door" },
    h("div", {}, heading),
    form(enter, [nameField(visitor), password], buttons),
  );
  return framed(signal, "slim", h("div", { class: "panel site-card" }, game && cover(game), body));
}

/** @param {AbortSignal} signal @param {Room} room @param {string} reason */
export function endedScreen(signal, room, reason) {
  const [title, text] = ENDINGS[reason] ?? CLOSED;
  const back = reason === "replaced" && button("Play here instead", () => client.resume({ token: room.token }));
  return messageScreen(signal, title, text, back);
}
