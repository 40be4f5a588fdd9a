/** A code, its link and its QR code. */

import { h } from "./dom.js";
import { toast } from "./notices.js";
import { button } from "./widgets.js";

/** @param {"room" | "party"} kind @param {string} code @param {string} [game] Shown to whoever follows the link. */
export function invitation(kind, code, game) {
  const link = `${location.origin}${location.pathname}#/${kind}/${code}${game ? `/${encodeURIComponent(game)}` : ""}`;
  const shown = h("input", {
    readonly: true,
    value: link,
    "aria-label": "Invitation link",
    onfocus: (event) => event.target.select(),
  });
  async function copy() {
    shown.select();
    // A page on a home network is not a secure context, and has only the old way.
    const copied = await (navigator.clipboard?.writeText(link).then(
      () => true,
      () => false,
    ) ?? document.execCommand("copy"));
    toast(copied ? "Link copied" : "The link is selected, ready to copy");
  }
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return h(
    "div",
    { class: "site-invite" },
    h("img", { src: `/api/qr?${new URLSearchParams({ link })}`, alt: "QR code of the link", width: 148, height: 148 }),
    h(
      "div",
      { class: "stack" },
      h("span", { class: "site-note" }, `Invite friends with the ${kind} code or the link`),
      h("strong", {}, code),
      h("div", { class: "row" }, shown, button("Copy link", copy)),
      local &&
        h(
          "p",
          { class: "site-note" },
          "This address works only on this computer. For other devices, serve with ",
          h("code", {}, "--host 0.0.0.0"),
          " and open its network address.",
        ),
    ),
  );
}
