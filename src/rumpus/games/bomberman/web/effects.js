/** Sparks, splinters, floating words and the camera's shake. None of it affects play. */

import { box } from "./art.js";

/**
 * @import {Pen} from "./art.js"
 * @import {Point} from "./pieces.js"
 */

const PARTICLE_SECONDS = 0.7;
const WORD_SECONDS = 1.3;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

const seconds = () => performance.now() / 1000;

export class Effects {
  /** @type {(Point & {dx: number, dy: number, size: number, colour: string, at: number})[]} */
  #particles = [];
  /** @type {(Point & {text: string, colour: string, at: number})[]} */
  #words = [];
  #jolt = { strength: 0, at: 0 };

  /** @param {Point} point @param {string[]} colours @param {number} count @param {number} reach In tiles. */
  burst({ x, y }, colours, count, reach) {
    // A hidden tab draws no frames, so nothing would clear them away.
    if (calm.matches || document.hidden) return;
    for (let n = 0; n < count; n++) {
      const [angle, far] = [Math.random() * 2 * Math.PI, reach * (0.4 + Math.random())];
      const [size, colour] = [0.1 + Math.random() * 0.14, colours[n % colours.length]];
      this.#particles.push({ x, y, dx: Math.cos(angle) * far, dy: Math.sin(angle) * far, size, colour, at: seconds() });
    }
  }

  /** @param {Point} point @param {string} text @param {string} colour */
  say(point, text, colour) {
    this.#words.push({ ...point, text, colour, at: seconds() });
  }

  /** @param {number} strength In tiles. */
  jolt(strength) {
    if (!calm.matches && strength > 0) this.#jolt = { strength, at: seconds() };
  }

  /** @param {number} now @returns {Point} */
  shake(now) {
    const size = this.#jolt.strength * Math.exp(-Math.max(0, now - this.#jolt.at) * 9);
    return { x: size * Math.sin(now * 70), y: size * Math.cos(now * 55) };
  }

  /** @param {Pen} pen @param {number} tile @param {number} now @param {(text: string, x: number, y: number, colour: string) => void} write */
  draw(pen, tile, now, write) {
    this.#particles = this.#particles.filter(({ at }) => now - at < PARTICLE_SECONDS);
    for (const { x, y, dx, dy, size, colour, at } of this.#particles) {
      const age = Math.max(0, now - at) / PARTICLE_SECONDS;
      const [flown, side] = [1 - (1 - age) ** 2, size * tile * (1 - age * age)];
      const height = 0.5 * Math.sin(age * Math.PI);
      box(pen, colour, (x + dx * flown) * tile - side / 2, (y + dy * flown - height) * tile - side / 2, side, side, side / 4);
    }
    this.#words = this.#words.filter(({ at }) => now - at < WORD_SECONDS);
    for (const { x, y, text, colour, at } of this.#words) {
      const age = Math.max(0, now - at) / WORD_SECONDS;
      pen.globalAlpha = Math.min(1, 3 * (1 - age));
      write(text, x, y < 2 ? y + 1 + age / 2 : y - 1.1 - age / 2, colour);
    }
    pen.globalAlpha = 1;
  }
}
