/** The home page's lists of rooms: the visitor's own, and those that anyone may join or watch. */

import { Refusal } from "/rumpus.js";
import { fill, h } from "./dom.js";
import { gameNamed, hasPage } from "./games.js";
import { client, visitor } from "./session.js";
import { every } from "./time.js";
import { button, caption, icon } from "./widgets.js";

/** @import {Listing} from "/rumpus.js" */

const REFRESH_SECONDS = 3;
const MOST_SHOWN = 12;

/** @type {Record<string, string>} */
const PHASES = { lobby: "Waiting", finished: "Finished" };

/** @param {AbortSignal} signal */
export function roomLists(signal) {
  const own = h("section", { class: "panel", "aria-label": "Your games", hidden: true });
  const open = h("section", { class: "panel", "aria-label": "Open rooms" });
  let drawn = "";

  /** @param {Listing[]} listed @param {Listing[]} held */
  function draw(listed, held) {
    const seats = [...new Map([...client.seats, ...held].filter(playable).map((seat) => [seat.room, seat])).values()];
    const rooms = listed
      .filter((it) => playable(it) && !seats.some(({ room }) => room === it.room))
      .slice(0, MOST_SHOWN);
    // Drawing the same again would take a button from under a finger.
    if (drawn === (drawn = JSON.stringify([seats, rooms]))) return;
    own.hidden = !seats.length;
    fill(
      own,
      h("h2", {}, "Your games"),
      h(
        "ul",
        { class: "site-list" },
        seats.map((seat) => ownRow(seat, refresh)),
      ),
    );
    fill(
      open,
      h("h2", {}, "Open rooms"),
      rooms.length
        ? h("ul", { class: "site-list" }, rooms.map(openRow))
        : h(
            "p",
            { class: "muted site-empty" },
            "No room is open just now. Choose “With friends” on a game, and list yours here.",
          ),
    );
  }

  async function refresh() {
    if (document.hidden || client.status !== "online") return;
    try {
      draw(...(await Promise.all([client.list(), visitor.user ? client.list({ mine: true }) : []])));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }

  every(REFRESH_SECONDS, refresh, signal);
  client.on("status", refresh, { signal });
  visitor.addEventListener("change", refresh, { signal });
  draw([], []);
  void refresh();
  return { own, open };
}

/** @param {{game?: string}} room */
function playable({ game }) {
  const found = gameNamed(game);
  return found && hasPage(found);
}

/** @param {{room: string, game?: string, phase?: string}} seat @param {() => unknown} refresh */
function ownRow({ room, game, phase }, refresh) {
  const note = [`Room ${room}`, phase && (PHASES[phase] ?? "Playing")].filter(Boolean).join(" · ");
  const back = () => client.resume({ room }).finally(refresh);
  return h(
    "li",
    {},
    caption(gameNamed(game)?.title, note),
    button("Return", back, { class: "primary", "data-key": room }),
  );
}

/** @param {Listing} listing */
function openRow({ room, game, phase, players, seats, host, open, password }) {
  const notes = [PHASES[phase] ?? "Playing", `${players} of ${seats} seats`, host && h("bdi", {}, host)].filter(
    Boolean,
  );
  /** @param {boolean} spectate */
  const enter = (spectate) =>
    password ? location.assign(`#/room/${room}/${game}`) : client.join({ room, name: visitor.name, spectate });
  return h(
    "li",
    {},
    caption(
      gameNamed(game)?.title,
      notes.map((note, index) => [index > 0 && " · ", note]),
    ),
    password && [icon("lock"), h("span", { class: "sr-only" }, "Needs a password")],
    Boolean(gameNamed(game)?.spectators) && button("Watch", () => enter(true), { "data-key": `watch ${room}` }),
    open && button("Join", () => enter(false), { class: "primary", "data-key": `join ${room}` }),
  );
}
