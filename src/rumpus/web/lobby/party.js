/** Parties: friends who are matched together. */

import { fill, h } from "./dom.js";
import { framed } from "./frame.js";
import { invitation } from "./invite.js";
import { client, visitor } from "./session.js";
import { avatar, button, codeForm, dialog, form, nameField } from "./widgets.js";

/** @param {AbortSignal} signal */
export function partyPanel(signal) {
  const element = h("section", { class: "panel stack", "aria-label": "Party" });
  function draw() {
    const { party } = client;
    fill(element, h("h2", {}, party ? "Your party" : "Party"), party ? members(party) : offer());
  }
  client.on("party", draw, { signal });
  draw();
  return element;
}

/** Where a party's link leads. @param {AbortSignal} signal @param {string} code */
export async function partyScreen(signal, code) {
  await visitor.known;
  /** @param {Record<string, string>} values */
  async function join({ name = "" }) {
    visitor.rename(name);
    await client.joinParty({ code, name: visitor.name });
    location.replace("#/");
  }
  return framed(
    signal,
    "slim",
    h(
      "div",
      { class: "panel stack" },
      h("h1", {}, "Join a party"),
      h("p", { class: "muted" }, "When its leader finds a match, you all play in it together."),
      form(join, nameField(visitor), h("button", { class: "primary", autofocus: true }, "Join the party")),
    ),
  );
}

function offer() {
  const create = async () => invite(await client.createParty({ name: visitor.name }));
  return [
    h("p", { class: "muted" }, "Find matches together with friends, on the same team."),
    button("Start a party", create, { "data-key": "party" }),
    codeForm("Party code", (code) => client.joinParty({ code, name: visitor.name })),
  ];
}

/** @param {import("/rumpus.js").Party} party */
function members({ code, members }) {
  const rows = members.map(({ name, leader }) =>
    h("li", {}, avatar({ name }), h("bdi", { class: "clip" }, name), leader && h("span", { class: "badge" }, "Leader")),
  );
  return [
    h("p", { class: "muted" }, "When the leader chooses “Find a match”, everyone comes along."),
    h("ul", { class: "site-list" }, rows),
    h(
      "div",
      { class: "row" },
      button("Invite", () => invite(code)),
      button("Leave the party", () => client.leaveParty(), { class: "quiet", "data-key": "party" }),
    ),
  ];
}

/** @param {string} code */
function invite(code) {
  dialog("Invite friends to your party", invitation("party", code));
}
