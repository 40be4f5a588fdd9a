/** The home page. */

import { Refusal } from "/rumpus.js";
import { h } from "./dom.js";
import { framed } from "./frame.js";
import { cover, elsewhere, games, hasPage, loadPage, showRules } from "./games.js";
import { partyPanel } from "./party.js";
import { roomLists } from "./rooms.js";
import { client, visitor } from "./session.js";
import { askForRoom, playBots } from "./starting.js";
import { button, codeForm, counted, icon } from "./widgets.js";

/** @import {Game} from "./games.js" */

/** @param {AbortSignal} signal */
export function homeScreen(signal) {
  const title = h("h1", {}, "Pick a game. ", h("em", {}, "Make a rumpus."));
  const lead = h("p", { class: "muted" }, "Start at once with bots, or bring friends with a link. No account is needed.");
  const playable = games.filter(hasPage);
  const carded = playable.length ? playable : games;
  const others = games.filter((game) => !carded.includes(game));
  const rooms = roomLists(signal);
  return framed(
    signal,
    "",
    h("header", { class: "site-hero" }, h("div", {}, title, lead), codeForm("Room code", enterByCode)),
    rooms.own,
    h("div", { class: "site-games" }, carded.map(card)),
    h("div", { class: "site-columns" }, rooms.open, partyPanel(signal)),
    others.length > 0 &&
      h(
        "p",
        { class: "site-note site-tools" },
        "Also on this server:",
        others.map((game) => h("a", { href: elsewhere(game) }, game.title)),
      ),
  );
}

/** @param {string} room */
async function enterByCode(room) {
  try {
    await client.join({ room, name: visitor.name });
  } catch (error) {
    // The room is there, and its door can ask for the password or offer a place to watch from.
    if (!(error instanceof Refusal && ["wrong_password", "full", "started", "name_taken"].includes(error.code)))
      throw error;
    location.hash = `#/room/${encodeURIComponent(room)}`;
  }
}

/** @param {Game} game */
function card(game) {
  const { sizes, min_players, seats } = game;
  const range = min_players === seats ? counted(seats, "player") : `${min_players}–${seats} players`;
  const rules = { class: "small quiet site-card-rules", "aria-label": `Rules of ${game.title}` };
  const heading = [
    h("h2", {}, game.title),
    h("span", { class: "site-note" }, sizes.length === 2 ? `${sizes.join(" or ")} players` : range),
  ];
  return h(
    "article",
    { class: "panel site-card", "aria-label": game.title, "data-game": game.name },
    cover(game),
    h(
      "div",
      { class: "site-card-body" },
      h(
        "div",
        { class: "row" },
        h("div", {}, heading),
        game.files.includes("rules.html") && button([icon("rules"), "Rules"], () => showRules(game), rules),
      ),
      h("p", { class: "muted" }, game.description),
      hasPage(game) ? ways(game) : h("a", { class: "button", href: elsewhere(game) }, "Open"),
    ),
  );
}

/** @param {Game} game */
function ways(game) {
  async function queue() {
    await Promise.all([loadPage(game), visitor.known]);
    await client.queue({ game: game.name, name: visitor.name, options: game.suggested });
  }
  /** @type {[string, () => unknown][]} */
  const [bots, match, friends] = [
    [game.seats === 2 ? "Play with a bot" : "Play with bots", () => playBots(game)],
    ["Find a match", queue],
    ["With friends", () => askForRoom(game)],
  ];
  const [first, ...rest] = game.has_bot
    ? [bots, match, friends]
    : game.start === "open"
      ? [match, friends]
      : [friends, match];
  return [
    button(...first, { class: "primary" }),
    h(
      "div",
      { class: "row" },
      rest.map((way) => button(...way)),
    ),
  ];
}
