/** The ways to start a game of one's own: with bots, or in a new room. */

import { h } from "./dom.js";
import { loadPage } from "./games.js";
import { client, visitor } from "./session.js";
import { dialog, field, form, sentence } from "./widgets.js";

/** @import {Game} from "./games.js" */

const LIVELY_TABLE = 4;
const OPTIONS_IN_SIGHT = 2;

/** @param {Game} game */
export async function playBots(game) {
  await Promise.all([loadPage(game), visitor.known, client.ticket && client.unqueue()]);
  const room = await client.create({ game: game.name, name: visitor.name, private: true, options: game.suggested });
  const { seats, min_players } = room.info;
  const size = game.sizes.length ? min_players : Math.max(min_players, Math.min(seats, LIVELY_TABLE));
  await Promise.all(Array.from({ length: size - room.info.players.length }, () => room.request("add_bot")));
  if (room.info.phase === "lobby") await room.request("start");
}

/** @param {Game} game */
export function askForRoom(game) {
  const preset = { ...game.defaults, ...game.suggested };
  const options = Object.entries(game.options).flatMap(([name, schema]) => option(name, schema, preset[name]));
  /** @param {Record<string, string>} values */
  const create = ({ listed, password, screen }) =>
    client.create({
      game: game.name,
      name: visitor.name,
      private: !listed,
      password,
      spectate: Boolean(screen),
      options: { ...game.suggested, ...Object.fromEntries(options.map(({ name, read }) => [name, read()])) },
    });
  dialog(
    `New ${game.title} room`,
    form(
      create,
      [
        h("p", { class: "muted" }, "You get a link and a QR code to pass to your friends."),
        folded(options.map(({ element }) => element)),
        field("Password (optional)", { name: "password", autocomplete: "off", autocapitalize: "none" }),
        check("List it, so that anyone can join", h("input", { type: "checkbox", name: "listed" })),
        game.spectators > 0 &&
          check("This is a shared screen: take no seat", h("input", { type: "checkbox", name: "screen" })),
      ],
      h("button", { class: "primary", autofocus: true }, "Create room"),
    ),
  );
}

/** Keeps a long list of options out of the way of someone who wants the defaults. @param {HTMLElement[]} controls */
function folded(controls) {
  if (controls.length <= OPTIONS_IN_SIGHT) return controls;
  const details = h(
    "details",
    { class: "site-options" },
    h("summary", {}, "Game options"),
    h("div", { class: "stack" }, controls),
  );
  details.addEventListener("invalid", () => (details.open = true), { capture: true });
  return details;
}

/** @param {string} label @param {HTMLInputElement} box @param {import("./dom.js").Child} [note] */
function check(label, box, note) {
  return h("label", { class: "site-check" }, box, h("span", {}, label, " ", note));
}

/**
 * The control for one of a game's options. One of a kind that has no control keeps its default.
 * @param {string} name @param {any} schema @param {any} value
 * @returns {{name: string, element: HTMLElement, read: () => unknown}[]}
 */
function option(name, schema, value) {
  const label = schema.title && !schema.enum ? schema.title : sentence(name);
  const note = schema.description && h("span", { class: "site-note" }, schema.description);
  /** @param {HTMLElement} control @param {() => unknown} read */
  const labelledBy = (control, read) => [
    { name, read, element: h("label", { class: "site-field" }, label, control, note) },
  ];
  if (schema.enum) {
    /** @type {unknown[]} */
    const choices = schema.enum;
    const select = h(
      "select",
      {},
      choices.map((choice) => h("option", { selected: choice === value }, sentence(String(choice)))),
    );
    return labelledBy(select, () => choices[select.selectedIndex]);
  }
  if (schema.type === "boolean") {
    const box = h("input", { type: "checkbox", checked: value });
    return [{ name, element: check(label, box, note), read: () => box.checked }];
  }
  if (schema.type === "integer" || schema.type === "number") {
    const step = schema.type === "integer" ? 1 : "any";
    const input = h("input", { type: "number", required: true, min: schema.minimum, max: schema.maximum, step, value });
    return labelledBy(input, () => input.valueAsNumber);
  }
  if (schema.type !== "string") return [];
  const input = h("input", { maxlength: schema.maxLength, value });
  return labelledBy(input, () => input.value);
}
