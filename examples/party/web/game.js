import { fill, h, svg } from "/rumpus/dom.js";
import { every, secondsUntil } from "/rumpus/time.js";

/** @typedef {{artist: number, strokes: number[][][], scores: Record<number, number>, answer: string | null}} Easel */

/**
 * @param {HTMLElement} element
 * @param {import("/rumpus.js").Room<Easel, string | null>} room
 * @param {AbortSignal} signal
 */
export function mount(element, room, signal) {
  const title = h("h2", { "aria-live": "polite" });
  const clock = h("span", { class: "badge", role: "timer" });
  const paper = svg("svg", {
    viewBox: "0 0 1000 1000",
    role: "img",
    "aria-label": "The drawing",
    onpointerdown: trace,
    onpointermove: trace,
    onpointerup: lift,
  });
  const word = h("input", {
    "aria-label": "Your guess",
    placeholder: "Your guess",
    maxlength: 40,
    autocomplete: "off",
  });
  const form = h("form", { class: "row", onsubmit: guess }, word, h("button", { class: "primary" }, "Guess"));
  const skip = h("button", { onclick: () => room.act("skip") }, "Skip this word");
  const missed = h("p", { class: "muted clip", role: "status" });
  const scores = h("div", { class: "row" });
  /** @type {number[][]} */
  let stroke = [];

  /** @param {PointerEvent} event */
  function trace(event) {
    if (event.buttons !== 1 || room.info.phase !== "drawing" || room.public.artist !== room.id) return;
    paper.setPointerCapture(event.pointerId);
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(paper.getScreenCTM()?.inverse());
    const point = [x, y].map((value) => Math.round(Math.min(1000, Math.max(0, value))));
    // A long line goes in pieces, so that the others see it grow.
    if (stroke.push(point) === 12) {
      lift();
      stroke = [point];
    }
    paint();
  }

  function lift() {
    if (stroke.length) void room.act("draw", { stroke: stroke.splice(0) });
  }

  /** @param {SubmitEvent} event */
  function guess(event) {
    event.preventDefault();
    if (word.value.trim()) void room.act("guess", { word: word.value });
    word.value = "";
  }

  function paint() {
    const strokes = [...room.public.strokes, ...room.pending.map(({ args }) => args.stroke ?? []), stroke];
    fill(
      paper,
      svg("path", { d: strokes.map((points) => (points.length ? `M${points[0]}L${points.join(" ")}` : "")).join("") }),
    );
  }

  function draw() {
    const { artist, answer } = room.public;
    const { players, phase, host } = room.info;
    const name = players.find((player) => player.id === artist)?.name;
    title.textContent = answer
      ? `The word was “${answer}”`
      : room.private
        ? `Draw “${room.private}”`
        : `${name} is drawing`;
    form.hidden = !room.me || artist === room.id || !room.playing;
    skip.hidden = host !== room.id || phase !== "drawing";
    if (answer) missed.textContent = "";
    fill(
      scores,
      players.map(({ id, name }) => h("span", { class: "badge clip" }, `${name}: ${room.public.scores[id]}`)),
    );
    paint();
  }

  every(0.2, () => fill(clock, room.info.deadline !== null && `${secondsUntil(room, room.info.deadline)} s`), signal);
  room.on("change", draw);
  room.on("pending", paint);
  room.on("event", ({ data }) => data.guess && (missed.textContent = `${data.name} guessed “${data.guess}”`));
  fill(
    element,
    h("div", { class: "row" }, title, clock),
    paper,
    missed,
    h("div", { class: "row" }, form, skip),
    scores,
  );
  draw();
}
