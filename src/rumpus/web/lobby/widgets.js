/** The small pieces that several screens show. */

import { h, svg } from "./dom.js";

/** @import {Attributes, Child} from "./dom.js" */

const ICONS = {
  rules: "M12 6c-2-2-5-2-9-2v14c4 0 7 0 9 2 2-2 5-2 9-2V4c-4 0-7 0-9 2v14",
  chat: "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-8l-5 4v-4H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z",
  leave: "M10 4H5v16h5M10 12h11M17 8l4 4-4 4",
  close: "M6 6l12 12M18 6L6 18",
  cup: "M7 4h10v6a5 5 0 0 1-10 0zM7 6H3c0 4 2 5 4 5M17 6h4c0 4-2 5-4 5M12 15v5M8 20h8",
  invite: "M13 8a4 4 0 1 1-8 0 4 4 0 0 1 8 0M2 21c0-8 14-8 14 0M19 7v6M16 10h6",
  bot: "M5 9h14v10H5zM12 9V4M9 13v2M15 13v2M2 13v2M22 13v2",
  eye: "M2 12c5-9 15-9 20 0-5 9-15 9-20 0M15 12a3 3 0 1 1-6 0 3 3 0 0 1 6 0",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
};

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICONS[name] }));
}

/** An icon with a label that a phone has no room for. @param {keyof typeof ICONS} name @param {string} label */
export function labelled(name, label) {
  return [icon(name), h("span", { class: "site-wide-only" }, label)];
}

/** A style that sets `--colour`, by a seat's number or by a name. @param {number | string} by */
export function coloured(by) {
  const number = typeof by === "number" ? by : [...by].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  return { "--colour": `var(--seat-${number % 8})` };
}

/** @param {{name: string, seat?: number, team?: number | null, is_bot?: boolean, picture?: string | null}} who */
export function avatar({ name, seat, team, is_bot, picture }) {
  const attributes = { class: "site-avatar", style: coloured(team ?? seat ?? name), "aria-hidden": true };
  if (picture) return h("img", { ...attributes, src: picture, alt: "" });
  return h("span", attributes, is_bot ? icon("bot") : name.match(/[\p{L}\p{N}\p{So}]/u)?.[0].toUpperCase());
}

/** A name over a line of small print. @param {Child} title @param {Child} note */
export function caption(title, note) {
  return h(
    "div",
    { class: "site-grow" },
    h("div", { class: "clip" }, h("b", {}, h("bdi", {}, title))),
    h("div", { class: "site-note site-caption" }, note),
  );
}

/**
 * A button that takes no second press while its work is under way.
 * @param {Child} label @param {() => unknown} work @param {Attributes} [attributes]
 */
export function button(label, work, attributes = {}) {
  let busy = false;
  async function onclick() {
    if (busy) return;
    busy = true;
    try {
      await work();
    } finally {
      busy = false;
    }
  }
  return h("button", { type: "button", "data-key": typeof label === "string" && label, onclick, ...attributes }, label);
}

/** @param {string} label @param {Attributes} attributes */
export function field(label, attributes) {
  return h("label", { class: "site-field" }, label, h("input", attributes));
}

/** Asks a guest for a name. An account has one. @param {{name: string, user: object | null}} visitor */
export function nameField({ name, user }) {
  return user
    ? h("p", {}, "You are playing as ", h("b", {}, h("bdi", {}, name)), ".")
    : field("Your name", { name: "name", value: name, maxlength: 32, autocomplete: "nickname" });
}

/** A box for a code that someone has read out, or a link that they have sent. @param {string} label @param {(code: string) => unknown} enter */
export function codeForm(label, enter) {
  const input = h("input", {
    "aria-label": label,
    placeholder: label,
    required: true,
    autocomplete: "off",
    spellcheck: "false",
  });
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    return enter(input.value.match(/#\/(?:room|party)\/([^/\s]+)/)?.[1] ?? input.value.trim());
  }
  return h("form", { class: "row site-code", onsubmit }, input, h("button", {}, "Join"));
}

/**
 * A form that shows why it was turned down.
 * @param {(values: Record<string, string>, form: HTMLFormElement) => unknown} submit
 * @param {Child} fields @param {Child} buttons
 */
export function form(submit, fields, buttons) {
  const problem = h("p", { class: "site-problem", role: "alert" });
  const element = h("form", { class: "stack", onsubmit }, fields, problem, buttons);
  let busy = false;
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (busy) return;
    busy = true;
    problem.textContent = "";
    try {
      await submit(/** @type {any} */ (Object.fromEntries(new FormData(element, event.submitter))), element);
    } catch (error) {
      problem.textContent = /** @type {Error} */ (error).message;
    } finally {
      busy = false;
    }
  }
  return element;
}

/** Opens a dialog, which removes itself when it closes. @param {string} title @param {...Child} children */
export function dialog(title, ...children) {
  const close = button(icon("close"), () => element.close(), { class: "quiet", "aria-label": "Close" });
  const element = h(
    "dialog",
    { "aria-label": title, onclose: (event) => event.target.remove(), onkeydown: (event) => event.stopPropagation() },
    h("div", { class: "site-dialog-head" }, h("h2", {}, title), close),
    children,
  );
  document.body.append(element);
  element.showModal();
  return element;
}

export function closeDialogs() {
  for (const open of document.querySelectorAll("dialog")) open.close();
}

/** @param {string} title @param {string} text @param {string} verb @returns {Promise<boolean>} */
export function confirmed(title, text, verb) {
  const choices = [
    button(verb, () => asking.close("yes"), { class: "danger" }),
    button("Cancel", () => asking.close(), { autofocus: true }),
  ];
  const asking = dialog(title, h("div", { class: "stack" }, h("p", {}, text), h("div", { class: "row" }, choices)));
  return new Promise((resolve) => asking.addEventListener("close", () => resolve(asking.returnValue === "yes")));
}

/** @param {number} number @param {string} noun */
export function counted(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** A Python name as a label. @param {string} name */
export function sentence(name) {
  return name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
}
