/** Bomberman's page. */

import { fill, h } from "/rumpus/dom.js";
import { everyFrame } from "/rumpus/time.js";
import { listenToKeys, stick, trigger } from "./controls.js";
import { Effects } from "./effects.js";
import { speaker } from "./icons.js";
import { banner, clock, minimap, powers, roster } from "./panels.js";
import { positionOf, reloaded, TICKS } from "./pieces.js";
import { Pilot } from "./pilot.js";
import { react } from "./reactions.js";
import { Scene } from "./scene.js";
import { Sounds } from "./sounds.js";

/** @import {Room} from "./pieces.js" */

export const seatNames = ["Top left", "Bottom right", "Top right", "Bottom left"];

/** Seconds by which the other players are shown late, so that there is always a next position to move toward. */
const DELAY = 0.075;
/** Ticks for which the camera stays on the player after their death. */
const LINGER = 1.5 * TICKS;

/** @param {HTMLElement} element @param {Room} room @param {AbortSignal} signal */
export function mount(element, room, signal) {
  const colours = seatNames.map((_, seat) => getComputedStyle(element).getPropertyValue(`--seat-${seat}`));
  const me = room.public.bombers.findIndex((bomber) => bomber.player === room.id);
  const pilot = me < 0 ? null : new Pilot(room, me);
  const canvas = h("canvas", { role: "img", "aria-label": "The arena" });
  const [effects, sounds, news, map] = [new Effects(), new Sounds(signal), banner(room), minimap(colours)];
  const scene = new Scene(canvas, colours, effects);
  const reload = h("div", { class: "bm-reload" }, pilot && trigger(pilot));
  const page = h(
    "div",
    { class: "bm" },
    clock(room),
    muteButton(sounds),
    roster(room),
    h("div", { class: "bm-arena" }, canvas, news.element),
    map.element,
    pilot && [powers(room), stick(pilot), reload, keyHelp()],
  );
  fill(element, page);
  react(room, colours, effects, sounds, news.tell);
  if (pilot) listenToKeys(element, room, pilot, signal);

  const buffer = room.interpolate(DELAY);
  let latest = { tick: room.public.tick, at: performance.now() / 1000 };
  room.on("change", () => {
    if (room.public.tick !== latest.tick) latest = { tick: room.public.tick, at: performance.now() / 1000 };
  });

  /** @param {number} now */
  function frame(now) {
    const view = room.public;
    const { from, to, t } = buffer.sample(now);
    const places = view.bombers.map((_, index) => {
      if (pilot && index === me) return pilot.position(now);
      const [a, b] = [positionOf(from.public, index), positionOf(to.public, index)];
      return { x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t };
    });
    // Fuses and flames go on between ticks, and the last flames burn out after the end.
    const tick = view.tick + Math.min((now - latest.at) * TICKS, room.playing ? 1 : TICKS);
    const following = pilot && room.playing && tick < (view.bombers[me].died_at ?? Infinity) + LINGER;
    const moment = { view, tick, now, places, me, focus: following ? places[me] : null, bombOnItsWay: pilot?.bombOnItsWay ?? null };
    page.classList.toggle("watching", !following);
    if (following) {
      const ready = reloaded(view, view.bombers[me]);
      reload.style.setProperty("--ready", String(ready));
      reload.classList.toggle("ready", ready === 1);
    }
    scene.draw(moment);
    map.draw(moment);
    news.draw();
  }
  everyFrame(frame, signal);
}

/** @param {Sounds} sounds */
function muteButton(sounds) {
  const button = h("button", { class: "bm-sound quiet small", "aria-label": "Sound", "aria-pressed": !sounds.muted }, speaker());
  button.onclick = () => {
    sounds.muted = !sounds.muted;
    button.ariaPressed = String(!sounds.muted);
  };
  return button;
}

function keyHelp() {
  /** @param {string[]} names */
  const keys = (...names) => names.map((name) => h("kbd", {}, name));
  return h("p", { class: "bm-keys muted" }, h("span", {}, keys("←", "↑", "↓", "→"), " move"), h("span", {}, keys("Space"), " bomb"));
}
