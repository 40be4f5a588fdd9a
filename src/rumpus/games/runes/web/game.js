/** The page of Runes: lays out the pieces for a role, and says what has just happened. */

import { fill, h, write } from "/rumpus/dom.js";
import { minutes } from "/rumpus/time.js";
import { nameOf, patterns } from "./art.js";
import { clocks } from "./clocks.js";
import { cube } from "./cube.js";
import { field } from "./field.js";
import { hintButtons, hintsHeard } from "./hints.js";
import { map, progress } from "./map.js";

/**
 * @typedef {"Cylinder" | "Torus" | "Box" | "Sphere"} Shape
 * @typedef {"Red" | "Green" | "Yellow" | "Pink"} Color
 * @typedef {{id: number, value: Shape, color: Color}} Rune
 * @typedef {{value: Shape | null, color: Color | null}} Hint
 * @typedef {object} Vault
 * @property {{maxResponseTime: number, count: number, eachSideCount: number, sidesTime: number}} settings
 * @property {string} story
 * @property {number} solver
 * @property {number} turn
 * @property {number} count
 * @property {number} sides
 * @property {Rune[]} field
 * @property {Hint} hint
 * @property {{rune_ends: number, side_ends: number, stopped: number | null}} clocks
 * @property {"escaped" | "abandoned" | null} ending
 * @property {number | null} seconds
 * @typedef {import("/rumpus.js").Room<Vault, {role: "solver" | "explorer", rune: Rune | null} | null>} RunesRoom
 * @typedef {{element: HTMLElement, draw: () => void}} Piece
 * @typedef {(name: string, args: Record<string, unknown>) => void} Act
 */

export const seatNames = ["Solver", "Explorer"];

/** @param {HTMLElement} element @param {RunesRoom} room @param {AbortSignal} signal */
export function mount(element, room, signal) {
  /** @type {Piece[]} */
  let pieces = [];
  let laidOut = new AbortController();
  let solver = -1;

  /** @type {Act} */
  function act(name, args) {
    if (!room.playing) return;
    room.act(name, { ...args, turn: room.public.turn }).catch((refusal) => {
      if (refusal.code !== "too_late") throw refusal;
    });
  }

  function layOut() {
    laidOut.abort();
    laidOut = new AbortController();
    const until = AbortSignal.any([signal, laidOut.signal]);
    const role = room.private?.role ?? "spectator";
    const play = role === "solver" ? [cube(room), hintButtons(room, act, until)] : [hintsHeard(room), field(room, act, until)];
    const aside = [clocks(room, until), progress(room), map(room), story(room)];
    const [top, line] = [heading(room), news(room, until)];
    pieces = [top, line, ...play, ...aside];
    fill(
      element,
      patterns(),
      h(
        "div",
        { class: "runes", "data-role": role },
        top.element,
        h("div", { class: "runes-play" }, play.map((piece) => piece.element)),
        line.element,
        h("div", { class: "runes-aside" }, aside.map((piece) => piece.element)),
      ),
    );
  }

  function draw() {
    if (solver !== room.public.solver) layOut();
    solver = room.public.solver;
    element.classList.toggle("runes-over", room.public.ending !== null);
    for (const piece of pieces) piece.draw();
  }

  room.on("change", draw);
  draw();
}

/** @param {RunesRoom} room @returns {Piece} */
function heading(room) {
  const [title, task] = [h("h2"), h("p", { class: "muted" })];
  const other = room.private?.role === "solver" ? "explorer" : "solver";
  const swap = h("button", { class: "small", onclick: () => room.act("swap") }, `Restart as ${other}`);

  function draw() {
    const { ending, seconds, solver } = room.public;
    const { players } = room.info;
    /** @param {number} seat */
    const at = (seat) => h("bdi", {}, players.find((player) => player.seat === seat)?.name);
    swap.hidden = !room.me || !room.playing || !players.some((player) => player.is_bot);
    if (ending === "escaped") {
      fill(title, "The way out is open");
      fill(task, `The whole map, in ${minutes(seconds ?? 0)}`);
    } else if (ending) {
      fill(title, "The vault stays shut");
      fill(task, "A player left before the map was whole");
    } else if (!room.private) {
      fill(title, "In the vault");
      fill(task, at(solver), " describes, and ", at(1 - solver), " searches");
    } else {
      fill(title, `You are the ${room.private.role}`);
      fill(task, other === "solver" ? ["Find the rune that ", at(solver), " describes"] : ["Describe the rune to ", at(1 - solver)]);
    }
  }

  return { element: h("header", { class: "runes-heading" }, h("div", {}, title, task), swap), draw };
}

/** @param {RunesRoom} room @returns {Piece} */
function story(room) {
  const element = h("p", { class: "runes-story" });
  function draw() {
    element.hidden = room.public.ending === "abandoned";
    write(element, room.public.story);
  }
  return { element, draw };
}

/** @param {RunesRoom} room @param {AbortSignal} signal @returns {Piece} */
function news(room, signal) {
  const latest = h("div");
  const pause = h("div");

  /** @param {"good" | "bad"} tone @param {string} text */
  const tell = (tone, text) => fill(latest, h("p", { class: tone }, text));

  /** @param {{name: string, data: any}} event */
  function hear({ name, data }) {
    if (name === "checked" && data.right) tell("good", `${nameOf(data.wanted)}: found!`);
    else if (name === "checked") tell("bad", `Wrong rune. It was the ${nameOf(data.wanted).toLowerCase()}.`);
    else if (name === "side_opened") tell("good", `Side ${data.sides} is done, and the map unfolds!`);
    else if (name === "timed_out") tell("bad", data.clock === "rune" ? "Too slow: the cube has turned." : "Out of time: this side starts again.");
  }

  function draw() {
    const paused = room.playing && room.public.clocks.stopped !== null;
    const away = room.info.players.find((player) => !player.connected);
    latest.hidden = paused;
    fill(pause, paused && h("p", {}, "Clocks paused: waiting for ", h("bdi", {}, away?.name ?? "both players")));
  }

  room.on("event", hear, { signal });
  return { element: h("div", { class: "runes-news", role: "status" }, latest, pause), draw };
}
