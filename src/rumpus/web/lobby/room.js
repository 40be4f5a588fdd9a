/** A room's screen: the seats before the start, the game's page during play, and the results after it. */

import { chatPanel } from "./chat.js";
import { fill, h } from "./dom.js";
import { logo } from "./frame.js";
import { elsewhere, gameNamed, hasPage, loadPage, showRules } from "./games.js";
import { invitation } from "./invite.js";
import { results } from "./results.js";
import { seating } from "./seats.js";
import { client } from "./session.js";
import { button, closeDialogs, confirmed, dialog, icon, labelled } from "./widgets.js";

/**
 * @import {Room, RoomInfo} from "/rumpus.js"
 * @import {Game, GamePage} from "./games.js"
 */

/** @param {AbortSignal} signal @param {Room} room */
export async function roomScreen(signal, room) {
  const game = /** @type {Game} */ (gameNamed(room.info.game));
  const chat = chatPanel(signal, room);
  const page = hasPage(game) ? await loadPage(game).catch(failedPage) : missingPage(game);
  const audience = h("span", { class: "badge shell-audience" });
  const seats = h("div", { class: "stack" });
  const lobby = h(
    "div",
    { class: "stack shell-lobby" },
    seats,
    h("div", { class: "panel" }, invitation("room", room.code, game.name)),
  );
  const main = h("main", { class: "shell-main" });
  const outcome = h("section", { class: "shell-results", "aria-label": "Results" });
  let mounted = new AbortController();
  /** @type {RoomInfo | null} */
  let shown = null;

  async function leave() {
    const warning = "The game goes on without you, and you cannot come back to your seat.";
    if (room.playing && room.me && !(await confirmed("Leave this game?", warning, "Leave the game"))) return;
    void room.leave();
    location.hash = "#/";
  }

  function mount() {
    const stage = h("div", { class: "shell-stage", "data-game": game.name, tabindex: -1 });
    fill(main, stage);
    closeDialogs();
    if (!chat.element.contains(document.activeElement)) stage.focus();
    const { signal } = (mounted = new AbortController());
    signal.addEventListener("abort", () => room.off());
    const cleanUp = page.mount(stage, room, signal);
    if (typeof cleanUp === "function") signal.addEventListener("abort", () => cleanUp());
  }

  function draw() {
    const { info } = room;
    const before = shown?.phase;
    if (info === shown || room !== client.room) return;
    shown = info;
    audience.hidden = !info.spectators || (!room.me && info.host === room.id);
    fill(audience, icon("eye"), room.me ? `${info.spectators} watching` : "Watching");
    outcome.hidden = !info.result;
    fill(outcome, info.result && results(room, info.result, page, leave));
    if (info.phase === "lobby") {
      mounted.abort();
      fill(seats, seating(room, game, page));
      if (!lobby.isConnected) fill(main, lobby);
    } else if (!before || before === "lobby" || (before === "finished" && room.playing)) {
      mounted.abort();
      chat.makeWay();
      mount();
    }
  }

  document.title = `${game.title} · Rumpus`;
  signal.addEventListener("abort", () => mounted.abort());
  // A game measures its stage, so nothing is drawn until the screen is in the document.
  document.getElementById("screen")?.addEventListener(
    "shown",
    () => {
      client.on("change", draw, { signal });
      draw();
    },
    { signal },
  );
  const bar = h(
    "header",
    { class: "shell-bar" },
    h("a", { href: "#/", "aria-label": "All games" }, logo(30)),
    h("div", { class: "shell-title" }, h("h1", { class: "clip" }, game.title), audience),
    button(labelled("invite", "Invite"), () => dialog("Invite friends", invitation("room", room.code, game.name)), {
      class: "quiet",
    }),
    button(labelled("rules", "Rules"), () => showRules(game), { class: "quiet" }),
    room.info.chat && chat.toggle,
    button(labelled("leave", "Leave"), leave, { class: "quiet" }),
  );
  return h("div", { class: "shell" }, bar, main, outcome, chat.element);
}

/** @param {Game} game */
function missingPage(game) {
  return noticePage(
    `${game.title} has no page in this lobby.`,
    h("a", { class: "button", href: elsewhere(game) }, "Open it"),
  );
}

/** @param {unknown} error */
function failedPage(error) {
  reportError(error);
  return noticePage(
    "This game's page did not load. Your seat is safe.",
    button("Reload", () => location.reload()),
  );
}

/** @param {string} text @param {Node} action @returns {GamePage} */
function noticePage(text, action) {
  return { mount: (stage) => fill(stage, h("div", { class: "site-page slim" }, h("p", {}, text), action)) };
}
