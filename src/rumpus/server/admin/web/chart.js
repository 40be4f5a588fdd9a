// A line chart of the last few minutes.
import { h, svg } from "/rumpus/dom.js";

export const LONGEST_SPAN = 300;
const SHORTEST_SPAN = 60;
const HEIGHT = 100;

/** The next of 1, 2, 5, 10, 20... @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

/** @param {string} title @param {(point: any) => number} read @param {(value: number) => string} format */
export function chart(title, read, format) {
  const [latest, top, span] = [h("output"), h("span"), h("span")];
  const [area, line] = [svg("path", { class: "area" }), svg("path", { class: "line" })];
  const picture = svg("svg", { preserveAspectRatio: "none", role: "img", "aria-label": title });
  picture.append(area, line);
  const node = h(
    "figure",
    { class: "card chart" },
    h("figcaption", {}, h("h2", {}, title), latest),
    h("div", { class: "axis" }, top),
    picture,
    h("div", { class: "axis" }, span, h("span", {}, "now")),
  );

  /** @param {any[]} points */
  function draw(points) {
    if (!points.length) return;
    const end = points.at(-1).time;
    const width = Math.min(LONGEST_SPAN, Math.max(1, Math.ceil((end - points[0].time) / SHORTEST_SPAN)) * SHORTEST_SPAN);
    const ceiling = roundUp(Math.max(1, ...points.map(read)));
    const places = points.map((point) => [width - (end - point.time), HEIGHT * (1 - read(point) / ceiling)]);
    const path = `M${places.join("L")}`;
    picture.setAttribute("viewBox", `0 0 ${width} ${HEIGHT}`);
    line.setAttribute("d", path);
    area.setAttribute("d", `${path}V${HEIGHT}H${places[0][0]}Z`);
    latest.textContent = format(read(points.at(-1)));
    top.textContent = format(ceiling);
    span.textContent = `${width / 60} min ago`;
  }
  return { node, draw };
}
