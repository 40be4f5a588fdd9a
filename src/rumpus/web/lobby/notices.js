/** What floats over every screen: passing messages, and the state of the connection. */

import { Refusal } from "/rumpus.js";
import { fill, h } from "./dom.js";

/** @import {Client} from "/rumpus.js" */

/** A move that crossed with the end of a phase needs no telling. */
const UNREMARKABLE = ["wrong_phase", "superseded", "ended"];

const toasts = /** @type {HTMLElement} */ (document.getElementById("toasts"));
const banner = /** @type {HTMLElement} */ (document.getElementById("banner"));

/** @param {string} text */
export function toast(text) {
  const line = h("p", {}, text);
  fill(toasts, [...toasts.children].filter((other) => other.textContent !== text).slice(-1), line);
  raise(toasts);
  setTimeout(() => line.remove(), 4000);
}

/** Only a popover can show above an open dialog, and only one that was shown later. @param {HTMLElement} layer */
function raise(layer) {
  layer.togglePopover?.(false);
  layer.togglePopover?.(true);
}

/** @param {Client} client */
export function showNotices(client) {
  /** @param {Refusal} refusal */
  const tell = (refusal) => UNREMARKABLE.includes(refusal.code) || toast(refusal.message);
  client.on("error", tell);
  addEventListener("unhandledrejection", (event) => {
    if (!(event.reason instanceof Refusal)) return;
    event.preventDefault();
    tell(event.reason);
  });
  client.on("status", (status) => {
    raise(banner);
    if (status === "offline") fill(banner, h("p", { class: "lost" }, "Connection lost. Reconnecting…"));
    else if (status === "online" && banner.firstChild) {
      const back = h("p", { class: "back" }, "Back online");
      fill(banner, back);
      setTimeout(() => back.remove(), 2500);
    }
  });
}
