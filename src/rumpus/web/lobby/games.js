/** The games that this server hosts, and their files. */

import { h } from "./dom.js";
import { api } from "./session.js";
import { coloured, dialog } from "./widgets.js";

/**
 * @import {Room} from "/rumpus.js"
 * @typedef {{name: string, title: string, description: string, seats: number, min_players: number, sizes: number[],
 *   teams: number, start: string, has_bot: boolean, bots_after: number | null, spectators: number,
 *   options: Record<string, any>, defaults: Record<string, any>, suggested: Record<string, any>, files: string[]}} Game
 * @typedef {{mount(element: HTMLElement, room: Room, signal: AbortSignal): void | (() => void),
 *   seatNames?: string[], teamNames?: string[]}} GamePage
 */

/** With `external_login`, people log in and keep their accounts elsewhere. @type {[Game[], {external_login: boolean}]} */
const served = await Promise.all([api("GET", "/api/games"), api("GET", "/rumpus/site.json")]);
export const [games, site] = served;

/** @param {string | null | undefined} name */
export function gameNamed(name) {
  return games.find((game) => game.name === name);
}

/** Whether it is played in this lobby, and not on a page of its own. @param {Game} game */
export function hasPage(game) {
  return game.files.includes("game.js");
}

/** Where a game that is not played in this lobby is played. @param {Game} game */
export function elsewhere(game) {
  return game.files.includes("index.html") ? fileOf(game, "") : `/playground/?game=${encodeURIComponent(game.name)}`;
}

/** Loads a game's module and its style, in place of the last game's. @param {Game} game @returns {Promise<GamePage>} */
export async function loadPage(game) {
  const href = fileOf(game, "game.css");
  const old = document.getElementById("game-style");
  const styled = new Promise((done) => {
    if (old?.getAttribute("href") === href) return done(null);
    old?.remove();
    if (!game.files.includes("game.css")) return done(null);
    document.head.append(h("link", { id: "game-style", rel: "stylesheet", href, onload: done, onerror: done }));
  });
  return (await Promise.all([import(fileOf(game, "game.js")), styled]))[0];
}

export function unloadStyle() {
  document.getElementById("game-style")?.remove();
}

/** @param {Game} game */
export function cover(game) {
  return game.files.includes("cover.svg")
    ? h("img", { class: "site-cover", src: fileOf(game, "cover.svg"), alt: "" })
    : h("div", { class: "site-cover", style: coloured(game.name), "aria-hidden": true }, [...game.title][0]);
}

/** @param {Game} game */
export async function showRules(game) {
  const rules = h("div", { class: "site-rules" });
  if (game.files.includes("rules.html")) {
    // This is the game author's own markup. Nothing of a player's comes near it.
    rules.innerHTML = await (await fetch(fileOf(game, "rules.html"))).text();
  } else rules.append(h("p", {}, game.description));
  dialog(`How to play ${game.title}`, rules);
}

/** @param {Game} game @param {string} file */
function fileOf(game, file) {
  return `/games/${encodeURIComponent(game.name)}/${file}`;
}
