import { h } from "/rumpus/dom.js";
import { ask } from "./api.js";
import { LONGEST_SPAN, chart } from "./chart.js";
import { card, count, duration, redraw, table } from "./widgets.js";

/** Slower processes may still add to the latest seconds, so those are asked for again. */
const UNSETTLED_SECONDS = 3;

/** @param {number} value */
const milliseconds = (value) => `${Number(value.toFixed(value < 10 ? 2 : 0))} ms`;

/** @param {any[]} rows @param {string} key */
const sum = (rows, key) => rows.reduce((total, row) => total + row[key], 0);

/** @param {any} status */
function figures(status) {
  return Object.entries({
    "Players online": count(sum(status.games, "connected")),
    "Loaded rooms": count(sum(status.games, "rooms")),
    "In queues": count(sum(status.queues, "players")),
    Processes: count(status.processes),
    Memory: status.memory ? `${count(status.memory / 2 ** 20)} MiB` : "unknown",
    Uptime: duration(status.uptime),
  });
}

/** @param {any} status */
function warnings(status) {
  return [
    status.stalled && "Play is paused, because the journal cannot be written. The log has the cause.",
    status.set_aside && `Rooms set aside: ${count(status.set_aside)}. The Rooms page says why.`,
  ].filter(Boolean);
}

/** @returns {import("./widgets.js").View} */
export function overview() {
  const charts = [
    chart("Connections", (point) => point.connections, count),
    chart("Rooms", (point) => point.rooms, count),
    chart("Queued tickets", (point) => point.queued, count),
    chart("Commits a second", (point) => point.commits, count),
    chart("CPU", (point) => point.cpu * 100, (value) => `${count(value)}%`),
    chart("Loop lag", (point) => point.loop_lag * 1000, milliseconds),
    chart("Tick lateness", (point) => point.tick_lateness * 1000, milliseconds),
    chart("Slowest commit", (point) => point.commit_time * 1000, milliseconds),
  ];
  const [banners, tiles, games, drops] = [h("div"), h("dl", { class: "tiles" }), h("div"), h("div")];
  const node = h(
    "div",
    { class: "stack" },
    banners,
    tiles,
    h("div", { class: "charts" }, ...charts.map((each) => each.node)),
    h("div", { class: "split" }, card("Games", games), card("Dropped connections", drops)),
  );
  /** @type {any[]} */
  let points = [];

  async function refresh() {
    const since = points.length ? points.at(-1).time - UNSETTLED_SECONDS : 1;
    const status = await ask(`status?since=${since}`);
    points = [...points.filter((point) => point.time <= since), ...status.points];
    points = points.filter((point) => point.time >= points.at(-1).time - LONGEST_SPAN);
    for (const each of charts) each.draw(points);
    redraw(banners, warnings(status), () => warnings(status).map((text) => h("p", { class: "banner" }, text)));
    redraw(tiles, figures(status), () =>
      figures(status).map(([title, value]) => h("div", { class: "card" }, h("dt", {}, title), h("dd", {}, value))),
    );
    redraw(games, status.games, () => {
      const rows = status.games.map((/** @type {any} */ game) => [
        game.game,
        ...[game.rooms, game.connected, game.away, game.bots, game.spectators].map(count),
      ]);
      return [table(["Game", "Rooms", "Online", "Away", "Bots", "Watching"], rows, "No games.")];
    });
    redraw(drops, status.drops, () => {
      const rows = Object.entries(status.drops).map(([reason, times]) => [reason, count(times)]);
      return [table(["Reason", "Since the start"], rows, "None so far.")];
    });
  }
  return { node, refresh };
}
