/** A guest's name, logging in, and an account's own page. */

import { fill, h } from "./dom.js";
import { framed } from "./frame.js";
import { gameNamed, site } from "./games.js";
import { toast } from "./notices.js";
import { api, visitor } from "./session.js";
import { avatar, button, confirmed, counted, field, form, nameField } from "./widgets.js";

/**
 * @import {User} from "./session.js"
 * @typedef {{game: string, ended_at: number, placings: {name: string, account: number | null, rank: number}[]}} Played
 */

/** @param {AbortSignal} signal */
export async function accountScreen(signal) {
  await visitor.known;
  if (visitor.user) await visitor.refresh();
  if (visitor.user) return profile(signal, visitor.user);
  return framed(signal, "slim", guestPanel(), !site.external_login && logInPanel());
}

function guestPanel() {
  /** @param {Record<string, string>} values */
  function save({ name }) {
    visitor.rename(name);
    location.hash = "#/";
  }
  return h(
    "section",
    { class: "panel stack" },
    h("h1", { class: "site-heading" }, "Play as a guest"),
    form(save, nameField(visitor), h("button", {}, "Save name")),
  );
}

function logInPanel() {
  /** @param {Record<string, string>} values */
  async function enter({ login, password, register }) {
    await api("PUT", register ? "/api/user" : "/api/session", { login, password });
    await visitor.switched();
    toast(`You are logged in as ${visitor.name}`);
    location.hash = "#/";
  }
  const fields = [
    field("Login", { name: "login", required: true, autocomplete: "username", autocapitalize: "none" }),
    field("Password", { name: "password", type: "password", required: true, autocomplete: "current-password" }),
  ];
  const buttons = [
    h("button", { class: "primary" }, "Log in"),
    h("button", { name: "register", value: "yes" }, "Create an account"),
  ];
  return h(
    "section",
    { class: "panel stack" },
    h("h2", { class: "site-heading" }, "Or use an account"),
    h("p", { class: "muted" }, "It keeps your ratings and results, and lets you carry on a game from another device."),
    form(enter, fields, buttons),
  );
}

/** @param {AbortSignal} signal @param {User} user */
async function profile(signal, user) {
  /** @type {Played[]} */
  const history = await api("GET", `/api/user/${user.id}/history`);
  const picture = h("div", { class: "site-portrait" }, avatar({ name: user.login, picture: user.userpic_path }));
  const chooser = h("input", {
    type: "file",
    accept: "image/png,image/jpeg,image/gif,image/webp",
    hidden: true,
    onchange: upload,
  });

  async function upload() {
    const [file] = chooser.files ?? [];
    if (!file) return;
    const body = new FormData();
    body.append("userpic", file);
    chooser.value = "";
    await api("POST", "/api/user", body);
    await visitor.refresh();
    fill(picture, avatar({ name: user.login, picture: visitor.user?.userpic_path }));
  }

  /** @param {string} path */
  async function leave(path) {
    await api("DELETE", path);
    await visitor.switched();
    location.hash = "#/";
  }

  async function erase() {
    const warning = "Your ratings, results and picture are erased for good.";
    if (await confirmed("Delete your account?", warning, "Delete it")) await leave(`/api/user/${user.id}`);
  }

  return framed(
    signal,
    "narrow",
    h(
      "header",
      { class: "row site-profile" },
      picture,
      h(
        "div",
        { class: "site-grow" },
        h("h1", { class: "clip" }, h("bdi", {}, user.login)),
        h("p", { class: "muted" }, counted(user.score, "point")),
      ),
      !site.external_login &&
        h(
          "div",
          { class: "row" },
          chooser,
          button("Change picture", () => chooser.click()),
          button("Log out", () => leave("/api/session")),
        ),
    ),
    h(
      "section",
      { class: "panel", "aria-label": "Recent games" },
      h("h2", {}, "Recent games"),
      history.length
        ? h(
            "ul",
            { class: "site-list" },
            history.map((played) => historyRow(played, user)),
          )
        : h("p", { class: "muted site-empty" }, "The games that you finish are listed here."),
    ),
    !site.external_login && [passwordPanel(user), h("div", {}, button("Delete account", erase, { class: "danger" }))],
  );
}

/** @param {Played} played @param {User} user */
function historyRow({ game, ended_at, placings }, user) {
  const mine = placings.find(({ account }) => account === user.id);
  const others = placings.filter((placing) => placing !== mine).map(({ name }) => name);
  const when = new Date(ended_at * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const level = placings.every(({ rank }) => rank === 1);
  return h(
    "li",
    {},
    h(
      "div",
      { class: "site-grow" },
      h("b", {}, gameNamed(game)?.title ?? game),
      h("div", { class: "site-note clip" }, when, others.length > 0 && ` · with ${others.join(", ")}`),
    ),
    mine &&
      h(
        "span",
        { class: "badge" },
        level ? "Played" : mine.rank === 1 ? "Won" : `Place ${mine.rank} of ${placings.length}`,
      ),
  );
}

/** @param {User} user */
function passwordPanel(user) {
  /** @param {Record<string, string>} values @param {HTMLFormElement} element */
  async function change(values, element) {
    await api("POST", "/api/user", values);
    element.reset();
    toast("Your password is changed");
  }
  const fields = [
    h("input", { autocomplete: "username", value: user.login, hidden: true }),
    !user.is_guest &&
      field("Current password", {
        name: "old_password",
        type: "password",
        required: true,
        autocomplete: "current-password",
      }),
    field("New password", { name: "password", type: "password", required: true, autocomplete: "new-password" }),
  ];
  return h(
    "section",
    { class: "panel stack" },
    h("h2", {}, "Password"),
    form(change, fields, h("div", {}, h("button", {}, "Change password"))),
  );
}
