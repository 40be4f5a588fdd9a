// The robot, the parts within reach, the ranking and the podium.

import { fill, h, svg } from "/rumpus/dom.js";
import { GLYPHS, SLOTS, TYPES, drawPart, drawRobot, grade, partName } from "./art.js";
import { bestFind, colourOf, coolnessOf, gainOf, signed } from "./reckoning.js";

/**
 * @import {Slot} from "./art.js"
 * @import {Child} from "/rumpus/dom.js"
 * @import {Room} from "./types.js"
 */

const SECOND_THOUGHTS_MS = 2500;

/** @param {string} drawing Our own art, never a player's text. */
function figure(drawing) {
  const element = h("span", { class: "tb-figure" });
  element.innerHTML = drawing;
  return element;
}

/** @param {Slot} slot */
const glyph = (slot) => svg("svg", { viewBox: "-5 -5 10 10", class: "tb-glyph", "aria-hidden": true }, svg("path", { d: GLYPHS[slot] }));

/** Views change several times a second, and redrawing would restart animations. @param {Element} element */
function redrawn(element) {
  let shown = "";
  /** @param {unknown} state @param {() => Child} draw */
  return (state, draw) => {
    if (shown !== (shown = JSON.stringify(state))) fill(element, draw());
  };
}

/** One's own robot, or for a spectator the leader's. @param {Room} room */
export function workshop(room) {
  const element = h("section", { class: "tb-workshop panel" });
  const show = redrawn(element);
  function update() {
    const { entrants, ranking } = room.public;
    const entrant = entrants[room.id] ?? entrants[ranking[0]];
    if (!entrant) return;
    const { robot, name } = entrant;
    /** @param {Slot} slot */
    const row = (slot) =>
      h(
        "li",
        { class: `tb-kind-${slot}` },
        glyph(slot),
        h("span", { class: "clip" }, partName(slot, robot[slot].coolness)),
        h("b", {}, Math.round(robot[slot].coolness)),
        h("i", { style: { "--share": `${robot[slot].coolness}%` } }),
      );
    show([name, robot], () => [
      figure(drawRobot(robot)),
      h(
        "div",
        {},
        h("h2", { class: "clip" }, room.me ? "Your robot" : [h("bdi", {}, name), " leads"]),
        h("p", { class: "tb-total" }, h("b", {}, Math.round(coolnessOf(robot))), " coolness"),
        h("ul", {}, SLOTS.map(row)),
        h("p", { class: "tb-small" }, `Sees rivals within ${Math.round(robot.head.range)} m`),
      ),
    ]);
  }
  return { element, update };
}

/** A button for each slot, which offers the best such part within reach. @param {Room} room @param {(item: number) => unknown} grab */
export function finds(room, grab) {
  /** A worse part takes two presses, since a rival can snatch the better one from under the first. */
  let doubted = 0;
  /** @param {Slot} slot */
  function press(slot) {
    const find = bestFind(room, TYPES.indexOf(slot));
    if (!find) return;
    if (doubted === find.id || gainOf(room, find.type, find.stats.coolness) > 0) return void grab(find.id);
    doubted = find.id;
    update();
    setTimeout(() => {
      if (doubted === find.id) doubted = 0;
      update();
    }, SECOND_THOUGHTS_MS);
  }

  const cards = SLOTS.map((slot) => {
    const button = h("button", { class: `tb-find tb-kind-${slot}`, onclick: () => press(slot) });
    return { slot, button, show: redrawn(button) };
  });

  function update() {
    for (const [index, { slot, button, show }] of cards.entries()) {
      const find = bestFind(room, TYPES.indexOf(slot));
      const coolness = find?.stats.coolness ?? 0;
      const gain = find ? gainOf(room, find.type, coolness) : 0;
      const sure = doubted === find?.id;
      const verdict = gain > 0 ? `Grab ${signed(gain)}` : `${sure ? "Sure?" : "Swap"} ${signed(gain)}`;
      button.setAttribute("aria-disabled", String(!find));
      button.classList.toggle("better", gain > 0);
      button.classList.toggle("doubted", sure);
      show([find?.id, verdict], () => [
        h("kbd", { "aria-hidden": true }, index + 1),
        find && h("b", { class: `tb-grade-${grade(coolness)}` }, Math.round(coolness)),
        find ? figure(drawPart(slot, coolness)) : h("span", { class: "tb-figure" }, glyph(slot)),
        h("span", { class: "tb-name clip" }, find ? partName(slot, coolness) : `No ${slot}`),
        find && slot === "head" && h("span", { class: "tb-range" }, `${Math.round(find.stats.range)} m`),
        h("span", { class: "tb-verdict" }, find ? verdict : "in reach"),
      ]);
    }
  }
  const element = h("section", { class: "tb-finds", "aria-label": "Parts within reach" }, cards.map(({ button }) => button));
  return { element, update, press };
}

/** @param {Room} room */
export function ranking(room) {
  const list = h("ol");
  const show = redrawn(list);
  function update() {
    const { entrants, ranking: order } = room.public;
    const away = room.info.players.filter((player) => !player.connected).map((player) => player.id);
    /** @param {number} id @param {number} index */
    const row = (id, index) => {
      const { name, robot, done } = entrants[id];
      return h(
        "li",
        { class: id === room.id ? "mine" : null, style: { "--colour": colourOf(room, id), "--share": `${coolnessOf(robot) / 4}%` } },
        h("span", { class: "tb-small" }, index + 1),
        figure(drawRobot(robot)),
        h("bdi", { class: "clip" }, name),
        (done || away.includes(id)) && h("span", { class: "badge" }, done ? "Done" : "Away"),
        h("b", {}, Math.round(coolnessOf(robot))),
      );
    };
    show([entrants, order, away], () => order.map(row));
  }
  return { element: h("section", { class: "tb-ranking panel" }, h("h2", {}, "Ranking"), list), update };
}

/** One's own place, beside the radar, for screens on which the ranking is out of sight. @param {Room} room */
export function standing(room) {
  const element = h("p", { class: "tb-standing" });
  const show = redrawn(element);
  function update() {
    const { ranking: order } = room.public;
    const place = order.indexOf(room.id) + 1;
    show([place, order.length], () => [h("b", {}, `#${place}`), ` of ${order.length}`]);
  }
  return { element, update };
}

/** The three coolest robots. @param {Room} room */
export function podium(room) {
  const { entrants } = room.public;
  const best = (room.info.result ?? []).filter(({ id }) => id in entrants).slice(0, 3);
  const steps = best.map(({ id, name, rank, score }) =>
    h(
      "li",
      { style: { "--colour": colourOf(room, id), "--rank": rank } },
      figure(drawRobot(entrants[id].robot)),
      h("div", {}, h("b", {}, rank), h("bdi", { class: "clip" }, name), h("span", {}, `${Math.round(score ?? 0)} coolness`)),
    ),
  );
  return h("section", { class: "tb-podium" }, h("h2", {}, "Best in show"), h("ol", {}, steps));
}
