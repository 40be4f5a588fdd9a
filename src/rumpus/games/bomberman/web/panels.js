/** What stands round the arena: the clock, the players, one's own powers, the map and the banner. */

import { fill, h, write } from "/rumpus/dom.js";
import { minutes } from "/rumpus/time.js";
import { box, oval, THEMES } from "./art.js";
import { BONUSES, icon } from "./icons.js";
import { CRATE, FLOOR, own, TICKS } from "./pieces.js";

/**
 * @import {Bomber, BonusKind, Room} from "./pieces.js"
 * @import {Moment} from "./scene.js"
 */

const MAP_PIXELS = 384;
const NEWS_TICKS = 2.5 * TICKS;

/** @param {Room} room */
export function clock(room) {
  const [time, note] = [h("b"), h("span")];
  const element = h("div", { class: "bm-clock" }, h("h2", { class: "clip" }, room.public.world), time, note);
  function draw() {
    const left = Math.max(0, Math.ceil((room.public.closes_at - room.public.tick) / TICKS));
    write(time, minutes(left));
    write(note, !room.playing ? "Game over" : left ? "until the walls close in" : "The walls are closing in");
    element.classList.toggle("urgent", room.playing && left <= 10);
  }
  room.on("change", draw);
  draw();
  return element;
}

/** @param {Room} room */
export function roster(room) {
  const element = h("ul", { class: "bm-roster", "aria-label": "Players" });
  /** @param {Bomber} bomber */
  function line({ player, seat, name, score, died_at }) {
    const away = room.info.players.some(({ id, connected }) => id === player && !connected);
    const state = died_at !== null ? "out" : away ? "away" : null;
    return h(
      "li",
      { class: `${state ?? ""} ${player === room.id ? "mine" : ""}`, style: { "--colour": `var(--seat-${seat})` } },
      h("i"),
      h("bdi", { class: "clip" }, name),
      state && h("small", {}, state),
      h("b", {}, score),
    );
  }
  redraw(room, () => fill(element, room.public.bombers.map(line)));
  return element;
}

/** @param {Room} room */
export function powers(room) {
  const element = h("ul", { class: "bm-powers", "aria-label": "Your powers" });
  /** @param {BonusKind} kind @param {string | number} value */
  const line = (kind, value) =>
    h("li", { style: { "--colour": BONUSES[kind].colour } }, icon(kind), h("span", {}, BONUSES[kind].name), h("b", {}, value));
  /** @param {number} ticks */
  const time = (ticks) => `${(ticks / TICKS).toFixed(1)} s`;
  redraw(room, () => {
    const me = own(room);
    fill(
      element,
      me && [
        [line("range", me.range), line("fuse", time(me.fuse)), line("cooldown", time(me.cooldown))],
        [me.bombs > 1 && line("bombs", me.bombs), me.speed > 3 && line("speed", me.speed), me.health > 1 && line("health", me.health)],
        [me.shield && line("shield", "✓"), me.last_bomb && line("last_bomb", "✓")],
      ],
    );
  });
  return element;
}

/** Runs `draw` now, and whenever the players change in anything but position. @param {Room} room @param {() => void} draw */
function redraw(room, draw) {
  let [bombers, info] = [room.public.bombers, room.info];
  room.on("change", () => {
    if (bombers !== room.public.bombers || info !== room.info) draw();
    [bombers, info] = [room.public.bombers, room.info];
  });
  draw();
}

/** One line over the arena: the latest news, or else whatever the player most needs to know. @param {Room} room */
export function banner(room) {
  const element = h("p", { class: "bm-banner", role: "status" });
  let news = { text: "", until: 0 };
  function headline() {
    const { tick, closes_at } = room.public;
    if (!room.playing) return "";
    if (room.info.phase === "countdown") return String(Math.max(1, Math.ceil((room.info.deadline ?? 0) - room.now)));
    if (tick < news.until) return news.text;
    if (own(room)?.died_at != null) return "You are out. Watching the rest.";
    if (tick > closes_at - 6 * TICKS && tick < closes_at + TICKS) return "The walls are coming. Head for the middle!";
    return tick < TICKS ? "Go!" : "";
  }
  return {
    element,
    /** @param {string} text */
    tell: (text) => void (news = { text, until: room.public.tick + NEWS_TICKS }),
    draw() {
      const text = headline();
      write(element, text);
      element.classList.toggle("big", text.length <= 3);
    },
  };
}

/** The whole world, small. @param {string[]} colours By seat. */
export function minimap(colours) {
  const make = () => h("canvas", { width: MAP_PIXELS, height: MAP_PIXELS });
  const [element, ground] = [make(), make()];
  const [pen, groundPen] = [element, ground].map((canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")));
  element.className = "bm-map";
  element.ariaHidden = "true";
  /** @type {string[] | null} */
  let painted = null;
  let drawnAt = 0;
  /** @param {Moment} moment */
  function draw({ view, places, me, now }) {
    if (now - drawnAt < 0.09) return;
    drawnAt = now;
    const [tile, theme] = [MAP_PIXELS / view.tiles.length, THEMES[view.world]];
    if (painted !== view.tiles) {
      painted = view.tiles;
      box(groundPen, theme.beyond, 0, 0, MAP_PIXELS, MAP_PIXELS);
      for (const [y, row] of painted.entries()) {
        for (const [x, kind] of [...row].entries()) {
          if (kind !== FLOOR) box(groundPen, kind === CRATE ? "#b9783a66" : theme.side, x * tile, y * tile, tile, tile);
        }
      }
    }
    pen.drawImage(ground, 0, 0);
    for (const { x, y } of view.rays) box(pen, "#ffab2e", x * tile, y * tile, tile, tile);
    for (const [index, { seat, died_at }] of view.bombers.entries()) {
      if (died_at !== null) continue;
      oval(pen, index === me ? "#fff" : "#14121f", places[index].x * tile, places[index].y * tile, 15);
      oval(pen, colours[seat], places[index].x * tile, places[index].y * tile, 11);
    }
  }
  return { element, draw };
}
