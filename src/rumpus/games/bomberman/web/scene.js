/** The arena on its canvas: the camera, and everything that it sees. */

import * as art from "./art.js";
import { clamp, CRATE, FLOOR, TICKS, WALL, walledAt } from "./pieces.js";

/**
 * @import {Effects} from "./effects.js"
 * @import {Bomber, Point, View} from "./pieces.js"
 * @typedef {{view: View, tick: number, now: number, places: Point[], me: number, focus: Point | null,
 *   bombOnItsWay: Point | null}} Moment
 *   `me` is the player's index among the bombers, or -1. Without a `focus` the whole world is shown.
 */

const MARGIN = 0.6;
const FRONT = { x: 0, y: 1 };
/** A bomber whose pace has died down to this turns to face the player. */
const RESTED = 1e-6;
const WARNING = 2.5 * TICKS;
/** @type {[string, number][]} */
const FLAME = [["#ff5a2e55", 1.14], ["#f4502a", 0.9], ["#ffab2e", 0.66], ["#fff6c9", 0.36]];

export class Scene {
  /** @type {Map<string, HTMLCanvasElement>} */
  #sprites = new Map();
  /** @type {Map<number, {place: Point, facing: Point, walked: number, pace: number}>} */
  #gaits = new Map();
  /** Pixels in a tile. */
  #tile = 0;
  #pen;
  #colours;
  #effects;

  /** @param {HTMLCanvasElement} canvas @param {string[]} colours By seat. @param {Effects} effects */
  constructor(canvas, colours, effects) {
    this.#pen = /** @type {art.Pen} */ (canvas.getContext("2d", { alpha: false }));
    this.#colours = colours;
    this.#effects = effects;
  }

  /** @param {Moment} moment */
  draw(moment) {
    const [pen, { view, now }] = [this.#pen, moment];
    const corner = this.#aim(moment);
    if (this.#tile < 2) return;
    pen.resetTransform();
    art.box(pen, art.THEMES[view.world].beyond, 0, 0, pen.canvas.width, pen.canvas.height);
    pen.translate(-corner.x, -corner.y);
    this.#terrain(moment, corner);
    for (const [index, { died_at, seat }] of view.bombers.entries()) {
      const { x, y } = moment.places[index];
      if (died_at !== null && view.tiles[Math.floor(y)][Math.floor(x)] !== WALL) this.#at(x, y, () => art.grave(pen, this.#colours[seat]));
    }
    for (const { x, y, kind, id } of view.bonuses) {
      this.#stamp(kind, x, y + 0.05 * Math.sin(now * 4 + id), (sprite) => art.bonus(sprite, kind));
    }
    this.#bombs(moment);
    this.#fire(moment);
    const living = view.bombers.flatMap((bomber, index) => (bomber.died_at === null ? { bomber, index, ...moment.places[index] } : []));
    for (const { bomber, x, y } of living.sort((a, b) => a.y - b.y)) this.#bomber(moment, bomber, { x, y });
    this.#effects.draw(pen, this.#tile, now, (...text) => this.#label(...text));
    for (const { bomber, index, x, y } of living) {
      this.#label(index === moment.me ? "You" : bomber.name, x, y - 0.72, index === moment.me ? "#fff" : this.#colours[bomber.seat]);
    }
  }

  /** Sizes the canvas and the tiles, and gives the world's pixel that is at the canvas's top left. @param {Moment} moment */
  #aim({ view, focus, now }) {
    const { canvas } = this.#pen;
    const ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = [Math.round(canvas.clientWidth * ratio), Math.round(canvas.clientHeight * ratio)];
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const size = view.tiles.length;
    const whole = Math.min(width, height) / (size + 2 * MARGIN);
    const close = Math.max(Math.min(width, height) / 16, 32 * ratio);
    const tile = Math.floor(focus && whole < 0.7 * close ? close : whole);
    if (tile !== this.#tile) this.#sprites.clear();
    this.#tile = tile;
    /** @param {number} at @param {number} extent @param {number} shake */
    const edge = (at, extent, shake) => {
      const [first, last] = [-MARGIN * tile, (size + MARGIN) * tile - extent];
      return Math.round((last < first ? (first + last) / 2 : clamp(at * tile - extent / 2, first, last)) + shake * tile);
    };
    const shake = this.#effects.shake(now);
    return { x: edge(focus?.x ?? 0, width, shake.x), y: edge(focus?.y ?? 0, height, shake.y) };
  }

  /** @param {Moment} moment @param {Point} corner */
  #terrain({ view, tick }, corner) {
    const [pen, tile, { tiles }, theme] = [this.#pen, this.#tile, view, art.THEMES[view.world]];
    const size = tiles.length;
    art.box(pen, theme.side, -0.3 * tile, -0.3 * tile, (size + 0.6) * tile, (size + 0.7) * tile, 0.3 * tile);
    art.box(pen, theme.top, -0.3 * tile, -0.36 * tile, (size + 0.6) * tile, (size + 0.58) * tile, 0.3 * tile);
    for (let y = Math.max(0, Math.floor(corner.y / tile)); y < size && y * tile < corner.y + pen.canvas.height; y++) {
      for (let x = Math.max(0, Math.floor(corner.x / tile)); x < size && x * tile < corner.x + pen.canvas.width; x++) {
        const kind = tiles[y][x];
        if (kind === WALL) {
          this.#stamp(kind, x, y, (sprite) => art.wall(sprite, theme));
          continue;
        }
        const variant = ((x + y) % 2) + 2 * (((x * x * 7 + y * 13 + x * y) % 11) % 4);
        const shaded = tiles[y - 1]?.[x] !== FLOOR;
        this.#stamp(`${kind}${variant}${shaded}`, x, y, (sprite) => {
          art.floor(sprite, theme, variant, shaded);
          if (kind === CRATE) art.crate(sprite);
        });
        const doom = 1 - (walledAt(view, x, y) - tick) / WARNING;
        if (doom > 0) art.box(pen, `rgb(255 40 60 / ${0.2 + 0.5 * doom})`, x * tile + 1, y * tile + 1, tile - 2, tile - 2, tile / 8);
      }
    }
  }

  /** @param {Moment} moment */
  #bombs({ view, tick, now, me, bombOnItsWay }) {
    const own = view.bombers[me];
    const early = bombOnItsWay ? [{ ...bombOnItsWay, owner: own.player, explodes_at: tick + own.fuse }] : [];
    for (const { x, y, owner, explodes_at } of [...early, ...view.bombs]) {
      const seat = view.bombers.find((bomber) => bomber.player === owner)?.seat ?? 0;
      this.#at(x + 0.5, y + 0.5, () => art.bomb(this.#pen, this.#colours[seat], Math.max(0, explodes_at - tick) / TICKS, now));
    }
  }

  /** Each colour is laid over every ray before the next, so that neighbours burn as one flame. @param {Moment} moment */
  #fire({ view, tick, now }) {
    const [pen, tile] = [this.#pen, this.#tile];
    const burning = new Map(view.rays.map((ray) => [`${ray.x},${ray.y}`, ray.until]));
    pen.lineCap = "round";
    for (const [colour, width] of FLAME) {
      pen.strokeStyle = colour;
      for (const { x, y, until } of view.rays) {
        const left = (until - tick) / TICKS;
        const strength = clamp(Math.min(0.5 + (1 - left) * 8, left * 4 + 0.25), 0, 1);
        if (left <= 0) continue;
        pen.lineWidth = tile * width * strength * (0.95 + 0.07 * Math.sin(now * 22 + x * 2.1 + y * 1.3));
        pen.beginPath();
        for (const [dx, dy] of [[0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]]) {
          if (burning.get(`${x + dx},${y + dy}`) !== until) continue;
          pen.moveTo((x + 0.5) * tile - 0.01, (y + 0.5) * tile);
          pen.lineTo((x + 0.5 + dx / 2) * tile, (y + 0.5 + dy / 2) * tile);
        }
        pen.stroke();
      }
    }
  }

  /** @param {Moment} moment @param {Bomber} bomber @param {Point} place */
  #bomber({ tick, now }, bomber, place) {
    const gait = this.#gaits.get(bomber.id) ?? { place, facing: FRONT, walked: 0, pace: 0 };
    const [dx, dy] = [place.x - gait.place.x, place.y - gait.place.y];
    const moved = Math.hypot(dx, dy);
    // A correction is slower than a step, and must not turn it round.
    const walking = moved > 0.017;
    const facing = walking ? { x: dx / moved, y: dy / moved } : gait.pace > RESTED ? gait.facing : FRONT;
    const [walked, pace] = [gait.walked + moved, walking ? 1 : gait.pace * 0.7];
    this.#gaits.set(bomber.id, { place, facing, walked, pace });
    this.#at(place.x, place.y, () => {
      if (tick < bomber.immune_until) this.#pen.globalAlpha = 0.75 + 0.25 * Math.sin(now * 16);
      art.bomber(this.#pen, this.#colours[bomber.seat], facing, Math.sin(walked * 6) * pace, bomber.shield);
    });
  }

  /** @param {string} text @param {number} x @param {number} y @param {string} colour */
  #label(text, x, y, colour) {
    const [pen, tile] = [this.#pen, this.#tile];
    const size = Math.round(clamp(tile * 0.3, 10 * Math.min(devicePixelRatio, 2), 36));
    Object.assign(pen, { font: `700 ${size}px system-ui, sans-serif`, textAlign: "center", lineJoin: "round" });
    Object.assign(pen, { strokeStyle: "#14121fdd", lineWidth: size / 3.5, fillStyle: colour });
    const letters = [...text];
    const shown = letters.length > 20 ? `${letters.slice(0, 19).join("")}…` : text;
    const [half, left] = [pen.measureText(shown).width / 2, -pen.getTransform().e];
    const seen = x * tile > left && x * tile < left + pen.canvas.width;
    const middle = seen ? clamp(x * tile, left + half, left + pen.canvas.width - half) : x * tile;
    pen.strokeText(shown, middle, y * tile);
    pen.fillText(shown, middle, y * tile);
  }

  /** @param {number} x @param {number} y @param {() => void} paint */
  #at(x, y, paint) {
    const pen = this.#pen;
    pen.save();
    pen.translate(x * this.#tile, y * this.#tile);
    pen.scale(this.#tile / 100, this.#tile / 100);
    paint();
    pen.restore();
  }

  /** Draws a tile's picture, which is painted only once. @param {string} name @param {number} x @param {number} y @param {(pen: art.Pen) => void} paint */
  #stamp(name, x, y, paint) {
    const tile = this.#tile;
    let sprite = this.#sprites.get(name);
    if (!sprite) {
      sprite = Object.assign(document.createElement("canvas"), { width: tile, height: tile });
      const pen = /** @type {art.Pen} */ (sprite.getContext("2d"));
      pen.setTransform(tile / 100, 0, 0, tile / 100, tile / 2, tile / 2);
      paint(pen);
      this.#sprites.set(name, sprite);
    }
    this.#pen.drawImage(sprite, x * tile, y * tile);
  }
}
