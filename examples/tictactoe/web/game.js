import { fill, h } from "/rumpus/dom.js";

export const seatNames = ["X", "O"];

/** @param {HTMLElement} element @param {import("/rumpus.js").Room<{cells: (number | null)[], turn: number}>} room */
export function mount(element, room) {
  function draw() {
    const { cells, turn } = room.public;
    const mine = room.playing && room.me?.seat === turn;
    const next = room.info.players.find((player) => player.seat === turn);
    const squares = cells.map((seat, cell) =>
      h("button", {
        class: seat === null ? null : seatNames[seat],
        "aria-label": `Square ${cell + 1}: ${seat === null ? "empty" : seatNames[seat]}`,
        "aria-disabled": !mine || seat !== null,
        "data-key": cell,
        onclick: () => mine && seat === null && room.act("place", { cell }),
      }),
    );
    const status = !room.playing
      ? "Game over"
      : mine
        ? `Your turn: you are ${seatNames[turn]}`
        : `${next?.name} to play`;
    fill(element, h("h2", { "aria-live": "polite", class: "clip" }, status), h("div", { class: "board" }, squares));
  }
  room.on("change", draw);
  draw();
}
