/** A room's chat, and the button that opens it. */

import { h } from "./dom.js";
import { client, stored } from "./session.js";
import { button, coloured, icon, labelled } from "./widgets.js";

/**
 * @import {Room} from "/rumpus.js"
 * @typedef {{name: string, text: string, colour: number | null}} Line A spectator has no colour.
 */

const LINES_KEPT = 200;
const KEY = "rumpus:chat";
const beside = matchMedia("(min-width: 901px)");

/** @param {AbortSignal} signal @param {Room} room */
export function chatPanel(signal, room) {
  let heard = recalled(room);
  const lines = h("div", { class: "shell-lines", role: "log", "aria-label": "Chat messages" }, heard.map(paragraph));
  const input = h("input", { "aria-label": "Message", placeholder: "Say something", autocomplete: "off" });
  const unread = h("span", { class: "badge shell-unread" });
  const toggle = button([labelled("chat", "Chat"), unread], flip, { class: "quiet" });
  const element = h(
    "aside",
    { class: "shell-chat", "aria-label": "Chat", onkeydown },
    h(
      "header",
      {},
      h("h2", {}, "Chat"),
      button(icon("close"), flip, { class: "small quiet", "aria-label": "Close the chat" }),
    ),
    lines,
    h("form", { class: "row", onsubmit }, input, h("button", {}, "Send")),
  );

  /** @param {boolean} open */
  function show(open) {
    element.hidden = !open;
    toggle.setAttribute("aria-expanded", String(open));
    if (open) unread.textContent = "";
    lines.scrollTop = lines.scrollHeight;
  }

  function flip() {
    show(element.hidden);
    if (!element.hidden) input.focus();
    else /** @type {HTMLElement} */ (document.querySelector(".shell-stage") ?? toggle).focus();
  }

  /** What is typed here must not steer the game. @param {KeyboardEvent} event */
  function onkeydown(event) {
    event.stopPropagation();
    if (event.key === "Escape") flip();
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const text = input.value;
    if (!text.trim()) return;
    input.value = "";
    try {
      await room.request("chat", { text });
    } catch (error) {
      input.value ||= text;
      throw error;
    }
  }

  /** @param {{id: number, name: string, text: string}} said */
  function add({ id, name, text }) {
    const player = room.info.players.find((other) => other.id === id);
    const following = lines.scrollHeight - lines.scrollTop - lines.clientHeight < 40;
    const line = { name, text, colour: player ? (player.team ?? player.seat) : null };
    heard = [...heard, line].slice(-LINES_KEPT);
    stored("sessionStorage")?.setItem(KEY, JSON.stringify({ code: room.code, heard }));
    lines.append(paragraph(line));
    if (lines.children.length > LINES_KEPT) lines.firstChild?.remove();
    if (following || id === room.id) lines.scrollTop = lines.scrollHeight;
    if (element.hidden) unread.textContent = String(Number(unread.textContent) + 1);
  }

  /** Gives the game the whole screen, unless there is both room for the chat and someone to talk to. */
  function makeWay() {
    const company = room.info.players.some((player) => !player.is_bot && player.id !== room.id);
    if (!input.value && !(company && beside.matches)) show(false);
  }

  client.on("event", ({ name, data }) => name === "chat" && add(data), { signal });
  show(room.info.chat && beside.matches);
  // The earlier lines have no height until the screen is in the document.
  const sized = new ResizeObserver(() => (lines.scrollTop = lines.scrollHeight));
  sized.observe(lines);
  signal.addEventListener("abort", () => sized.disconnect());
  return { element, toggle, makeWay };
}

/** The server keeps no chat, so a tab keeps that of its latest room across a reload. @param {Room} room @returns {Line[]} */
function recalled(room) {
  const { code, heard } = JSON.parse(stored("sessionStorage")?.getItem(KEY) ?? "{}");
  return code === room.code ? heard : [];
}

/** @param {Line} line */
function paragraph({ name, text, colour }) {
  const style = colour === null ? { "--colour": "var(--muted)" } : coloured(colour);
  return h("p", { style }, h("bdi", {}, name), " ", h("bdi", {}, text));
}
