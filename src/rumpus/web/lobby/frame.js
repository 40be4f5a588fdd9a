/** The bar and the column around every screen but a room. */

import { h } from "./dom.js";

/** @import {Child} from "./dom.js" */

/** @param {AbortSignal} signal @param {"" | "narrow" | "slim"} width @param {...Child} children */
export function framed(signal, width, ...children) {
  const brand = h("a", { class: "site-brand", href: "#/" }, logo(38), "Rumpus");
  return h("div", {}, h("nav", { class: "site-bar" }, brand), h("main", { class: `site-page ${width}` }, children));
}

/** @param {number} size */
export function logo(size) {
  return h("img", { src: "/rumpus/logo.svg", alt: "", width: size, height: size });
}
