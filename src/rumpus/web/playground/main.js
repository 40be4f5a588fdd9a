/** The playground: one room, with several ordinary clients side by side. */

import { Refusal } from "/rumpus.js";
import { fill, h } from "/rumpus/dom.js";
import { attempt, Column } from "./column.js";
import { control } from "./forms.js";

/**
 * @import {Room} from "/rumpus.js"
 * @import {Forms} from "./column.js"
 * @import {Control} from "./forms.js"
 * @import {Game} from "/rumpus/games.js"
 */

const NAMES = ["Ann", "Bob", "Cy", "Di", "Eve", "Flo", "Gus", "Hal"];

/** @type {Game[]} */
const games = await (await fetch("/api/games")).json();
const wanted = new URLSearchParams(location.search).get("game")?.trim().toLowerCase();
const game = games.find(({ name }) => name === wanted) ?? games[0];
const KEPT = `rumpus:playground:${game.name}`;

/** @type {Column[]} */
let columns = [];
/** @type {Forms} */
let forms;
/** @type {{options: Control | null, join: Control | null}} */
let setup;
let drawn = "";
let busy = Promise.resolve();

const status = h("div", { class: "row status" });
const clock = h("span", { class: "badge", role: "timer", hidden: true });
const controls = h("div", { class: "row" });
const settings = h("details", { class: "settings" });
const problem = h("p", { class: "problem", role: "alert" });
const table = h("main");

/** Any client's sight of the room, and the host's if the host is here. */
function room() {
  const rooms = columns.flatMap(({ client }) => client.room ?? []);
  return rooms.find((each) => each.info.host === each.id) ?? rooms.at(0);
}

function present() {
  const here = room();
  if (!here) throw new Refusal("not_in_room", "Nobody is in the room. Have a player return, or make a new room.");
  return here;
}

/** Runs the bar's commands one after another. @param {() => unknown} job */
function command(job) {
  const run = () => (fill(problem), attempt(job, (text) => fill(problem, text)));
  return (busy = busy.then(run, run));
}

/** Under `rumpus dev` the actions may be new after each reconnection. */
async function loadForms() {
  const reply = await fetch(`/api/games/${encodeURIComponent(game.name)}/actions`).catch(() => null);
  const fresh = reply?.ok ? await reply.json() : forms;
  if (JSON.stringify(fresh) === JSON.stringify(forms)) return;
  forms = fresh;
  const { options, join, types } = forms;
  const joins = join && Object.keys(types[join.$ref].properties).length > 0;
  setup = {
    options: options && control(options, types, "Options", { value: game.defaults }),
    join: joins ? control(join, types, "Joining") : null,
  };
  settings.hidden = !setup.options && !setup.join;
  settings.open = Boolean(joins && types[join.$ref].required.length);
  fill(settings, h("summary", {}, "Options"), h("div", { class: "row" },
    setup.options && h("section", {}, h("h3", {}, "For a new room"), setup.options.element),
    setup.join && h("section", {}, h("h3", {}, "For a new player"), setup.join.element)));
  for (const column of columns) column.offer(forms);
}

/** @param {string} name */
function open(name) {
  const column = new Column(`${KEPT}:${name}`, name, { changed: draw, remove: (gone) => command(() => remove(gone)) });
  column.offer(forms);
  column.client.on("status", (now) => now === "online" && column === columns[0] && loadForms());
  table.append(column.element);
  keep([...columns, column]);
  return column;
}

/** @param {Column} column */
async function remove(column) {
  column.element.remove();
  keep(columns.filter((other) => other !== column));
  await column.leave();
}

/** @param {Column[]} now */
function keep(now) {
  columns = now;
  sessionStorage.setItem(KEPT, JSON.stringify(columns.map(({ name }) => name)));
  draw();
}

/** @param {(column: Column, request: {name: string, args: any}) => Promise<Room>} enter */
async function seat(enter) {
  const args = setup.join?.read();
  const names = [...NAMES, ...Array.from({ length: columns.length + 1 }, (_, n) => `Player ${NAMES.length + n + 1}`)];
  const name = names.find((each) => columns.every((column) => column.name !== each)) ?? "";
  const column = open(name);
  try {
    return await enter(column, { name, args });
  } catch (error) {
    await remove(column);
    throw error;
  }
}

/** @param {string} code */
function add(code, spectate = false) {
  return seat(({ client }, request) => client.join({ ...request, room: code, spectate }));
}

async function newRoom() {
  const options = /** @type {object | undefined} */ (setup.options?.read());
  await Promise.all(columns.map(remove));
  const made = await seat(({ client }, request) => client.create({ ...request, game: game.name, options, private: true }));
  const { seats, min_players, fill_with_bots, has_bot } = made.info;
  const people = Math.min(seats, fill_with_bots && has_bot ? 2 : Math.max(2, min_players), NAMES.length);
  while (columns.length < people) await add(made.code);
}

function draw() {
  const info = room()?.info;
  const state = JSON.stringify(info ?? null);
  if (state === drawn) return;
  drawn = state;
  /** @param {string} label @param {() => unknown} job @param {string} [kind] */
  const button = (label, job, kind) => h("button", { class: kind, "data-key": label, onclick: () => command(job) }, label);
  const free = info && info.players.length < info.seats;
  const bots = info?.players.flatMap(({ is_bot, seat }) => (is_bot ? [seat] : [])).join(", ");
  const outcome = info?.result?.map(({ name, rank, won }) => `${rank}. ${name}${won ? " (won)" : ""}`).join(", ");
  fill(status, info && [
    game.files.includes("game.js") && h("a", { href: `/rumpus/#/room/${info.code}`, target: "_blank" }, "Open its page"),
    h("code", { title: "The room's code" }, info.code),
    h("span", { class: "badge phase" }, info.phase),
    clock,
    h("span", { class: "muted" }, `${info.players.length} of ${info.seats} seats`),
    bots && h("span", { class: "badge" }, `bots at ${bots}`),
    outcome && h("strong", { class: "good" }, outcome),
  ]);
  fill(controls,
    info?.phase === "lobby" && button("Start", () => present().request("start"), "primary"),
    free && button("Add player", () => add(info.code)),
    free && info.has_bot && button("Add bot", () => present().request("add_bot")),
    info && game.spectators > 0 && button("Add spectator", () => add(info.code, true)),
    button("New room", newRoom, info ? undefined : "primary"));
}

function tick() {
  const here = room();
  const deadline = here?.info.deadline ?? null;
  clock.hidden = deadline === null;
  if (here && deadline !== null) clock.textContent = `${Math.max(0, Math.ceil(deadline - here.now))} s`;
}

const chooser = h("select", { "aria-label": "Game" },
  games.map(({ name, title }) => h("option", { value: name, selected: name === game.name }, title)));
chooser.addEventListener("change", () => (location.search = `?game=${encodeURIComponent(chooser.value)}`));
document.title = `${game.title} · Playground`;
document.body.append(
  h("nav", { class: "row" },
    h("a", { href: "/rumpus/", "aria-label": "Lobby" }, h("img", { src: "/rumpus/logo.svg", alt: "", width: 28, height: 28 })),
    h("h1", {}, "Playground"), chooser, status, controls),
  settings, problem, table);
setInterval(tick, 200);
await loadForms();
await command(async () => {
  if (wanted && wanted !== game.name) throw new Refusal("no_such_game", `There is no game ${wanted}. Choose one above.`);
  /** @type {string[]} */
  const names = JSON.parse(sessionStorage.getItem(KEPT) ?? "[]");
  await Promise.all(names.map((name) => open(name).client.restored));
  if (columns.every(({ client }) => !client.seats.length)) await newRoom();
});
draw();
