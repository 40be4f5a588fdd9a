/** The wait for a match, which is the same for a player alone and for each member of a party. */

import { h } from "./dom.js";
import { gameNamed } from "./games.js";
import { client } from "./session.js";
import { playBots } from "./starting.js";
import { minutes } from "./time.js";
import { button, coloured, dialog } from "./widgets.js";

/** @import {Game} from "./games.js" */

const wanted = () => (client.room?.playing ? undefined : gameNamed(client.ticket?.game ?? client.party?.queued));

export function showQueue() {
  /** @type {HTMLDialogElement | null} */
  let waiting = null;
  function draw() {
    const game = wanted();
    if (game && !waiting?.open) waiting = waitingFor(game);
    else if (!game) waiting?.close("over");
  }
  client.on("queue", draw);
  client.on("party", draw);
  draw();
}

/** @param {Game} game */
function waitingFor(game) {
  const began = Date.now();
  const clock = h("b", { role: "timer" }, "0:00");
  const timer = setInterval(() => (clock.textContent = minutes(Math.round((Date.now() - began) / 1000))), 1000);
  const dots = [0, 1, 2, 3].map((index) => h("i", { style: { ...coloured(index), "--index": index } }));
  const bots = game.has_bot && game.bots_after !== null;
  const element = dialog(
    `Finding a ${game.title} match`,
    h(
      "div",
      { class: "stack site-waiting" },
      h("div", { class: "site-dots" }, dots),
      clock,
      h(
        "p",
        { class: "muted" },
        bots ? `Bots take the free seats after ${game.bots_after} seconds.` : "Waiting for other players.",
      ),
      h(
        "div",
        { class: "row" },
        game.has_bot && !client.party && button("Play with bots now", () => playBots(game)),
        button("Cancel", () => element.close(), { autofocus: true }),
      ),
    ),
  );
  element.addEventListener("close", () => {
    clearInterval(timer);
    if (element.returnValue !== "over" && wanted()) void client.unqueue();
  });
  return element;
}
