/** Chooses the screen by the address, and keeps the address and the seat in step. */

import { fill } from "./dom.js";
import { doorScreen, endedScreen } from "./door.js";
import { unloadStyle } from "./games.js";
import { homeScreen } from "./home.js";
import { showNotices } from "./notices.js";
import { roomScreen } from "./room.js";
import { client } from "./session.js";

/** @typedef {(signal: AbortSignal, argument: string) => Node | Promise<Node>} Screen */

/** @type {Map<string, Screen>} */
const SCREENS = new Map(Object.entries({ room: doorScreen }));

const root = /** @type {HTMLElement} */ (document.getElementById("screen"));
let showing = new AbortController();

/** @param {Screen} screen */
async function show(screen, argument = "") {
  showing.abort();
  const { signal } = (showing = new AbortController());
  document.title = "Rumpus";
  const element = await screen(signal, argument);
  if (signal.aborted) return;
  if (!client.room) unloadStyle();
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  fill(root, element);
  scrollTo(0, 0);
  root.dispatchEvent(new Event("shown"));
  /** @type {HTMLElement | null} */ (root.querySelector("[autofocus]"))?.focus();
}

function follow() {
  const [, name = "", argument = ""] = location.hash.split("/");
  const { room } = client;
  if (room && name === "room" && argument.toUpperCase() === room.code) return show((signal) => roomScreen(signal, room));
  // Going back in the browser is too easy a way to forfeit, so the seat is kept.
  if (room) void (room.me && room.info.phase !== "finished" ? room.suspend() : room.leave());
  return show(SCREENS.get(name) ?? homeScreen, argument);
}

// For the browser's console, and for tests.
Object.assign(globalThis, { rumpus: client });

showNotices(client);
await client.restored;
client.on("room", (room) => {
  if (location.hash.toUpperCase() !== `#/ROOM/${room.code}`) history.pushState(null, "", `#/room/${room.code}`);
  void follow();
});
client.on("ended", ({ room, reason }) => {
  if (reason !== "left" && reason !== "suspended") void show((signal) => endedScreen(signal, room, reason));
});
addEventListener("hashchange", follow);
await follow();
