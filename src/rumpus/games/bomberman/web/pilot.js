/** The player's own bomber: sends its orders, and shows their effect before the server has confirmed it. */

import { clamp, inControl, own, positionOf, reloaded, TICKS } from "./pieces.js";
import { walk } from "./walking.js";

/**
 * @import {Point, Room} from "./pieces.js"
 * @typedef {{dx: number, dy: number, at: number, tick?: number}} Order
 *   `at` is when it was given, by this page's clock, and `tick` is the server's tick when it arrived.
 */

/** Seconds in which a wrong guess shrinks to about a third. */
const EASING = 0.09;
/** The most ticks by which one order runs ahead of a server that has gone quiet. */
const LONGEST_LEAD = 0.75 * TICKS;

const seconds = () => performance.now() / 1000;

export class Pilot {
  /** The last order that the server has taken, then those on their way. @type {Order[]} */
  #orders = [];
  #held = { dx: 0, dy: 0 };
  #error = { x: 0, y: 0, at: 0 };
  #moving = false;
  #room;
  #view;
  #index;
  /** A bomb that has been asked for and is not yet in the view. @type {Point | null} */
  bombOnItsWay = null;

  /** @param {Room} room @param {number} index Its place among the view's bombers. */
  constructor(room, index) {
    this.#room = room;
    this.#view = room.public;
    this.#index = index;
    room.on("change", () => this.#follow());
    room.on("status", () => this.#follow());
    this.#follow();
  }

  /** @param {number} dx @param {number} dy */
  steer(dx, dy) {
    if (dx === this.#held.dx && dy === this.#held.dy) return;
    this.#held = { dx, dy };
    if (this.#moving) void this.#order();
  }

  async bomb() {
    const me = own(this.#room);
    if (!this.#moving || !me || this.bombOnItsWay) return;
    // It may be ready by the time the request arrives, so the server is asked either way.
    const { x, y } = this.#guess(seconds());
    if (reloaded(this.#view, me) === 1) this.bombOnItsWay = { x: Math.floor(x), y: Math.floor(y) };
    await this.#act("bomb");
    this.bombOnItsWay = null;
  }

  /** @param {number} now @returns {Point} */
  position(now) {
    const { x, y } = this.#guess(now);
    const left = this.#errorLeft(now);
    return { x: x + this.#error.x * left, y: y + this.#error.y * left };
  }

  #follow() {
    const [room, wasMoving] = [this.#room, this.#moving];
    this.#learn(() => {
      this.#view = room.public;
      this.#moving = inControl(room) && room.info.phase === "playing";
      if (!this.#moving) this.#orders = [];
    });
    // The server stops a bomber whose connection drops, and knows nothing of keys that were held before the start.
    if (this.#moving && !wasMoving) void this.#order();
  }

  async #order() {
    /** @type {Order} */
    const order = { ...this.#held, at: seconds() };
    this.#orders.push(order);
    const tick = await this.#act("steer", this.#held);
    if (tick === undefined || !this.#orders.includes(order)) return;
    this.#learn(() => {
      order.tick = tick;
      this.#orders = this.#orders.slice(this.#orders.indexOf(order));
    });
  }

  /** @param {string} name @param {object} [args] */
  async #act(name, args) {
    try {
      return await this.#room.act(name, args);
    } catch (error) {
      if (/** @type {{code?: string}} */ (error).code !== "dead") throw error;
    }
  }

  /** Takes in news from the server without a jump: the difference that it makes is eased in. @param {() => void} news */
  #learn(news) {
    const now = seconds();
    const shown = this.position(now);
    news();
    const { x, y } = this.#guess(now);
    this.#error = { x: shown.x - x, y: shown.y - y, at: now };
  }

  /** The server's position, moved on by as much of each order as the server has yet to show. @param {number} now */
  #guess(now) {
    const view = this.#view;
    let point = positionOf(view, this.#index);
    for (const [n, { dx, dy, at, tick }] of this.#orders.entries()) {
      const held = (Math.min(now, this.#orders[n + 1]?.at ?? now) - at) * TICKS;
      const shown = tick === undefined ? 0 : view.tick - tick;
      point = walk(view, point, dx, dy, view.bombers[this.#index].speed, clamp(held - shown, 0, LONGEST_LEAD));
    }
    return point;
  }

  /** @param {number} now */
  #errorLeft(now) {
    return Math.exp(-Math.max(0, now - this.#error.at) / EASING);
  }
}
