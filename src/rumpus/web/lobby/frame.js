/** The bar and the column around every screen but a room. */

import { fill, h } from "./dom.js";
import { site } from "./games.js";
import { visitor } from "./session.js";
import { avatar, labelled } from "./widgets.js";

/** @import {Child} from "./dom.js" */

/** @param {AbortSignal} signal @param {"" | "narrow" | "slim"} width @param {...Child} children */
export function framed(signal, width, ...children) {
  /** @param {string} href */
  const link = (href) => ({ href, class: "button quiet", "aria-current": location.hash.startsWith(href) && "page" });
  const me = h("a", { ...link("#/account"), class: "button quiet site-me" });
  const logIn = h("a", { class: "button site-log-in", href: "#/account" }, "Log in");
  function draw() {
    const { name, user } = visitor;
    fill(me, avatar({ name, picture: user?.userpic_path }), h("bdi", { class: "clip" }, name));
    logIn.hidden = site.external_login || user !== null || location.hash === "#/account";
    me.title = user ? "Your account" : site.external_login ? "Change your name" : "Change your name, or log in";
  }
  visitor.addEventListener("change", draw, { signal });
  draw();
  const bar = h(
    "nav",
    { class: "site-bar" },
    h("a", { class: "site-brand", href: "#/" }, logo(38), "Rumpus"),
    h("a", link("#/leaderboards"), labelled("cup", "Leaderboards")),
    me,
    logIn,
  );
  return h("div", {}, bar, h("main", { class: `site-page ${width}` }, children));
}

/** @param {AbortSignal} signal @param {string} title @param {string} text @param {Child} [remedy] */
export function messageScreen(signal, title, text, remedy) {
  const home = h("a", { class: "button primary", href: "#/", autofocus: true }, "All games");
  return framed(
    signal,
    "slim",
    h("div", { class: "panel stack" }, h("h1", {}, title), h("p", { class: "muted" }, text), remedy, home),
  );
}

/** @param {number} size */
export function logo(size) {
  return h("img", { src: "/rumpus/logo.svg", alt: "", width: size, height: size });
}
