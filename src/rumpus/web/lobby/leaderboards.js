/** Each game's ratings, and the highest scores over all games. */

import { h } from "./dom.js";
import { framed } from "./frame.js";
import { gameNamed, games, hasPage } from "./games.js";
import { api, visitor } from "./session.js";
import { avatar, sentence } from "./widgets.js";

/** @typedef {{rank: number, name: string, id?: number, figures: (string | number)[]}} Standing */

const ROWS = 50;

/** @param {AbortSignal} signal @param {string} name */
export async function leaderboardsScreen(signal, name) {
  const game = gameNamed(name);
  const tabs = [{ name: "", title: "Overall" }, ...games.filter((other) => hasPage(other) || other === game)].map(
    (tab) =>
      h(
        "a",
        {
          class: "button small",
          href: `#/leaderboards/${tab.name}`,
          "aria-current": tab.name === (game?.name ?? "") && "page",
          "data-key": `tab ${tab.name}`,
        },
        tab.title,
      ),
  );
  const tables = (game ? await Promise.all([ratings(game.name), records(game.name)]) : [await scores()]).filter(
    Boolean,
  );
  const nobody = game
    ? "Nobody is ranked yet. Log in, and finish a game against another person."
    : "Nobody has scored yet. Log in, and your games count.";
  return framed(
    signal,
    "narrow",
    h("h1", {}, "Leaderboards"),
    h("nav", { class: "row site-tabs", "aria-label": "Games" }, tabs),
    tables.length ? tables : h("p", { class: "panel muted" }, nobody),
  );
}

async function scores() {
  /** @type {import("./session.js").User[]} */
  const users = await api("GET", "/api/user/top10");
  const standings = users
    .filter(({ score }) => score > 0)
    .map(({ id, login, score }) => ({
      id,
      name: login,
      rank: 1 + users.findIndex((other) => other.score === score),
      figures: [score],
    }));
  return table(["Player", "Points"], standings);
}

/** @param {string} game */
async function ratings(game) {
  /** @type {(query: string) => Promise<{rank: number, id: number, login: string, rating: number, games: number}[]>} */
  const fetched = (query) => api("GET", `/api/leaderboards/${encodeURIComponent(game)}?${query}`);
  const rows = await fetched(`limit=${ROWS}`);
  const me = visitor.user?.id;
  if (me && rows.length === ROWS && !rows.some(({ id }) => id === me)) {
    // Someone who has no rating in this game is not found.
    rows.push(...(await fetched(`limit=1&around=${me}`).catch(() => [])));
  }
  const standings = rows.map(({ rank, id, login, rating, games }) => ({
    rank,
    id,
    name: login,
    figures: [rating.toFixed(1), games],
  }));
  return table(["Player", "Rating", "Games"], standings);
}

/** The table of a game that orders its results, as one played against the clock does. @param {string} game */
async function records(game) {
  /** @type {{names: string[], details: Record<string, unknown>}[]} */
  const best = await api("GET", `/api/games/${encodeURIComponent(game)}/best`);
  const shown = Object.entries(best[0]?.details ?? {})
    .filter(([, value]) => ["number", "boolean"].includes(typeof value))
    .map(([key]) => key);
  const standings = best.map(({ names, details }, index) => ({
    rank: index + 1,
    name: names.join(" & "),
    figures: shown.map((key) => figure(details[key])),
  }));
  return table(["Best games", ...shown.map(sentence)], standings);
}

/** @param {unknown} value */
function figure(value) {
  if (typeof value === "number") return value.toLocaleString("en", { maximumFractionDigits: 1 });
  return value === undefined ? "" : value ? "Yes" : "No";
}

/** @param {string[]} columns @param {Standing[]} standings */
function table(columns, standings) {
  const rows = standings.map(({ rank, name, id, figures }) =>
    h(
      "tr",
      { "aria-current": id !== undefined && id === visitor.user?.id },
      h("td", {}, rank),
      h("td", {}, h("div", { class: "row" }, avatar({ name }), h("bdi", {}, name))),
      figures.map((text) => h("td", {}, text)),
    ),
  );
  const head = h(
    "tr",
    {},
    ["#", ...columns].map((column) => h("th", { scope: "col" }, column)),
  );
  return (
    rows.length > 0 &&
    h("div", { class: "panel" }, h("table", { class: "site-table" }, h("thead", {}, head), h("tbody", {}, rows)))
  );
}
