/** The bar and the column around every screen but a room. */

import { fill, h } from "./dom.js";
import { visitor } from "./session.js";
import { avatar, labelled } from "./widgets.js";

/** @import {Child} from "./dom.js" */

/** @param {AbortSignal} signal @param {"" | "narrow" | "slim"} width @param {...Child} children */
export function framed(signal, width, ...children) {
  /** @param {string} href */
  const link = (href) => ({ href, class: "button quiet", "aria-current": location.hash.startsWith(href) && "page" });
  const me = h("a", { ...link("#/account"), class: "button quiet site-me" });
  function draw() {
    const { name, user } = visitor;
    fill(me, avatar({ name, picture: user?.userpic_path }), h("bdi", { class: "clip" }, name));
    me.title = user ? "Your account" : "Change your name, or log in";
  }
  visitor.addEventListener("change", draw, { signal });
  draw();
  const bar = h(
    "nav",
    { class: "site-bar" },
    h("a", { class: "site-brand", href: "#/" }, logo(38), "Rumpus"),
    h("a", link("#/leaderboards"), labelled("cup", "Leaderboards")),
    me,
  );
  return h("div", {}, bar, h("main", { class: `site-page ${width}` }, children));
}

/** @param {number} size */
export function logo(size) {
  return h("img", { src: "/rumpus/logo.svg", alt: "", width: size, height: size });
}
