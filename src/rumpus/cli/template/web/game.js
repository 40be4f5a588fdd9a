import { fill, h } from "/rumpus/dom.js";

/** @typedef {{goal: number, scores: Record<number, number>, turn: number, pot: number}} Race */

/** The lobby calls this when play starts. @param {HTMLElement} element @param {import("/rumpus.js").Room<Race>} room */
export function mount(element, room) {
  let news = "";
  /** @param {number | undefined} seat */
  const nameAt = (seat) => room.info.players.find((player) => player.seat === seat)?.name;

  function draw() {
    const { goal, scores, turn, pot } = room.public;
    const mine = room.playing && room.me?.seat === turn;
    const lanes = room.info.players.map(({ seat, name }) =>
      h("label", { class: "lane", style: { "--colour": `var(--seat-${seat})` } },
        h("span", { class: "clip" }, name), h("progress", { max: goal, value: scores[seat] }), scores[seat]));
    fill(element, h("div", { class: "race panel stack" },
      h("h2", { class: "clip" }, !room.playing ? "Game over" : mine ? "Your turn" : `${nameAt(turn)} to play`),
      lanes,
      h("p", { class: "pot" }, `Pot: ${pot}`),
      h("p", { class: "muted", "aria-live": "polite" }, news || `First to ${goal} wins.`),
      h("div", { class: "row" },
        h("button", { class: "primary", "data-key": "roll", disabled: !mine, onclick: () => room.act("roll") }, "Roll"),
        h("button", { "data-key": "bank", disabled: !mine, onclick: () => room.act("bank") }, "Bank"))));
  }

  room.on("event", ({ name, data, seat }) => {
    if (name === "rolled") news = `${nameAt(seat)} rolled a ${data.die}.`;
  });
  room.on("change", draw);
  draw();
}
