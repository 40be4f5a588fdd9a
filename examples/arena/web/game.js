import { fill, h, svg } from "/rumpus/dom.js";
import { steerByKeys } from "/rumpus/keys.js";
import { everyFrame } from "/rumpus/time.js";

const SIZE = 2000;
const SIGHT = 400;

/**
 * @param {HTMLElement} element
 * @param {import("/rumpus.js").Room<{tags: number[][]}, Record<string, number[]> | null>} room
 * @param {AbortSignal} signal
 */
export function mount(element, room, signal) {
  const buffer = room.interpolate();
  const blobs = svg("g");
  const lines = Array.from({ length: SIZE / 100 }, (_, i) => `M${i * 100} 0V${SIZE}M0 ${i * 100}H${SIZE}`).join("");
  const floor = [svg("rect", { width: SIZE, height: SIZE }), svg("path", { d: lines })];
  const field = svg(
    "svg",
    {
      role: "img",
      "aria-label": "The arena",
      onpointerdown: point,
      onpointermove: point,
      onpointerup: () => steer(0, 0),
    },
    floor,
    blobs,
  );
  const leaders = h("div", { class: "row" });
  let heading = "0,0";

  const nameOf = (/** @type {number} */ id) => room.info.players.find((player) => player.id === id)?.name;

  /** @param {number} dx @param {number} dy */
  function steer(dx, dy) {
    if (room.me && heading !== (heading = `${dx},${dy}`)) void room.act("steer", { dx, dy });
  }

  /** @param {PointerEvent} event */
  function point(event) {
    if (!event.buttons) return;
    field.setPointerCapture(event.pointerId);
    const { x, y, width, height } = field.getBoundingClientRect();
    const angle = Math.atan2(event.clientY - y - height / 2, event.clientX - x - width / 2);
    steer(Math.round(Math.cos(angle) * 4) / 4, Math.round(Math.sin(angle) * 4) / 4);
  }

  /** @param {KeyboardEvent} event */
  function key(event) {
    if (event.key === " " && event.target === element && room.me && !event.repeat) void room.act("tag");
  }

  function frame() {
    const { from, to, t } = buffer.sample();
    const shown = Object.entries(to.private ?? {}).map(([id, end]) => {
      const start = from.private?.[id] ?? end;
      const [x, y] = end.map((value, axis) => start[axis] + (value - start[axis]) * t);
      if (+id === room.id) field.setAttribute("viewBox", `${x - SIGHT} ${y - SIGHT} ${2 * SIGHT} ${2 * SIGHT}`);
      return [
        svg("circle", { cx: x, cy: y, r: 15, fill: `var(--seat-${+id % 8})` }),
        svg("text", { x, y: y - 26 }, nameOf(+id)),
      ];
    });
    fill(blobs, shown);
  }

  function rank() {
    fill(
      leaders,
      room.public.tags.map(([id, tags]) => h("span", { class: "badge clip" }, `${nameOf(id)}: ${tags}`)),
    );
  }

  addEventListener("keydown", key, { signal });
  steerByKeys(steer, signal);
  room.on("change", rank);
  const tag = h("button", { class: "primary", onclick: () => room.act("tag") }, "Tag");
  const help = h(
    "p",
    { class: "muted" },
    room.me ? "Arrows or a held finger move. Space tags." : "Only players see the field.",
  );
  fill(element, leaders, room.me && [field, tag], help);
  rank();
  everyFrame(frame, signal);
}
